// Package calibrate finishes a model by cross-validation: it learns how scores and forecasts fall out on
// tracks that the model has not seen.
package calibrate

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/covary-go/covary/internal/motion/anomaly"
	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/lanes"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/modelfile"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/motion/survival"
	"github.com/covary-go/covary/internal/parallel"
)

// Fit makes the model of a fit that needs no more passes.
func Fit(ctx context.Context, f *fit.Fitting, threads int) (*modelfile.Contents, error) {
	if err := fit.Jackknife(ctx, f.Scales(), f.Sample, f.Estimates[0], threads); err != nil {
		return nil, err
	}
	if err := fit.Describe(ctx, f.Scales(), f.Sample, f.Estimates[0], threads); err != nil {
		return nil, err
	}
	c, err := modelfile.Contents{Scales: f.Scales(), Global: f.Runs[0].Global, NoiseWeight: f.Runs[0].NoiseWeight, Trials: f.Trials}.WithMembers(f.Estimates)
	if err != nil {
		return nil, err
	}
	c.Journeys = journey.Learn(c.Scales, f.Sample)
	if refitShare(f.Sample.Steps, sampling.StepsIn(f.Sample.Pieces)) > 0 {
		c.Fitted = new(f.Sample.Fingerprint)
	}
	v := &validation{Ensemble: infer.EnsembleOf(c.Scales, c.Members), threads: threads, forecasts: true}
	ends, err := learnEnds(ctx, v.Ensemble, f.Sample, threads)
	if err == nil {
		err = c.SetEnds(ends)
	}
	if err != nil {
		return nil, err
	}
	v.ends = ends != nil
	c.Arrivals, err = arrivalLearner(c, f.Sample, threads).Learn(ctx)
	if err == nil {
		v.analogues, err = learnAnalogues(ctx, c, f.Sample, threads)
	}
	if err != nil {
		return nil, err
	}
	if err := v.run(ctx, f.Sample, Refitter(c, threads)); err != nil || len(v.tracks) == 0 {
		return c, err
	}
	c.HeldOut = v.meanLogDensity()
	c.Anomaly, c.Intervals = v.anomalies(f.Sample), forecast.NewCalibration(v.residuals)
	if v.analogues.pool != nil {
		c.Pool = v.analogues.pool.Learned(v.residuals)
		c.Pool.Lanes = lanes.Learn(c.Scales, f.Sample.Pieces)
	}
	return c, nil
}

// Update makes the model of an update that has run on the tracks of the sample. That fits new tracks as
// well as the old model fitted its own, so the ranks stand.
func Update(ctx context.Context, old *modelfile.Contents, u *fit.Update, sample *sampling.Sample) (*modelfile.Contents, error) {
	c, err := old.WithMembers(u.Estimates)
	if err != nil {
		return nil, err
	}
	c.Trials, c.Fitted = model.Trials{}, nil
	if old.Journeys != nil {
		c.Journeys = old.Journeys.Update(c.Scales, sample, u.Keep)
	}
	ends, err := updateEnds(ctx, old, u, sample)
	if err == nil {
		err = c.SetEnds(ends)
	}
	if err == nil {
		err = updateForests(ctx, c, u, sample)
	}
	if err != nil {
		return nil, err
	}
	if c.Anomaly == nil {
		return c, nil
	}
	v := &validation{Ensemble: infer.EnsembleOf(c.Scales, c.Members), threads: u.Threads}
	err = v.run(ctx, sample, u.Refitter())
	c.HeldOut = v.meanLogDensity()
	c.Anomaly.Visits = c.Anomaly.Visits.With(u.Keep, c.Scales, sample.Tracks(), sample.Weight())
	return c, err
}

// Simulated calibrates a model's anomalies on tracks that it draws itself.
func Simulated(s *forecast.Simulator) *anomaly.Calibration {
	const maxTracks, enoughTracks, enoughSteps = 2000, 100, 50_000
	var pieces []sampling.Piece
	for steps := 0; len(pieces) < maxTracks; steps += len(pieces[len(pieces)-1].Points) - 1 {
		pieces = append(pieces, sampling.Piece{Points: s.Track(0, len(pieces), 0)})
		if steps > enoughSteps && len(pieces) > enoughTracks {
			break
		}
	}
	sample, v := sampling.Whole(pieces), &validation{Ensemble: s.Ensemble}
	folds := sampling.NewFolds(sample.Tracks(), sampling.FoldCount)
	for fold := range folds {
		_ = v.add(context.Background(), anomaly.OutOfFold{}, nil, folds.AllBut(fold), stretches(folds[fold], sample)) // only a context can end it
	}
	return v.anomalies(sample)
}

