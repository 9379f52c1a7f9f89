package motion

import (
	"context"
	"errors"

	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/internal/spill"
	"github.com/covary-go/covary/track"
)

// Reasons why tracks cannot be fitted.
var (
	// ErrNoSteps occurs when no track has two points near enough in time.
	ErrNoSteps = em.ErrNoSteps
	// ErrStill occurs when nothing ever moves.
	ErrStill = em.ErrStill
)

// Fit learns a model of the tracks. Steps too fast to be real are left out.
//
// It reads the tracks twice: once for a sample, on which it chooses the model's size and makes a
// start, and once to lay out the steps for its passes, in memory or on disk.
func Fit(ctx context.Context, tracks track.Source, o Options) (*Model, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	saved, err := openCheckpoint(&o)
	if err != nil {
		return nil, err
	}
	sample, err := em.Draw(ctx, tracks, o.Seed)
	if err != nil {
		return nil, err
	}
	f, err := saved.resume(sample)
	if f == nil && err == nil {
		f, err = begin(ctx, sample, &o)
	}
	if err != nil {
		return nil, err
	}
	if err := saved.save(f); err != nil {
		return nil, err
	}
	// An interrupted pass leaves the fit as it was, and worth saving.
	if err := errors.Join(f.drive(ctx, tracks, &o, saved), saved.save(f)); err != nil {
		return nil, err
	}
	return f.finish(ctx, &o)
}

type fitting em.Fitting

// begin does all the work whose cost does not grow with the tracks.
func begin(ctx context.Context, sample *em.Sample, o *Options) (f *fitting, err error) {
	f = &fitting{Sample: sample}
	if f.Scene, err = em.Survey(sample, o.MaxGap); err != nil {
		return nil, err
	}
	request := o.request(sample.Steps)
	size, trials, err := em.Choose(ctx, f.Scene, sample, request, func() { o.report(Progress{Choosing: true}) })
	if err != nil {
		return nil, err
	}
	f.Trials = trials
	if f.Driver, err = em.Start(ctx, f.Scene, sample, size, request); err != nil {
		return nil, err
	}
	f.Driver.Rehearse(sample.Steps)
	return f, nil
}

// drive makes the passes that remain.
func (f *fitting) drive(ctx context.Context, tracks track.Source, o *Options, saved *checkpoint) error {
	if f.Driver.Results != nil {
		return nil
	}
	data, err := spill.Lay(ctx, (*em.Fitting)(f), tracks.All(ctx), spill.Limits{Memory: o.MemoryLimit, Dir: o.SpillDir}, o.Threads)
	if err != nil {
		return err
	}
	defer data.Close()
	return f.Driver.Drive(ctx, data, o.Threads, func() error {
		o.report(f.progress())
		return saved.saveIfDue(f)
	})
}

func (f *fitting) progress() Progress { return Progress(f.Driver.Progress()) }

// Stages are the two ends of Fit, for covary-cluster, which makes the passes between them on other
// machines. What they exchange is internal to this module.
type Stages struct{ Options Options }

// Begin chooses the model's size on the sample, and makes a start.
func (s Stages) Begin(ctx context.Context, sample *em.Sample) (*em.Fitting, error) {
	f, err := begin(ctx, sample, &s.Options)
	return (*em.Fitting)(f), err
}

// Finish makes the model of a fit that needs no more passes.
func (s Stages) Finish(ctx context.Context, f *em.Fitting) (*Model, error) {
	return (*fitting)(f).finish(ctx, &s.Options)
}
