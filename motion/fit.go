package motion

import (
	"context"
	"errors"

	"github.com/covary-go/covary/internal/motion/calibrate"
	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/spill"
	"github.com/covary-go/covary/track"
)

// Reasons why tracks cannot be fitted.
var (
	// ErrNoSteps occurs when no track has two points near enough in time.
	ErrNoSteps = model.ErrNoSteps
	// ErrStill occurs when nothing ever moves.
	ErrStill = model.ErrStill
)

// Fit learns a model of the tracks. Steps too fast to be real are left out.
//
// It reads the tracks twice: once for a sample, on which it chooses the model's size and makes a
// start, and once to lay out the steps for its passes, in memory or on disk.
func Fit(ctx context.Context, tracks track.Source, o Options) (*Model, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if remote, ok := tracks.(fit.Remote); ok {
		saved, err := remote.Fit(ctx, o.request())
		if err != nil {
			return nil, err
		}
		return Load(saved)
	}
	checkpoint, err := spill.OpenCheckpoint(o.Checkpoint, o.request())
	if err != nil {
		return nil, err
	}
	sample, err := sampling.Draw(ctx, tracks, o.request().Seed)
	if err != nil {
		return nil, err
	}
	f, err := checkpoint.Resume(sample)
	if f == nil && err == nil {
		f, err = fit.Begin(ctx, sample, o.request(), o.Threads, func() { report(o.Progress, Progress{Choosing: true}) })
	}
	if err == nil {
		err = checkpoint.Save(f)
	}
	if err == nil && f.Estimates == nil {
		// An interrupted pass leaves the fit as it was, and worth saving.
		err = errors.Join(drive(ctx, f, tracks, &o, checkpoint), checkpoint.Save(f))
	}
	if err != nil {
		return nil, err
	}
	return newModel(calibrate.Fit(ctx, f, o.Threads))
}

// drive makes the passes that remain.
func drive(ctx context.Context, f *fit.Fitting, tracks track.Source, o *Options, checkpoint *spill.Checkpoint) error {
	data, err := spill.Lay(ctx, f.Driver, tracks.All(ctx), spill.Limits{Memory: o.MemoryLimit, Dir: o.SpillDir}, o.Threads)
	if err != nil {
		return err
	}
	defer data.Close()
	return f.Drive(ctx, data, o.Threads, func() error {
		report(o.Progress, progressOf(f.Driver))
		return checkpoint.SaveIfDue(f)
	})
}

// Progress says how far a fit has come.
type Progress struct {
	// Choosing is whether sizes are still being tried.
	Choosing bool
	// WarmStart is whether the passes are over a subsample of the steps, as those of a large fit are at first.
	WarmStart bool
	// Iteration counts the passes of the warm start or the final fit, of at most Iterations.
	Iteration, Iterations int
}

func progressOf(d *fit.Driver) Progress {
	iteration, limit := d.Iteration()
	return Progress{WarmStart: d.Stride > 0, Iteration: iteration, Iterations: limit}
}

func report(to func(Progress), p Progress) {
	if to != nil {
		to(p)
	}
}
