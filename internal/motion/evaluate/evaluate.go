// Package evaluate measures a model's densities and forecasts beside those of constant velocity.
package evaluate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// bestOf is how many sample paths the least error is taken over.
const bestOf = 20

// Sums are one method's, over steps and windows.
type Sums struct {
	Steps, Windows               int
	LogDensity, BestADE, BestFDE float64
	// Errors and Covered are by step ahead.
	Errors, Covered []float64
}

// addWindow takes the predictions of a future. Sample gives each of the sample paths in turn.
func (s *Sums) addWindow(scales *model.Scales, future []track.Point, predictions []forecast.Ellipse, sample func(int) []track.Point) {
	if s.Windows == 0 {
		s.Errors, s.Covered = make([]float64, len(future)), make([]float64, len(future))
	}
	s.Windows++
	for step, p := range predictions {
		s.Errors[step] += scales.Offset(p.Centre, future[step]).Norm()
		if p.Distance(scales, future[step]) <= p.R90 {
			s.Covered[step]++
		}
	}
	bestSum, bestLast := math.Inf(1), math.Inf(1)
	for i := range bestOf {
		var sum, last float64
		for step, p := range sample(i) {
			last = scales.Offset(p, future[step]).Norm()
			sum += last
		}
		bestSum, bestLast = min(bestSum, sum), min(bestLast, last)
	}
	s.BestADE += bestSum / float64(len(future))
	s.BestFDE += bestLast
}

// An Evaluator forecasts Steps points from Observed ones, in every Stride'th window of a track.
type Evaluator struct {
	Observed, Steps, Stride int
	Seed                    uint64
	forecaster              *forecast.Forecaster
	baseline                *constantVelocity
}

// Prepare takes the model, and the pieces that the baseline's noise is fitted to.
func (e *Evaluator) Prepare(m forecast.Model, pieces []sampling.Piece) {
	e.forecaster = forecast.New(m, e.Steps, forecast.MaxSubsteps, forecast.DefaultPaths, e.Seed)
	e.baseline = fitConstantVelocity(&infer.Filter{Ensemble: m.Ensemble}, pieces)
}

// Track gives the sums of the model, and then of the baseline.
func (e *Evaluator) Track(f *infer.Filter, w *forecast.Workspace, t track.Track) (both [2]Sums) {
	own, baseline := &both[0], &both[1]
	scores := f.Advance(nil, infer.NewState(t.Covariates), t.Points)
	for i, s := range scores {
		if follows(scores, i) {
			own.Steps++
			own.LogDensity += s.LogDensity
			baseline.LogDensity += e.baseline.logDensity(e.baseline.squaredChange(t.Points, s.Point)) - f.Scales.LogArea() - 2*s.LogInterval
		}
	}
	baseline.Steps = own.Steps
	rng, steps := stats.NewStream(e.Seed, sampling.Hash(t.ID)), e.Observed+e.Steps-1
	path := make([]track.Point, 0, e.Steps)
	for i := rng.IntN(e.Stride); i+steps <= len(scores); i += e.Stride {
		if infer.Unbroken(scores[i:i+steps]) < steps-1 || i > 0 && scores[i-1].Fault {
			continue
		}
		window := t.Points[scores[i].Point-1:][:steps+1]
		seen, future := window[:e.Observed], window[e.Observed:]
		from, times := f.Absorb(infer.NewState(t.Covariates), seen), forecast.TimesOf(future)
		own.addWindow(f.Scales, future, e.forecaster.Predict(w, from, times), func(int) []track.Point {
			return e.forecaster.PooledSample(path, w, from, times, rng.Rand)
		})
		baseline.addWindow(f.Scales, future, e.baseline.predict(seen, times), func(i int) []track.Point {
			return e.baseline.path(path, seen, times, baselineTurns[i])
		})
	}
	return both
}

// Totals add up the Sums of tracks.
type Totals struct {
	Sums
	// tracks has those with a window.
	tracks []Sums
}

// NewTotals is for forecasts of that many steps.
func NewTotals(steps int) *Totals {
	return &Totals{Sums: Sums{Errors: make([]float64, steps), Covered: make([]float64, steps)}}
}

// Add takes a track's.
func (t *Totals) Add(s Sums) {
	t.Steps += s.Steps
	t.LogDensity += s.LogDensity
	if s.Windows > 0 {
		t.Windows += s.Windows
		t.BestADE += s.BestADE
		t.BestFDE += s.BestFDE
		floats.Add(t.Errors, s.Errors)
		floats.Add(t.Covered, s.Covered)
		t.tracks = append(t.tracks, s)
	}
}

// CoverageBounds is a 95% interval for the coverage at each step, by the bootstrap. Windows of one track
// overlap, so it resamples whole tracks.
func (t *Totals) CoverageBounds(seed uint64) (low, high []float64) {
	const resamples = 400
	rng := stats.NewStream(seed)
	shares, covered := make([][]float64, len(t.Covered)), make([]float64, len(t.Covered))
	for range resamples {
		clear(covered)
		windows := 0
		for range t.tracks {
			drawn := &t.tracks[rng.IntN(len(t.tracks))]
			floats.Add(covered, drawn.Covered)
			windows += drawn.Windows
		}
		for step, count := range covered {
			shares[step] = append(shares[step], count/float64(windows))
		}
	}
	for _, own := range shares {
		slices.Sort(own)
		low, high = append(low, stats.Quantile(own, 0.025)), append(high, stats.Quantile(own, 0.975))
	}
	return low, high
}
