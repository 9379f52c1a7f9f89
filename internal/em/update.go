package em

import (
	"context"
	"math"
	"slices"
)

// An Update takes finished members on to new data, with the old ones as the prior.
type Update struct {
	Scene *Scene
	// Old has the best member first, with its census.
	Old []*Result
	Settings
	// Keep is the share of the old evidence that still counts. With Reset, none does at the nodes
	// where the new steps show a change.
	Keep    float64
	Reset   bool
	Threads int
}

// Run returns the new members, in the order of the old. The sample is of the data.
func (u *Update) Run(ctx context.Context, data Data, sample *Sample, after func(*Driver)) ([]*Result, error) {
	kept, err := u.kept(ctx, data)
	if err != nil {
		return nil, err
	}
	d := new(Driver)
	for _, old := range u.Old {
		// The prior follows the data for two updates, and then the objective is fixed.
		d.Runs = append(d.Runs, &Run{
			Scene: u.Scene, Settings: u.Settings, Anchor: newAnchor(old, kept),
			Member: &old.Member, Age: warmUpdates, WarmUntil: warmUpdates + 2,
		})
	}
	err = d.Drive(ctx, data, u.Threads, func() error {
		after(d)
		return nil
	})
	if err == nil {
		err = Replicate(ctx, u.Scene, sample, d.Results[0], u.Threads)
	}
	if err != nil {
		return nil, err
	}
	inherited := d.Results[0].inherit(u.Old[0], kept)
	for _, r := range d.Results {
		r.Steps += int(math.Round(inherited))
	}
	return d.Results, nil
}

// kept is the share of the old evidence that counts at each node.
func (u *Update) kept(ctx context.Context, data Data) ([]float64, error) {
	old := u.Old[0]
	kept := slices.Repeat([]float64{u.Keep}, old.Grid.Nodes())
	// Where next to nothing had been, the old noise only says "unknown". That must not hold back new steps.
	const known = 3 // steps
	for n := range kept {
		around := 0.0
		for m := range old.Grid.Around(n) {
			for _, support := range old.Support {
				around += support[m]
			}
		}
		if around < known {
			kept[n] = 0
		}
	}
	if !u.Reset {
		return kept, nil
	}
	totals, err := data.Sum(ctx, []*Pass{{Member: &old.Member, Census: true}})
	if err != nil {
		return nil, err
	}
	fresh := *old
	fresh.Census = newCensus(totals[0].Census)
	contrasts, _ := Contrasts(View{u.Scene, old}, View{u.Scene, &fresh})
	for n, c := range contrasts {
		if c.Changed {
			kept[n] = 0
		}
	}
	return kept, nil
}

// inherit adds what is kept of an old census to r's, and returns how many steps that is.
func (r *Result) inherit(old *Result, kept []float64) (steps float64) {
	fresh, l := r.Census.windows(&r.Grid), LatticeOf(&r.Grid)
	for n, window := range old.Census.windows(&r.Grid) {
		const tiny = 1e-9 // so that a node with no steps at all keeps its old redundancy
		weight := kept[n]*window.Count + tiny
		r.Redundancy[n] = r.Redundancy[n].toward(old.Redundancy[n], weight/(weight+fresh[n].Count))
	}
	for cell, m := range old.Census {
		m.Count *= kept[l.node(cell)]
		r.Census[cell].Add(m)
		steps += m.Count
	}
	return steps
}
