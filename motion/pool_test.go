package motion

import (
	"context"
	"math"
	"strconv"
	"sync"
	"testing"

	"github.com/covary-go/covary/internal/motion/modelfile"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

// channel is the y of a winding one, which a coarse grid cannot follow.
func channel(x float64) float64 { return 4 * math.Sin(x/5) }

// barges keep to the channel, with at most that many points each, from a start that is under a limit.
func barges(count, points int, latestStart, speed float64, seed uint64) *track.Set {
	set, rng := new(track.Set), stats.NewStream(seed)
	for i := range count {
		t, own := track.Track{ID: strconv.Itoa(i)}, speed*(1+0.05*rng.NormFloat64())
		for x := latestStart * rng.Float64(); x < 60 && len(t.Points) < points; x += own + 0.05*rng.NormFloat64() {
			t.Points = append(t.Points, track.Point{T: float64(100*i + len(t.Points)), X: x, Y: channel(x) + 0.05*rng.NormFloat64()})
		}
		set.Tracks = append(set.Tracks, t)
	}
	return set
}

var channelModel = sync.OnceValue(func() *Model {
	return testkit.Must(Fit(context.Background(), barges(80, 100, 1, 1, 1), quickFit))
})

func unpooled(m *Model) *Model { return changed(m, func(c *modelfile.Contents) { c.Pool = nil }) }

func TestPooledForecastsAreBetterAndCalibrated(t *testing.T) {
	set, options := barges(40, 100, 1, 1, 2), EvaluateOptions{Steps: 24, Windows: 200}
	pooled := testkit.Must(channelModel().Evaluate(t.Context(), set, options)).Model
	fields := testkit.Must(unpooled(channelModel()).Evaluate(t.Context(), set, options)).Model
	if !(pooled.ADE < fields.ADE/2) {
		t.Errorf("the error is %v pooled, and %v for the fields alone", pooled.ADE, fields.ADE)
	}
	for _, step := range []int{0, 11, 23} {
		testkit.Near(t, "the coverage", pooled.Coverage[step], 0.92, 0.081)
	}
}

func TestSamplesAndAlternativesKeepToTheLaneAndTheEllipse(t *testing.T) {
	m, set, options := channelModel(), barges(20, 8, 25, 1, 3), ForecastOptions{Steps: 20}
	forecasts := testkit.Must(seq.Collect(m.Forecast(t.Context(), set, options)))
	var astray, held float64
	for i, samples := range testkit.Must(seq.Collect(m.Sample(t.Context(), set, options))) {
		want, share := forecasts[i].Predictions[19], 1/float64(len(set.Tracks)*len(samples.Paths))
		testkit.Near(t, "the median's y", want.Y, channel(want.X), 0.5)
		for _, path := range samples.Paths {
			if !(math.Abs(path[19].Y-channel(path[19].X)) <= 0.7) {
				astray += share
			}
			if m.distance(want, path[19]) <= want.R90 {
				held += share
			}
		}
	}
	testkit.Near(t, "the share of samples astray", astray, 0, 0.1)
	testkit.Near(t, "the share in the ellipse", held, 0.92, 0.06)
	options.Alternatives = 1
	for i, found := range testkit.Must(seq.Collect(m.Alternatives(t.Context(), set, options))) {
		want := forecasts[i].Predictions[19]
		testkit.Near(t, "a lone alternative's distance, in radii", m.distance(want, found.Alternatives[0].Points[19])/want.R90, 0, 0.6)
	}
}

func TestATrackUnlikeAnyIsLeftToTheFields(t *testing.T) {
	set := AssumeUnits(barges(5, 8, 5, 3, 4))
	fields := testkit.Must(seq.Collect(unpooled(channelModel()).Forecast(t.Context(), set, ForecastOptions{Steps: 4})))
	for i, pooled := range testkit.Must(seq.Collect(channelModel().Forecast(t.Context(), set, ForecastOptions{Steps: 4}))) {
		testkit.Near(t, "the pooled x", pooled.Predictions[3].X, fields[i].Predictions[3].X, 0.5)
	}
}

func TestThePapersModelIsNotPooled(t *testing.T) {
	options := quickFit
	options.NoMemory = true
	if testkit.Must(Fit(t.Context(), barges(10, 30, 1, 1, 1), options)).contents.Pool != nil {
		t.Error("it has a pool")
	}
}
