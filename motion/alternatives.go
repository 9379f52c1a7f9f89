package motion

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/track"
)

// MaxAlternatives bounds ForecastOptions.Alternatives.
const MaxAlternatives = forecast.MaxAlternatives

// An Alternative is one way that a track may go on.
type Alternative struct {
	// Probability is that the track, if it lasts to the end of the forecast, stays nearer to these
	// Points than to those of any other alternative.
	Probability float64
	Points      []track.Point
}

// TrackAlternatives holds a track's alternatives, the most probable first. Their probabilities sum to one.
type TrackAlternatives struct {
	Track        track.Track
	Alternatives []Alternative
}

// Alternatives yields a few distinct paths from the end of each track, in order, so that a fork shows
// as a fork. They are the weighted k-medians of many calibrated paths. A cluster that ends up empty is
// left out, so a track may have fewer than were asked for.
func (m *Model) Alternatives(ctx context.Context, tracks track.Source, o ForecastOptions) iter.Seq2[TrackAlternatives, error] {
	o.Alternatives = cmp.Or(o.Alternatives, 3)
	s, clusterer, err := m.clusterer(o)
	if err != nil {
		return seq.Of[TrackAlternatives](nil, err)
	}
	return eachTrack(ctx, m, tracks, o.Threads, s.steps*s.paths/2, func(w *workspace, t track.Track) TrackAlternatives {
		if len(t.Points) == 0 {
			return TrackAlternatives{Track: t}
		}
		from := w.Absorb(infer.NewState(t.Covariates), t.Points)
		times := s.times(nil, from.LastTime())
		clusterer.Predict(&w.forecast, from, times)
		return TrackAlternatives{t, appendAlternatives(nil, clusterer.Alternatives(&w.forecast, from, times))}
	})
}

// clusterer scales its paths about the median that Forecast gives with the same options.
func (m *Model) clusterer(o ForecastOptions) (schedule, *forecast.Clusterer, error) {
	medianPaths := cmp.Or(o.Paths, forecast.DefaultPaths)
	o.Paths = cmp.Or(o.Paths, forecast.AlternativePaths)
	s, err := m.schedule(&o)
	switch {
	case err != nil:
		return s, nil, err
	case o.Alternatives < 1 || o.Alternatives > MaxAlternatives:
		return s, nil, fmt.Errorf("%d alternatives: there must be 1 to %d", o.Alternatives, MaxAlternatives)
	case o.Alternatives > s.paths:
		return s, nil, fmt.Errorf("%d alternatives cannot come from %d paths", o.Alternatives, s.paths)
	}
	return s, forecast.NewClusterer(m.forecaster(s, medianPaths, o.Seed), o.Alternatives, s.paths, o.Seed), nil
}

func appendAlternatives(dst []Alternative, found []forecast.Alternative) []Alternative {
	for _, a := range found {
		dst = append(dst, Alternative(a))
	}
	return dst
}
