package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/change"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
)

// An Update takes finished members on to new data, with the old ones as power priors.
type Update struct {
	*Driver
	// old has the best member first, with its binned moments.
	old []*model.Estimate
	// Keep is the share of the old evidence that still counts. With Reset, none does at the nodes
	// where the new steps show a change.
	Keep    float64
	Reset   bool
	Threads int
}

// NewUpdate returns one for whose Driver the data are to be laid out.
func NewUpdate(scales *model.Scales, old []*model.Estimate, settings Settings) *Update {
	u := &Update{Driver: new(Driver), old: old}
	for _, e := range old {
		// The prior follows the data for two updates, and then the objective is fixed.
		u.Runs = append(u.Runs, &Run{Scales: scales, Settings: settings, Member: &e.Member, Age: warmUpdates, WarmUntil: warmUpdates + 2})
	}
	return u
}

// Run sets the Estimates, in the order of the old. The sample is of the data, and after is as for Drive.
func (u *Update) Run(ctx context.Context, data Data, sample *sampling.Sample, after func() error) error {
	inWindows, err := u.keptInWindows(ctx, data)
	if err != nil {
		return err
	}
	kept := u.keptAtNodes(inWindows)
	for i, old := range u.old {
		u.Runs[i].PowerPrior = newPowerPrior(old, kept)
	}
	if err := u.Drive(ctx, data, u.Threads, after); err != nil {
		return err
	}
	if err := Jackknife(ctx, u.Scales(), sample, u.Estimates[0], u.Threads); err != nil {
		return err
	}
	u.inherit(inWindows)
	for _, e := range u.Estimates {
		support := 0.0
		for _, field := range e.Support {
			support += floats.Sum(field)
		}
		e.Steps = int(math.Round(support))
	}
	if err := Describe(ctx, u.Scales(), sample, u.Estimates[0], u.Threads); err != nil {
		return err
	}
	u.inheritDescription()
	return nil
}

// inheritDescription blends each field's with the old one, by their steps.
func (u *Update) inheritDescription() {
	old, e := u.old[0].Description, u.Estimates[0]
	if old == nil {
		return
	}
	for k, before := range u.Runs[0].Order {
		share := min(floats.Sum(u.Runs[0].PowerPrior.Support[before])/(floats.Sum(e.Support[k])+1e-9), 1)
		e.Description.Fields[k] = e.Description.Fields[k].Toward(old.Fields[before], share)
		if e.Design != nil {
			floats.Scale(1-share, e.Description.Occupancy[k])
			floats.AddScaled(e.Description.Occupancy[k], share, old.Occupancy[before])
		}
	}
}

// Refitter follows Run, and keeps the old members as the priors.
func (u *Update) Refitter() Refitter {
	f := Refitter{Scales: u.Scales(), Settings: u.Runs[0].Settings, Threads: u.Threads}
	for _, r := range u.Runs {
		f.Members = append(f.Members, &model.Estimate{Member: *r.best()})
		f.PowerPriors = append(f.PowerPriors, r.PowerPrior)
	}
	return f
}

// keptInWindows is the share of the old binned moments that counts in each window.
func (u *Update) keptInWindows(ctx context.Context, data Data) ([]float64, error) {
	old := change.TrafficOf(u.Scales(), u.old[0])
	kept := slices.Repeat([]float64{u.Keep}, old.Windows.Nodes())
	if !u.Reset {
		return kept, nil
	}
	totals, err := data.Sum(ctx, []*Pass{{Member: &u.old[0].Member, Binned: true}})
	if err != nil {
		return nil, err
	}
	fresh := old
	fresh.Binned = totals[0].binnedMoments()
	tests, _ := change.Compare(old, fresh)
	for n, test := range tests {
		if test.Rejected {
			kept[n] = 0
		}
	}
	return kept, nil
}

// keptAtNodes is the share of the old evidence that counts at each node. It falls with the square
// of the share of the node's steps that are in unchanged windows, since the others mislead it.
func (u *Update) keptAtNodes(inWindows []float64) []float64 {
	g, bins := &u.old[0].Grid, model.BinsOf(&u.old[0].Grid)
	support, changed := make([]float64, g.Nodes()), make([]float64, g.Nodes())
	for bin, m := range u.old[0].Binned {
		node, basis := g.Locate(bins.Place(bin, 0.5, 0.5))
		for c, corner := range g.Corners(node) {
			support[corner] += basis[c] * m.Count
			if inWindows[bins.Window(bin)] == 0 {
				changed[corner] += basis[c] * m.Count
			}
		}
	}
	kept := make([]float64, g.Nodes())
	for n, around := range sumAround(g, support) {
		// Where next to nothing had been, the old noise only says "unknown", which must not hold back new steps.
		const known = 3
		if unchanged := 1 - changed[n]/(support[n]+1e-9); around >= known {
			kept[n] = u.Keep * unchanged * unchanged
		}
	}
	return kept
}

// inherit adds what is kept of the old binned moments to the new, and blends their design effects by their steps.
func (u *Update) inherit(inWindows []float64) {
	const tiny = 1e-9 // so that a place with no steps at all keeps its old design effect
	old, e := u.old[0], u.Estimates[0]
	effect, bins := e.DesignEffect, model.BinsOf(&e.Grid)
	fresh := bins.InWindows(e.Binned)
	for n, window := range bins.InWindows(old.Binned) {
		steps := inWindows[n]*window.Count + tiny
		share := steps / (steps + fresh[n].Count)
		effect.Mean[n] += share * (old.DesignEffect.Mean[n] - effect.Mean[n])
		effect.Covariance[n] += share * (old.DesignEffect.Covariance[n] - effect.Covariance[n])
	}
	for n, own := range effect.Map {
		steps, all := tiny, tiny
		for k := range e.Support {
			steps += u.Runs[0].PowerPrior.Support[k][n]
			all += e.Support[k][n]
		}
		effect.Map[n] = own.Toward(old.DesignEffect.Map[n], min(steps/all, 1))
	}
	for bin, m := range old.Binned {
		m.Count *= inWindows[bins.Window(bin)]
		e.Binned[bin].Add(m)
	}
}
