package motion

import (
	"context"

	"github.com/covary-go/covary/internal/em"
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
func Fit(ctx context.Context, tracks track.Source, o Options) (*Model, error) {
	f, err := startFit(ctx, tracks, &o)
	if err != nil {
		return nil, err
	}
	data, err := em.Load[float32](ctx, f.Scene, f.Driver.Runs[0].Member.Grid, tracks.All(ctx), o.Threads)
	if err != nil {
		return nil, err
	}
	err = f.Driver.Drive(ctx, data, o.Threads, func() error {
		o.report(f.progress())
		return nil
	})
	if err != nil {
		return nil, err
	}
	return f.finish(ctx, &o)
}

// A fitting is a fit whose size has been chosen and whose members have warmed up. It is plain data.
type fitting struct {
	Sample *em.Sample
	Scene  *em.Scene
	Trials []em.Trial
	Driver *em.Driver
}

// startFit reads the tracks once, and does all the work whose cost does not grow with them.
func startFit(ctx context.Context, tracks track.Source, o *Options) (*fitting, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	sample, err := em.Draw(ctx, tracks, o.Seed)
	if err != nil {
		return nil, err
	}
	f := &fitting{Sample: sample}
	if f.Scene, err = em.Survey(sample, o.MaxGap); err != nil {
		return nil, err
	}
	request := o.request(sample.Steps)
	size, trials, err := em.Choose(ctx, f.Scene, sample, request, func() { o.report(Progress{Choosing: true}) })
	if err != nil {
		return nil, err
	}
	f.Trials = trials
	f.Driver, err = em.Start(ctx, f.Scene, sample, size, request)
	return f, err
}

func (f *fitting) progress() (p Progress) {
	for _, r := range f.Driver.Runs {
		p = Progress{Iteration: max(p.Iteration, r.Passes), Iterations: r.Iterations}
	}
	return p
}
