package motion

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/diffusivity"
	"github.com/covary-go/covary/track"
)

// DiffusivityOptions are the settings of Diffusivity. The zero value of each is its default.
type DiffusivityOptions struct {
	// MaxLag is the longest lag. By default it is the longest that a quarter of the steps can be
	// followed for, up to 1024 median intervals.
	MaxLag float64
	// Origin, if set, gives a region's diffusivity: only steps that start in it count, though their
	// tracks are followed wherever they go.
	Origin  *track.Box
	Threads int
}

// A Diffusivity says how fast tracks spread about the mean flow.
type Diffusivity struct {
	// Variance is that of the velocities about the mean flow.
	Variance Covariance
	// Lags are whole numbers of median intervals: each of the first 16, and then ever further apart.
	Lags []Lag
	// Plateau indexes the lag at which the diffusivity has levelled off, and is -1 if it has not. That
	// is the first of at least four integral time scales that no later lag exceeds by two standard
	// errors, given that lags go on half as far again.
	Plateau int
}

// A Lag holds the diffusivity after a length of time.
type Lag struct {
	Lag float64
	// Tensor is in squared units of length per unit of time. Noise can make it indefinite.
	Tensor Covariance
	// Error holds the standard error of each entry of Tensor, and ScalarError that of Scalar.
	Error       Covariance
	ScalarError float64
	// TimeScale is the integral time scale: the trace of Tensor over that of the variance.
	TimeScale float64
	// Steps counts those whose tracks went on for this long.
	Steps int
}

// Scalar is the diffusivity averaged over directions: half the trace.
func (l *Lag) Scalar() float64 { return plane.Sym(l.Tensor).Trace() / 2 }

// Limits on the longest lag, in median intervals.
const (
	defaultLongestLag = 1 << 10
	longestLag        = 1 << 20
)

// Diffusivity measures the single-particle diffusivity of tracks about the mean flow:
//
//	K(lag) = symmetric part of < v'(t) d'(t, lag)^T >
//
// where v' is a step's velocity less the mean, and d' is the integral of v' over the lag that
// follows the middle of that step. This is the integral of the autocovariance of v', and half the
// rate at which the dispersion grows. Standard errors treat whole tracks as the independent units,
// and the mean flow as known.
//
// The mean flow is the map of all traffic, plus any finer detail that helps to predict held-out
// tracks. The source is read twice.
func (m *Model) Diffusivity(ctx context.Context, tracks track.Source, o DiffusivityOptions) (*Diffusivity, error) {
	_, d, err := m.diffusivity(ctx, tracks, o)
	return d, err
}

// diffusivity also returns the estimator, with the mean flow fitted.
func (m *Model) diffusivity(ctx context.Context, tracks track.Source, o DiffusivityOptions) (*diffusivity.Estimator, *Diffusivity, error) {
	longest := float64(defaultLongestLag)
	if o.MaxLag != 0 {
		longest = math.Floor(o.MaxLag/m.scales.Interval + 1e-3)
	}
	if !(longest >= 1 && longest <= longestLag) {
		return nil, nil, fmt.Errorf("the longest lag must be from 1 to %d times the model's interval of %.6g", longestLag, m.scales.Interval)
	}
	e := diffusivity.New(m.scales, m.best, int(longest), o.Origin)
	for residuals, err := range eachTrack(ctx, m, tracks, o.Threads, 1, func(_ *workspace, t track.Track) diffusivity.Residuals { return e.ResidualsOf(t) }) {
		if err != nil {
			return nil, nil, err
		}
		e.AddToMean(residuals)
	}
	e.FitMean()
	totals := make([]diffusivity.LagTotal, len(e.Lags))
	for stretches, err := range eachTrack(ctx, m, tracks, o.Threads, 16, func(_ *workspace, t track.Track) [][]diffusivity.LagSum { return e.Sums(t) }) {
		if err != nil {
			return nil, nil, err
		}
		for _, sums := range stretches {
			for i, sum := range sums {
				totals[i].Add(sum)
			}
		}
	}
	if totals[1].Steps == 0 {
		return nil, nil, errors.New("there is nothing to measure diffusivity on: it needs tracks of three points or more, with no gap, that start steps in the region")
	}
	return e, m.newDiffusivity(e.Lags, totals, o.MaxLag == 0), nil
}

func (m *Model) newDiffusivity(lags []float64, totals []diffusivity.LagTotal, trim bool) *Diffusivity {
	speed, variance := m.scales.Speed(), totals[0].Mean()
	result := &Diffusivity{Variance: Covariance(variance.Scale(speed * speed))}
	for i := 1; i < len(lags) && totals[i].Steps > 0 && (!trim || 4*totals[i].Steps >= totals[1].Steps); i++ {
		result.Lags = append(result.Lags, m.newLag(lags[i], &totals[i], totals[i].Errors(), variance.Trace()))
	}
	result.Plateau = plateau(result.Lags)
	return result
}

// newLag converts to the input's units. The variance is summed over both components.
func (m *Model) newLag(lag float64, total *diffusivity.LagTotal, errs [4]float64, variance float64) Lag {
	tensor, unit := total.Mean(), m.scales.Speed()*m.scales.Unit
	return Lag{
		Lag: lag * m.scales.Interval, Tensor: Covariance(tensor.Scale(unit)),
		Error: Covariance{errs[0] * unit, errs[1] * unit, errs[2] * unit}, ScalarError: errs[3] * unit,
		TimeScale: tensor.Trace() / variance * m.scales.Interval, Steps: total.Steps,
	}
}

// isSettled reports whether the lag is of four time scales, when an exponential autocovariance has 2% left to give.
func isSettled(l Lag) bool { return l.Lag >= 4*l.TimeScale }

func plateau(lags []Lag) int {
	return slices.IndexFunc(lags, func(l Lag) bool {
		exceeds := func(later Lag) bool { return later.Lag > l.Lag && later.Scalar()-2*later.ScalarError > l.Scalar() }
		return isSettled(l) && 1.5*l.Lag <= lags[len(lags)-1].Lag && !slices.ContainsFunc(lags, exceeds)
	})
}
