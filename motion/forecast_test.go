package motion

import (
	"context"
	"math"
	"sync"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/modelfile"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

// A setting turns the plaza's tracks into those of another kind.
type setting struct {
	name string
	// degrees, if set, is those in a metre of the plaza, whose corner lies at origin.
	degrees float64
	origin  plane.Vec
	uneven  bool
}

var settings = []setting{
	{name: "plane"},
	{name: "uneven", uneven: true},
	{name: "street", degrees: 1e-5, origin: plane.Vec{X: 10, Y: 55}},
	{name: "ocean", degrees: 1, origin: plane.Vec{X: 150, Y: 25}, uneven: true},
}

// walkers are the plaza's, with inertia.
func (s setting) walkers(tracks int, seed uint64) *track.Set {
	set, rng := &track.Set{Units: track.Frame{Geographic: s.degrees > 0}}, stats.NewStream(seed)
	for t := range Plaza().Simulate(SimulateOptions{Tracks: tracks, Seed: seed}).All(context.Background()) {
		var points []track.Point
		place := model.PlaceOf(t.Points[0])
		for i, p := range t.Points {
			place = place.Toward(model.PlaceOf(p), 0.6)
			p.X, p.Y = place.X, place.Y
			if s.degrees > 0 {
				p.X, p.Y = s.origin.X+s.degrees*p.X, s.origin.Y+s.degrees*p.Y
			}
			if i == 0 || !s.uneven || rng.Float64() < 0.7 {
				points = append(points, p)
			}
		}
		set.Tracks = append(set.Tracks, track.Track{ID: t.ID, Points: points})
	}
	return set
}

var settingModels sync.Map

func (s setting) model(t testing.TB) *Model {
	if m, ok := settingModels.Load(s); ok {
		return m.(*Model)
	}
	m := testkit.Must(Fit(t.Context(), s.walkers(600, 1), Options{Fields: 8, Grid: 7, Members: 1, Iterations: 12}))
	settingModels.Store(s, m)
	return m
}

func eachSetting(t *testing.T, test func(*testing.T, setting, *Model)) {
	for _, s := range settings {
		t.Run(s.name, func(t *testing.T) { test(t, s, s.model(t)) })
	}
}

func TestForecastAgreesWithSamples(t *testing.T) {
	eachSetting(t, func(t *testing.T, s setting, m *Model) {
		m = changed(m, func(c *modelfile.Contents) { c.Intervals, c.Pool = nil, nil })
		// Rare switches of field rule the mean square, which scatters by 0.2 over 8,000 paths.
		set, options := s.walkers(1, 4), ForecastOptions{Steps: 6, Paths: 100_000}
		set.Tracks[0].Points = set.Tracks[0].Points[:8]
		predictions := testkit.Must(seq.Collect(m.Forecast(t.Context(), set, options)))[0].Predictions
		samples := testkit.Must(seq.Collect(m.Sample(t.Context(), set, options)))[0]
		if len(predictions) != options.Steps {
			t.Fatalf("%d steps were forecast", len(predictions))
		}
		for step, p := range predictions {
			held, square := 0.0, 0.0
			for _, path := range samples.Paths {
				distance := m.distance(p, path[step])
				square += distance * distance / float64(options.Paths)
				if distance <= p.R90 {
					held += 1 / float64(options.Paths)
				}
			}
			if !(math.Abs(held-0.9) <= 0.02) || !(math.Abs(square-2) <= 0.3) {
				t.Errorf("step %d: the ellipse holds %.3f, and the mean squared distance is %.2f", step+1, held, square)
			}
		}
	})
}

// changed returns a model whose contents have been changed, without a check.
func changed(m *Model, edit func(*modelfile.Contents)) *Model {
	c := *m.contents
	edit(&c)
	return testkit.Must(newModel(&c, nil))
}

func (m *Model) distance(p Prediction, to track.Point) float64 {
	return (&forecast.Ellipse{Centre: p.Point, Covariance: plane.Sym(p.Covariance)}).Distance(m.scales, to)
}
