package fit

import (
	"cmp"
	"context"

	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
)

// A Refitter takes finished members on for some passes over other pieces. The prior follows those throughout.
type Refitter struct {
	Scales  *model.Scales
	Members []*model.Estimate
	// Of the Settings, only Global and NoiseWeight count.
	Settings Settings
	// PowerPriors, if set, has one for each member.
	PowerPriors []*PowerPrior
	Threads     int
}

func (f Refitter) resume(ctx context.Context, pieces []sampling.Piece, passes int) (*Driver, Data, error) {
	settings := Settings{Global: f.Settings.Global, Solver: MM{}, NoiseWeight: f.Settings.NoiseWeight, Iterations: passes}
	d := new(Driver)
	for _, m := range f.Members {
		d.Runs = append(d.Runs, &Run{Scales: f.Scales, Settings: settings, Member: &m.Member, Age: warmUpdates + 1, WarmUntil: warmUpdates + 1 + passes})
	}
	for i, prior := range f.PowerPriors {
		d.Runs[i].PowerPrior = prior
	}
	data, err := Load[float32](ctx, f.Scales, d.Spec(), pieces, f.Threads)
	return d, data, err
}

// Quick sets only the Member of each estimate.
func (f Refitter) Quick(ctx context.Context, pieces []sampling.Piece, passes int) (estimates []*model.Estimate, err error) {
	d, data, err := f.resume(ctx, pieces, passes)
	if err == nil {
		err = d.iterate(ctx, data, f.Threads)
	}
	for _, r := range d.Runs {
		estimates = append(estimates, &model.Estimate{Member: *r.Member})
	}
	return estimates, err
}

// Whole gives whole estimates, which cost the closing passes.
func (f Refitter) Whole(ctx context.Context, pieces []sampling.Piece, passes int) ([]*model.Estimate, error) {
	d, data, err := f.resume(ctx, pieces, passes)
	if err == nil {
		err = d.Drive(ctx, data, f.Threads, nil)
	}
	return d.Estimates, err
}

// Transitions is Whole with the emissions held as they are.
func (f Refitter) Transitions(ctx context.Context, pieces []sampling.Piece, passes int) ([]*model.Estimate, error) {
	data, err := Load[float32](ctx, f.Scales, &f.Members[0].Spec, pieces, f.Threads)
	if err != nil {
		return nil, err
	}
	estimates, each := make([]*model.Estimate, len(f.Members)), make([]*Pass, len(f.Members))
	for i, m := range f.Members {
		estimates[i] = new(*m)
		each[i] = &Pass{Member: &estimates[i].Member}
	}
	for range passes {
		totals, err := data.Sum(ctx, each)
		if err != nil || totals[0].Steps == 0 {
			return nil, cmp.Or(err, model.ErrNoSteps)
		}
		for i, e := range estimates {
			sums := totals[i].transitionSums(&e.Member)
			sums.setIn(e, sums.pooledMode())
			if e.Tilted() {
				e.SetObserved(withoutNegligible(sums.counts))
			}
			e.Summary = totals[i].summary(passes)
		}
	}
	return estimates, nil
}
