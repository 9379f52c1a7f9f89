package em

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/parallel"
)

// closingPasses follow the last iteration. They bring the flow up to date, and count the support.
const closingPasses = 2

// A Driver is the whole state of a fit between two passes over its data.
type Driver struct {
	Runs []*Run
	// Closed counts the closing passes that have been made.
	Closed int
	// Results is set when the fit is over, and lists the best member first.
	Results []*Result
}

func (d *Driver) active() (runs []*Run) {
	for _, r := range d.Runs {
		if !r.Done() {
			runs = append(runs, r)
		}
	}
	return runs
}

// Passes is what the fit needs next, and empty once it is over.
func (d *Driver) Passes() (passes []*Pass) {
	for _, r := range d.active() {
		passes = append(passes, r.Pass())
	}
	if passes == nil && d.Results == nil {
		for i, r := range d.Runs {
			passes = append(passes, &Pass{Member: r.Best(), Flow: r.Member.Memory, Census: i == 0})
		}
	}
	return passes
}

// Next takes the totals of Passes, uses them up, and moves on.
func (d *Driver) Next(totals []*Totals, threads int) {
	if runs := d.active(); runs != nil {
		eachRun(runs, threads, func(i, threads int) { runs[i].Next(totals[i], threads) })
		return
	}
	d.Closed++
	eachRun(d.Runs, threads, func(i, threads int) {
		if r := d.Runs[i]; r.Member.Memory {
			closed := *r.Best()
			closed.Flow = r.fitFlow(&closed, totals[i], threads)
			r.Member, r.Accepted = &closed, &closed
		}
	})
	if d.Closed == closingPasses || !d.Runs[0].Member.Memory {
		for i, r := range d.Runs {
			floats.Mul(totals[i].Switches, r.Best().Switch)
			r.Anchor.addCounts(totals[i].Switches)
			d.Results = append(d.Results, newResult(r, totals[i]))
		}
		if d.Runs[0].Anchor == nil { // an update's map stays with one member
			sortResults(d.Results)
		}
		d.Results[0].Census = newCensus(totals[0].Census)
	}
}

// eachRun shares the threads out among the runs.
func eachRun(runs []*Run, threads int, job func(i, threads int)) {
	each := (parallel.Threads(threads) + len(runs) - 1) / len(runs)
	_ = parallel.For(context.Background(), threads, len(runs), func(_, i int) error { // no job fails
		job(i, each)
		return nil
	})
}

// Drive makes passes until the fit is over. It calls after, if set, following each.
func (d *Driver) Drive(ctx context.Context, data Data, threads int, after func() error) error {
	for passes := d.Passes(); passes != nil; passes = d.Passes() {
		if err := d.pass(ctx, data, passes, threads); err != nil {
			return err
		}
		if after != nil {
			if err := after(); err != nil {
				return err
			}
		}
	}
	return nil
}

// climb drives the runs to their ends, and does not close them.
func (d *Driver) climb(ctx context.Context, data Data, threads int) error {
	for d.active() != nil {
		if err := d.pass(ctx, data, d.Passes(), threads); err != nil {
			return err
		}
	}
	return nil
}

func (d *Driver) pass(ctx context.Context, data Data, passes []*Pass, threads int) error {
	totals, err := data.Sum(ctx, passes)
	if err != nil {
		return err
	}
	if totals[0].Steps == 0 {
		return ErrNoSteps
	}
	d.Next(totals, threads)
	return nil
}
