package cluster

import (
	"bytes"
	"cmp"
	"context"
	"os"

	"github.com/covary-go/covary/internal/motion/calibrate"
	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/spill"
	"github.com/covary-go/covary/motion"
)

// beginFit joins the shards' samples, which makes the sample that one machine would draw.
func (a *attempt) beginFit(ctx context.Context, s *start) error {
	sample := new(sampling.Sample)
	err := loadInOrder(ctx, a.threads, a.Shards, a.files.sample, func(own *sampling.Sample) {
		s.Windows = append(s.Windows, fit.Window{Before: sample.Steps, Steps: own.Steps})
		sample.Join(own)
	})
	if err != nil {
		return err
	}
	a.job.Fit.MaxGap = s.MaxGap
	a.job.Fit.Zone = cmp.Or(a.job.Fit.Zone, motion.ZoneOf(s.Report.Time))
	s.Fitting, err = fit.Begin(ctx, sample, a.job.Fit, a.threads, func() {})
	if err != nil {
		return err
	}
	return spill.Save(a.files.start(), s)
}

func (a *attempt) lay(ctx context.Context, shard int) error {
	tracks := shards{a, a.start.Report.Frame, shard, a.Shards}
	return spill.CreateSteps(ctx, a.files.steps(shard), a.start.Fitting.Driver, tracks.All(ctx), a.start.Windows[shard], 1)
}

func (a *attempt) startPasses(context.Context) (stage, error) {
	discard(a.files.tracks, a.Shards)
	discard(a.files.sample, a.Shards)
	return a.round(0, a.start.Fitting.Driver)
}

// round saves the driver, and returns the stage that makes its passes. A warm start reads only a
// share of each shard, so its tasks take several.
func (a *attempt) round(round int, d *fit.Driver) (stage, error) {
	const maxShardsATask = 16
	next := a.then(summing)
	next.Round = round
	next.Progress.WarmStart = d.Stride > 0
	next.Progress.Iteration, next.Progress.Iterations = d.Iteration()
	next.Tasks = 1 + (a.Shards-1)/min(max(d.Stride, 1), maxShardsATask)
	return next, spill.Save(a.files.driver(round), d)
}

func (a *attempt) sum(ctx context.Context, task int) error {
	var totals []*fit.Totals
	for shard := task * a.Shards / a.Tasks; shard < (task+1)*a.Shards/a.Tasks; shard++ {
		steps, err := spill.OpenSteps(a.files.steps(shard), 1)
		if err != nil {
			return err
		}
		own, err := steps.Sum(ctx, a.driver.Passes())
		steps.Close()
		if err != nil {
			return err
		}
		totals = addTotals(totals, own)
	}
	return spill.Save(a.files.totals(a.Round, task), totals)
}

func addTotals(totals, more []*fit.Totals) []*fit.Totals {
	if totals == nil {
		return more
	}
	for i, t := range totals {
		t.Add(more[i])
	}
	return totals
}

func (a *attempt) advance(ctx context.Context) (stage, error) {
	if a.Round > 0 {
		_ = os.Remove(a.files.driver(a.Round - 1))
		discard(func(task int) string { return a.files.totals(a.Round-1, task) }, a.Shards)
	}
	var totals []*fit.Totals
	path := func(task int) string { return a.files.totals(a.Round, task) }
	if err := loadInOrder(ctx, a.threads, a.Tasks, path, func(own *[]*fit.Totals) { totals = addTotals(totals, *own) }); err != nil {
		return stage{}, err
	}
	if err := a.driver.Next(totals, a.threads); err != nil {
		return stage{}, err
	}
	if a.driver.Estimates == nil {
		return a.round(a.Round+1, a.driver)
	}
	return a.then(done), a.endFit(ctx)
}

func (a *attempt) endFit(ctx context.Context) error {
	discard(a.files.steps, a.Shards)
	s, err := spill.Load[start](a.files.start())
	if err != nil {
		return err
	}
	s.Fitting.Driver = a.driver
	contents, err := calibrate.Fit(ctx, s.Fitting, a.threads)
	if err != nil {
		return err
	}
	var saved bytes.Buffer
	if err := contents.Save(&saved); err != nil {
		return err
	}
	return spill.Save(a.files.outcome(), outcome{Report: s.Report, Model: saved.Bytes()})
}
