package motion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// ForecastOptions are the settings of Forecast, Sample and Alternatives. The zero value of each is its default.
type ForecastOptions struct {
	// Steps is how many points to forecast: by default 12, or as many median intervals as Horizon holds.
	Steps int
	// Horizon is the time from a track's last point to its last forecast. By default the points are
	// a median interval apart.
	Horizon float64
	// Paths is how many paths are drawn from each track's end. The default is 128, or 256 for
	// alternatives. Times the steps, it may be at most 2^24.
	Paths int
	// Alternatives is how many Model.Alternatives gives, by default 3, and at most MaxAlternatives.
	Alternatives int
	Seed         uint64
	Threads      int
}

// maxForecastDraws bounds a forecast's steps times its paths.
const maxForecastDraws = 1 << 24

// A schedule is the times of a forecast's points, from the end of a track.
type schedule struct {
	steps, paths int
	spacing      float64
	// substeps is how many steps of the model lie between two points.
	substeps int
}

func (m *Model) schedule(o *ForecastOptions) (schedule, error) {
	if o.Steps < 0 || o.Paths < 0 || !(o.Horizon >= 0) {
		return schedule{}, errors.New("a forecast's steps, paths and horizon must be positive")
	}
	steps, spacing := float64(cmp.Or(o.Steps, 12)), m.scales.Interval
	if o.Horizon > 0 {
		steps = cmp.Or(float64(o.Steps), max(1, math.Round(o.Horizon/spacing)))
		spacing = o.Horizon / steps
	}
	substeps, paths := max(1, math.Round(spacing/m.scales.Interval)), cmp.Or(o.Paths, forecast.DefaultPaths)
	if draws := steps * substeps * float64(paths); !(draws <= maxForecastDraws) {
		return schedule{}, fmt.Errorf("a forecast of %.0f steps and %d paths is over the limit of %d on their product", steps*substeps, paths, maxForecastDraws)
	}
	return schedule{int(steps), paths, spacing, int(substeps)}, nil
}

// times appends those of the forecast's points, for a track that ends at a time.
func (s *schedule) times(dst []float64, end float64) []float64 {
	for step := range s.steps {
		dst = append(dst, end+s.spacing*float64(step+1))
	}
	return dst
}

func (m *Model) forecaster(s schedule, paths int, seed uint64) *forecast.Forecaster {
	return forecast.New(m.forecastModel(), s.steps, s.substeps, paths, seed)
}

// A Prediction is where a track is expected at a time.
type Prediction struct {
	// Point is the median.
	track.Point
	// Covariance is the expected square of the error, calibrated on held-out tracks.
	Covariance Covariance
	// R90 is the Mahalanobis radius, under Covariance, that holds 90% of outcomes.
	R90 float64
}

func appendPredictions(dst []Prediction, ellipses []forecast.Ellipse) []Prediction {
	dst = slices.Grow(dst, len(ellipses))
	for _, e := range ellipses {
		dst = append(dst, Prediction{e.Centre, Covariance(e.Covariance), e.R90})
	}
	return dst
}

// A TrackForecast continues a track.
type TrackForecast struct {
	Track       track.Track
	Predictions []Prediction
}

// Forecast yields the median path and its spread from the end of each track, in order. Each
// prediction is given that the track lasts to its time. It pools the fields with what like tracks did next.
func (m *Model) Forecast(ctx context.Context, tracks track.Source, o ForecastOptions) iter.Seq2[TrackForecast, error] {
	s, err := m.schedule(&o)
	if err != nil {
		return seq.Of[TrackForecast](nil, err)
	}
	forecaster := m.forecaster(s, s.paths, o.Seed)
	return eachTrack(ctx, m, tracks, o.Threads, s.steps*s.paths/8, func(w *workspace, t track.Track) TrackForecast {
		if len(t.Points) == 0 {
			return TrackForecast{Track: t}
		}
		from := w.Absorb(infer.NewState(t.Covariates), t.Points)
		return TrackForecast{t, appendPredictions(nil, forecaster.Predict(&w.forecast, from, s.times(nil, from.LastTime())))}
	})
}

// TrackSamples holds paths that continue a track.
type TrackSamples struct {
	Track track.Track
	Paths [][]track.Point
}

// Sample yields independent paths from the end of each track, in order, given that it lasts to their
// end. They are pooled with like tracks and scaled about the median, as the ellipses of Forecast are.
func (m *Model) Sample(ctx context.Context, tracks track.Source, o ForecastOptions) iter.Seq2[TrackSamples, error] {
	s, err := m.schedule(&o)
	if err == nil { // the median has paths of its own
		_, err = m.schedule(&ForecastOptions{Steps: o.Steps, Horizon: o.Horizon})
	}
	if err != nil {
		return seq.Of[TrackSamples](nil, err)
	}
	forecaster := m.forecaster(s, forecast.DefaultPaths, o.Seed)
	return eachTrack(ctx, m, tracks, o.Threads, s.steps*s.paths, func(w *workspace, t track.Track) TrackSamples {
		if len(t.Points) == 0 {
			return TrackSamples{Track: t}
		}
		from, rng := w.Absorb(infer.NewState(t.Covariates), t.Points), stats.NewStream(o.Seed, sampling.Hash(t.ID))
		times, paths := s.times(nil, from.LastTime()), make([][]track.Point, s.paths)
		forecaster.Predict(&w.forecast, from, times)
		for i := range paths {
			paths[i] = forecaster.PooledSample(make([]track.Point, 0, s.steps), &w.forecast, from, times, rng.Rand)
		}
		return TrackSamples{t, paths}
	})
}