// A validation gathers how a model does on tracks that are new to it.
type validation struct {
	*infer.Ensemble
	threads int
	// forecasts is whether the tracks are forecast too, and stride the steps from one to the next.
	forecasts bool
	stride    int
	// ends is whether the model has a hazard.
	ends      bool
	analogues heldOutAnalogues
	tracks    []anomaly.Evidence
	residuals []forecast.Residual
}

// run scores a sample of the model's own tracks, each as seen by a refit without it.
func (v *validation) run(ctx context.Context, sample *sampling.Sample, refitter fit.Refitter) error {
	// A calibration needs fewestSteps. Its refits read at most refitSteps in a pass, all together, and it
	// makes about that many forecasts.
	const fewestSteps, refitSteps, forecasts = 40, 120_000, 2500
	steps := sampling.StepsIn(sample.Pieces)
	if steps < fewestSteps {
		return nil
	}
	folds := sampling.NewFolds(sample.Tracks(), sampling.FoldCount)
	used := min(max(refitSteps/(steps-steps/len(folds)), 1), len(folds))
	v.stride = 1 + steps*used/len(folds)/forecasts
	for fold := range used {
		rest := folds.AllBut(fold)
		refit, err := outOfFold(ctx, refitter, sampling.Join(rest), sample)
		var ends *survival.Counts
		if err == nil && v.ends {
			// The model's own hazard knows where the held-out tracks end.
			ends, err = countEnds(ctx, cmp.Or(refit.Ensemble, v.Ensemble), sample, sampling.Join(rest), nil, v.threads)
		}
		if err == nil {
			err = v.add(ctx, refit, survival.NewHazard(ends), rest, stretches(folds[fold], sample))
		}
		if err != nil && !errors.Is(err, model.ErrNoSteps) {
			return err
		}
	}
	return nil
}

// stretches lists the pieces of some of a sample's tracks, cut shorter if the sample has too few to rank.
func stretches(tracks []sampling.Track, sample *sampling.Sample) (cut []sampling.Piece) {
	const enough, shortest = 100, 8
	if len(sample.Pieces) >= enough {
		return sampling.Join(tracks)
	}
	longest := max(sampling.StepsIn(sample.Pieces)/enough, shortest)
	for _, piece := range sampling.Join(tracks) {
		cut = slices.AppendSeq(cut, piece.Cut(longest))
	}
	return cut
}

// add scores pieces that the refit and the hazard have not seen.
func (v *validation) add(ctx context.Context, refit anomaly.OutOfFold, hazard *survival.Hazard, seen []sampling.Track, pieces []sampling.Piece) error {
	visits := anomaly.NoVisits(v.Scales).With(0, v.Scales, seen, 1).Density()
	unscaled := forecast.Model{Ensemble: cmp.Or(refit.Ensemble, v.Ensemble), Hazard: hazard, Pool: v.analogues.pool}
	forecaster := forecast.New(unscaled, unscaled.ResidualSteps(), forecast.MaxSubsteps, forecast.DefaultPaths, 0)
	tracks, residuals := make([]anomaly.Evidence, len(pieces)), make([][]forecast.Residual, len(pieces))
	filters, spaces := make([]infer.Filter, parallel.Threads(v.threads)), make([]forecast.Workspace, parallel.Threads(v.threads))
	err := parallel.For(ctx, v.threads, len(pieces), func(worker, i int) error {
		f := &filters[worker]
		f.Ensemble = v.Ensemble
		tracks[i].Gather(f, visits, infer.NewState(pieces[i].Covariates), pieces[i].Points)
		refit.Correct(tracks[i].Scores, f, infer.NewState(pieces[i].Covariates), pieces[i].Points)
		if v.forecasts {
			period := v.analogues.periods[&pieces[i].Points[len(pieces[i].Points)/2]]
			residuals[i] = forecaster.OutOfBag(period).Residuals(&spaces[worker], f, pieces[i], tracks[i].Scores, i%v.stride, v.stride)
		}
		return nil
	})
	v.tracks = append(v.tracks, slices.DeleteFunc(tracks, func(e anomaly.Evidence) bool { return len(e.Scores) == 0 })...)
	v.residuals = append(v.residuals, slices.Concat(residuals...)...)
	return err
}

// meanLogDensity is over the steps that are no faults, and nil if there are none.
func (v *validation) meanLogDensity() *float64 {
	var sum, steps float64
	for _, e := range v.tracks {
		for _, s := range e.Scores {
			if !s.Fault {
				sum += s.LogDensity
				steps++
			}
		}
	}
	if steps == 0 {
		return nil
	}
	return new(sum / steps)
}

func (v *validation) anomalies(sample *sampling.Sample) *anomaly.Calibration {
	return anomaly.NewCalibration(v.Scales, v.tracks, anomaly.NoVisits(v.Scales).With(0, v.Scales, sample.Tracks(), sample.Weight()))
}
