package motion_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// commuter goes east for 10 steps of 10 seconds, and then bears north (1) or south (-1) for 15. Its sign
// says which, and so does its hour: north in the morning.
func commuter(rng *rand.Rand, id int, hour, way float64, sign string) track.Track {
	p := track.Point{T: 86400*float64(id) + 3600*hour, X: rng.Float64(), Y: rng.Float64()}
	t := track.Track{ID: strconv.Itoa(id), Covariates: []track.Covariate{{Name: "sign", Readings: []track.Reading{{T: p.T, Number: math.NaN(), Level: sign}}}}}
	for step := range 26 {
		t.Points = append(t.Points, p)
		p.T += 10
		p.X += 1 + 0.05*rng.NormFloat64()
		p.Y += 0.05 * rng.NormFloat64()
		if step >= 10 {
			p.Y += way
		}
	}
	return t
}

func commuters(tracks ...track.Track) *track.Set {
	return &track.Set{Units: track.Frame{Dated: true}, Tracks: tracks}
}

func fitCommuters(covariate string) *motion.Model {
	rng, set := rand.New(rand.NewPCG(1, 2)), commuters()
	for id := 0; id < 240; id += 2 {
		set.Tracks = append(set.Tracks, commuter(rng, id, 6+4*rng.Float64(), 1, "north"), commuter(rng, id+1, 16+4*rng.Float64(), -1, "south"))
	}
	var file bytes.Buffer
	m := testkit.Must(motion.Fit(context.Background(), set, motion.Options{Fields: 3, Grid: 5, Members: 1, Covariates: []string{covariate}}))
	if err := m.Save(&file); err != nil {
		panic(err)
	}
	return testkit.Must(motion.Load(&file))
}

var bySign = sync.OnceValue(func() *motion.Model { return fitCommuters("sign") })

func TestEveryAnswerUsesTheCovariates(t *testing.T) {
	for name, m := range map[string]*motion.Model{"sign": bySign(), "hour": fitCommuters(motion.Hour)} {
		trip := func(hour, way float64, sign string) track.Track {
			return commuter(rand.New(rand.NewPCG(3, 4)), 300, hour, way, sign)
		}
		usual, contrary := trip(8, 1, "north"), trip(18, 1, "south")
		scores := testkit.Must(seq.Collect(m.Score(t.Context(), commuters(usual, contrary), motion.ScoreOptions{})))
		if !(scores[0].Steps[10].LogDensity > scores[1].Steps[10].LogDensity+2 && scores[1].Percentile > scores[0].Percentile+50) {
			t.Errorf("by %s, the same trip scores %v where it is usual and %v where it is not", name, scores[0].LogDensity, scores[1].LogDensity)
		}
		beforeFork := commuters(usual.Slice(0, 7), contrary.Slice(0, 7))
		forecasts := testkit.Must(seq.Collect(m.Forecast(t.Context(), beforeFork, motion.ForecastOptions{Steps: 12})))
		arrivals := testkit.Must(seq.Collect(m.Arrivals(t.Context(), beforeFork, motion.ArrivalOptions{})))
		for i, way := range []float64{1, -1} {
			testkit.Near(t, "the forecast by "+name, forecasts[i].Predictions[11].Y, 0.5+8*way, 2)
			testkit.Near(t, "the arrival by "+name, arrivals[i].Y, 0.5+15*way, 2)
		}
	}
}

func TestAMissingValueHasTheAverageEffect(t *testing.T) {
	score := func(sign string) float64 {
		trip := commuter(rand.New(rand.NewPCG(3, 4)), 300, 8, 1, sign)
		return testkit.Must(seq.Collect(bySign().Score(t.Context(), commuters(trip), motion.ScoreOptions{})))[0].LogDensity
	}
	if !(score("south") < score("") && score("") < score("north")) {
		t.Errorf("with no sign a trip scores %v, which is not between %v and %v", score(""), score("south"), score("north"))
	}
	testkit.Near(t, "the score with a new level", score("west"), score(""), 0)
}

func TestAMissingColumnIsNamed(t *testing.T) {
	trip := commuter(rand.New(rand.NewPCG(3, 4)), 300, 8, 1, "north")
	trip.Covariates = nil
	_, scoreErr := seq.Collect(bySign().Score(t.Context(), commuters(trip), motion.ScoreOptions{}))
	_, updateErr := bySign().Update(t.Context(), commuters(trip), motion.UpdateOptions{})
	_, fitErr := motion.Fit(t.Context(), commuters(trip), motion.Options{Covariates: []string{"sign"}})
	_, followErr := testkit.Must(bySign().Follow(motion.FollowOptions{})).Add("a", trip.Points[0])
	for _, err := range []error{scoreErr, updateErr, fitErr, followErr} {
		if !strings.Contains(fmt.Sprint(err), `"sign"`) {
			t.Errorf("the error is %v", err)
		}
	}
}

func TestAFollowerUsesReadingsAsABatchDoes(t *testing.T) {
	m, trip := bySign(), commuter(rand.New(rand.NewPCG(3, 4)), 300, 8, 1, "south")
	sign := &trip.Covariates[0]
	sign.Readings = append(sign.Readings, track.Reading{T: trip.Points[10].T, Number: math.NaN(), Level: "north"})
	scores := testkit.Must(seq.Collect(m.Score(t.Context(), commuters(trip), motion.ScoreOptions{})))[0].Steps
	follower := testkit.Must(m.Follow(motion.FollowOptions{Arrival: true, Forecast: motion.ForecastOptions{Steps: 5}}))
	for i, p := range trip.Points {
		s := testkit.Must(follower.Add("a", p, sign.At(p.T)))
		soFar := motion.AssumeUnits(commuters(trip.Slice(0, i+1)))
		testkit.Near(t, "the arrival", s.Arrival.Y, testkit.Must(seq.Collect(m.Arrivals(t.Context(), soFar, motion.ArrivalOptions{})))[0].Y, 1e-9)
		testkit.Near(t, "the forecast", s.Predictions[4].Y, testkit.Must(seq.Collect(m.Forecast(t.Context(), soFar, motion.ForecastOptions{Steps: 5})))[0].Predictions[4].Y, 1e-6)
		if i > 0 {
			testkit.Near(t, "the score", s.LogDensity, scores[i-1].LogDensity, 1e-9)
		}
	}
}

func TestTheMapAtAValueHasItsTraffic(t *testing.T) {
	northwards := func(sign string) (share float64) {
		fields := testkit.Must(bySign().DescribeFields())
		for k, layer := range testkit.Must(bySign().At(map[string]string{"sign": sign})).Map().Fields {
			if strings.Contains(fields[k].Name, "north") {
				share += layer.Share
			}
		}
		return share
	}
	testkit.Near(t, "the share that bears north with that sign", northwards("north"), 0.6, 0.1)
	testkit.Near(t, "the share that bears north with the other", northwards("south"), 0, 0.1)
	if _, err := bySign().At(map[string]string{"sign": "west"}); !strings.Contains(fmt.Sprint(err), "north") {
		t.Errorf("an unknown level gives %v", err)
	}
}

func TestAFieldsDwellEndsWithItsTrack(t *testing.T) {
	for _, f := range testkit.Must(bySign().DescribeFields()) {
		want := map[string]float64{"east at 0.1": 100, "north-east at 0.14": 150, "south-east at 0.14": 150}[f.Name]
		testkit.Near(t, "the dwell of "+f.Name, f.Dwell, want, 1)
	}
}
