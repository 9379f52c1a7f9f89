package motion

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/modelfile"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

// A fork's tracks go east to x = 15, where 70% bear north and the rest south, and on to x = 35.
type fork struct {
	// degrees, if set, is those in a unit. The antimeridian is then at x = 18.
	degrees float64
	// northExit is the x at which the northern branch ends.
	northExit float64
}

func (f fork) point(time, x, y float64) track.Point {
	if f.degrees == 0 {
		return track.Point{T: time, X: x, Y: y}
	}
	return track.Point{T: time, X: math.Remainder(180+(x-18)*f.degrees, 360), Y: 10 + y*f.degrees}
}

func (f fork) tracks(count int, seed uint64) *track.Set {
	set, rng := &track.Set{Units: track.Frame{Geographic: f.degrees > 0}}, stats.NewStream(seed)
	for i := range count {
		slope, exit := 0.7, f.northExit
		if i%10 >= 7 {
			slope, exit = -0.7, 35
		}
		var points []track.Point
		for place := (plane.Vec{X: rng.Float64()}); place.X < exit; {
			points = append(points, f.point(float64(100*i+len(points)), place.X, place.Y))
			if place.X > 15 {
				place.Y += slope
			}
			place = place.Add(plane.Vec{X: 1 + 0.05*rng.NormFloat64(), Y: 0.05 * rng.NormFloat64()})
		}
		set.Tracks = append(set.Tracks, track.Track{ID: strconv.Itoa(i), Points: points})
	}
	return set
}

// fit also returns some tracks that have come to about x = 10.
func (f fork) fit(t *testing.T) (*Model, *track.Set) {
	approaching := f.tracks(20, 2)
	for i := range approaching.Tracks {
		approaching.Tracks[i].Points = approaching.Tracks[i].Points[:11]
	}
	return testkit.Must(Fit(t.Context(), f.tracks(400, 1), Options{Fields: 3, Grid: 18, Members: 1, Iterations: 15})), approaching
}

func TestAForkShowsAsAFork(t *testing.T) {
	for _, f := range []fork{{0, 35}, {0.01, 35}} {
		m, approaching := f.fit(t)
		options := ForecastOptions{Steps: 15, Paths: 1024, Alternatives: 2, Threads: 1}
		found := testkit.Must(seq.Collect(m.Alternatives(t.Context(), approaching, options)))
		north, south := f.point(0, 25.5, 7), f.point(0, 25.5, -7)
		apart := m.scales.Offset(north, south).Norm()
		for _, each := range found {
			first, second := each.Alternatives[0], each.Alternatives[1]
			testkit.Near(t, "the northern share", first.Probability, 0.7, 0.05)
			testkit.Near(t, "the sum", first.Probability+second.Probability, 1, 1e-12)
			testkit.Near(t, "the northern error", m.scales.Offset(first.Points[14], north).Norm()/apart, 0, 0.2)
			testkit.Near(t, "the southern error", m.scales.Offset(second.Points[14], south).Norm()/apart, 0, 0.2)
		}
		options.Threads = 3
		if !reflect.DeepEqual(found, testkit.Must(seq.Collect(m.Alternatives(t.Context(), approaching, options)))) {
			t.Error("the alternatives depend on the threads")
		}
		checkFollowed(t, m, options, found[0])
	}
}

func checkFollowed(t *testing.T, m *Model, options ForecastOptions, want TrackAlternatives) {
	follower := testkit.Must(m.Follow(FollowOptions{Forecast: options}))
	var last *Sighting
	for _, p := range want.Track.Points {
		last = testkit.Must(follower.Add("a", p))
	}
	var line struct {
		Alternatives []struct {
			Probability float64
			Path        []map[string]float64
		}
	}
	testkit.Check(t, json.Unmarshal(last.AppendJSON(nil, "a", new(track.Report)), &line))
	for i, a := range want.Alternatives {
		testkit.Near(t, "a followed probability", line.Alternatives[i].Probability, a.Probability, 1e-5)
		testkit.Near(t, "a followed place", line.Alternatives[i].Path[14]["y"], a.Points[14].Y, 1e-3)
	}
}

// A track that lasts beyond the northern exit must have gone south.
func TestPathsAreWeightedBySurvival(t *testing.T) {
	m, approaching := fork{northExit: 21}.fit(t)
	approaching.Tracks = approaching.Tracks[:1]
	options := ForecastOptions{Steps: 18, Alternatives: 2}
	predictions := testkit.Must(seq.Collect(m.Forecast(t.Context(), approaching, options)))[0].Predictions
	if before, after := predictions[8].Y, predictions[17].Y; !(before > 0 && after < -6) {
		t.Errorf("the median has y = %v before the exit, and %v after", before, after)
	}
	first := testkit.Must(seq.Collect(m.Alternatives(t.Context(), approaching, options)))[0].Alternatives[0]
	if !(first.Probability > 0.75 && first.Points[17].Y < -6) {
		t.Errorf("the first alternative ends at %v, with probability %v", first.Points[17], first.Probability)
	}
	paths := testkit.Must(seq.Collect(m.Sample(t.Context(), approaching, options)))[0].Paths
	southern := slices.DeleteFunc(slices.Clone(paths), func(path []track.Point) bool { return !(path[17].Y < 0) })
	testkit.Near(t, "the southern share of the samples", float64(len(southern))/float64(len(paths)), first.Probability, 0.06)
}

func TestSamplesAndAlternativesAreScaledAsTheEllipsesAre(t *testing.T) {
	eachSetting(t, func(t *testing.T, s setting, m *Model) {
		m = changed(m, func(c *modelfile.Contents) {
			c.Intervals, c.Pool = new(forecast.Calibration), nil
			for i := range c.Intervals[0] {
				c.Intervals[0][i], c.Intervals[1][i] = 1.8, 1.8
			}
		})
		set, options := s.walkers(1, 4), ForecastOptions{Steps: 3, Paths: 2000, Alternatives: MaxAlternatives}
		set.Tracks[0].Points = set.Tracks[0].Points[:8]
		p := testkit.Must(seq.Collect(m.Forecast(t.Context(), set, options)))[0].Predictions[2]
		var samples, alternatives float64
		for _, path := range testkit.Must(seq.Collect(m.Sample(t.Context(), set, options)))[0].Paths {
			if m.distance(p, path[2]) <= p.R90 {
				samples += 1 / float64(options.Paths)
			}
		}
		for _, a := range testkit.Must(seq.Collect(m.Alternatives(t.Context(), set, options)))[0].Alternatives {
			if m.distance(p, a.Points[2]) <= p.R90 {
				alternatives += a.Probability
			}
		}
		testkit.Near(t, "the share of samples in the ellipse", samples, 0.9, 0.015)
		testkit.Near(t, "that of alternatives", alternatives, 0.92, 0.025)
	})
}

func TestBadAlternativesAreRefused(t *testing.T) {
	for _, o := range []ForecastOptions{{Alternatives: -1}, {Alternatives: MaxAlternatives + 1}, {Alternatives: 9, Paths: 8}, {Alternatives: 2, Steps: 1 << 20}} {
		_, err := seq.Collect(Plaza().Alternatives(t.Context(), new(track.Set), o))
		_, followErr := Plaza().Follow(FollowOptions{Forecast: o})
		if err == nil || followErr == nil {
			t.Errorf("%+v: the errors are %v and %v", o, err, followErr)
		}
	}
}
