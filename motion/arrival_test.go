package motion

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/modelfile"
	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

// harbour lies across the antimeridian.
var harbour = plane.Vec{X: 179.98, Y: 55}

var quickFit = Options{Fields: 2, Grid: 4, Members: 1, Iterations: 3}

// ferryModel is of three endless tracks, in degrees and at uneven times.
var ferryModel = sync.OnceValue(func() *Model {
	return testkit.Must(Fit(context.Background(), motiontest.OnGlobe(motiontest.Ferries(1, 3, 14, 1, 2), harbour), quickFit))
})

// crossings are ferries that left home for a position, and have come a share of the way. It also gives the
// time that each has left, and the position in degrees.
func crossings(to plane.Vec, count int) (set *track.Set, left []float64, end track.Point) {
	set = &track.Set{Units: track.Frame{Dated: true}}
	for i := range count {
		points := motiontest.NewFerry(uint64(99+i)).Wait(300).Sail(to, motiontest.FerryBow).Points
		seen := points[:len(points)-3-i%14]
		set.Tracks = append(set.Tracks, track.Track{Points: seen})
		left = append(left, 300+to.Norm()/motiontest.FerrySpeed-seen[len(seen)-1].T)
	}
	goal := motiontest.OnGlobe(&track.Set{Tracks: []track.Track{{Points: []track.Point{{X: to.X, Y: to.Y}}}}}, harbour)
	return motiontest.OnGlobe(set, harbour), left, goal.Tracks[0].Points[0]
}

func arrivalsOf(t *testing.T, m *Model, set *track.Set) []TrackArrival {
	t.Helper()
	return testkit.Must(seq.Collect(m.Arrivals(t.Context(), set, ArrivalOptions{})))
}

func TestFerriesArriveAtTheirPiersOnTime(t *testing.T) {
	m, destinations := ferryModel(), map[string]bool{}
	for _, pier := range motiontest.Piers[1:] {
		set, left, end := crossings(pier, 100)
		var held, miss, probability float64
		for i, a := range arrivalsOf(t, m, set) {
			testkit.Near(t, "the distance from the pier", m.scales.Offset(end, track.Point{X: a.X, Y: a.Y}).Norm(), 0, 150)
			destinations[a.Destination] = true
			probability += a.Probability / 100
			miss += math.Abs(a.Remaining-left[i]) / 100
			if a.RemainingLow <= left[i] && left[i] <= a.RemainingHigh {
				held += 0.01
			}
		}
		testkit.Near(t, "the mean error in seconds", miss, 0, 30)
		testkit.Near(t, "the share in the interval", held, 0.92, 0.081)
		testkit.Near(t, "the mean probability", probability, 1, 0.15)
	}
	if len(destinations) != 2 || destinations[""] {
		t.Errorf("the destinations are %v", destinations)
	}
}

func TestAFerryAtItsPierHasArrived(t *testing.T) {
	moored := &track.Set{Units: track.Frame{Dated: true}, Tracks: []track.Track{{Points: motiontest.NewFerry(1).Sail(motiontest.Piers[1], 0).Wait(250).Points}, {}}}
	found := arrivalsOf(t, ferryModel(), motiontest.OnGlobe(moored, harbour))
	if a := found[0]; a.Destination == "" || a.Probability != 1 || a.RemainingHigh != 0 || !math.IsNaN(found[1].Remaining) {
		t.Errorf("got %+v, and %+v for no points", a.Arrival, found[1].Arrival)
	}
}

func TestProbabilitiesAreThoseOfAFork(t *testing.T) {
	f := fork{northExit: 35}
	m := testkit.Must(Fit(t.Context(), f.tracks(200, 1), quickFit))
	for seen, want := range map[int]float64{10: 0.7, 25: 1} {
		set := f.tracks(50, 2)
		for i := range set.Tracks {
			set.Tracks[i].Points = set.Tracks[i].Points[:seen]
		}
		mean := 0.0
		for _, a := range arrivalsOf(t, m, set) {
			mean += a.Probability / 50
		}
		testkit.Near(t, "the mean probability", mean, want, 0.07)
	}
}

func TestFollowedAndSavedArrivalsAreTheSame(t *testing.T) {
	var file bytes.Buffer
	testkit.Check(t, ferryModel().Save(&file))
	loaded := testkit.Must(Load(&file))
	set, _, _ := crossings(motiontest.Piers[2], 1)
	want := arrivalsOf(t, ferryModel(), set)[0].Arrival
	options := ForecastOptions{Steps: 3}
	follower := testkit.Must(loaded.Follow(FollowOptions{Arrival: true, Forecast: options}))
	var last *Sighting
	for _, p := range set.Tracks[0].Points {
		last = testkit.Must(follower.Add("a", p))
	}
	var line struct{ Arrival map[string]json.RawMessage }
	testkit.Check(t, json.Unmarshal(last.AppendJSON(nil, "a", &track.Report{Frame: set.Units}), &line))
	if *last.Arrival != want || len(line.Arrival) != 7 || line.Arrival["lon"] == nil {
		t.Errorf("got %+v as %s, want %+v", *last.Arrival, line.Arrival, want)
	}
	forecasts := testkit.Must(seq.Collect(ferryModel().Forecast(t.Context(), set, options)))
	if loaded.contents.Pool == nil || !reflect.DeepEqual(last.Predictions, forecasts[0].Predictions) {
		t.Error("the loaded model's forecasts differ, or are not pooled")
	}
}

func TestAnUpdateLearnsANewPierAndKeepsTheOld(t *testing.T) {
	moved := motiontest.Piers[1].Add(plane.Vec{X: -1500, Y: 1500})
	later := &track.Set{Units: track.Frame{Dated: true}}
	for ship := range 3 {
		f := motiontest.NewFerry(uint64(ship)).Wait(300)
		for range 8 {
			f.Sail(moved, motiontest.FerryBow).Wait(700).Sail(motiontest.Piers[0], motiontest.FerryBow).Wait(300)
		}
		later.Tracks = append(later.Tracks, track.Track{ID: string(rune('a' + ship)), Points: f.Points})
	}
	m := testkit.Must(ferryModel().Update(t.Context(), motiontest.OnGlobe(later, harbour), UpdateOptions{Iterations: 2}))
	for _, pier := range []plane.Vec{moved, motiontest.Piers[2]} {
		set, _, end := crossings(pier, 5)
		for _, a := range arrivalsOf(t, m, set) {
			testkit.Near(t, "the distance from the pier", m.scales.Offset(end, track.Point{X: a.X, Y: a.Y}).Norm(), 0, 300)
		}
	}
	if m.contents.Pool.Analogues == ferryModel().contents.Pool.Analogues {
		t.Error("the analogues were not updated")
	}
}

func TestAModelWithNoArrivalsSaysWhy(t *testing.T) {
	cutShort := fork{northExit: 35}.tracks(20, 1)
	for i, each := range cutShort.Tracks {
		cutShort.Tracks[i].Points = slices.Clone(each.Points[:20])
		for j := range 20 {
			cutShort.Tracks[i].Points[j].T = float64(j)
		}
	}
	for want, m := range map[error]*Model{
		ErrNoJourneys: changed(ferryModel(), func(c *modelfile.Contents) { c.Journeys, c.Arrivals = nil, nil }),
		ErrNoArrivals: testkit.Must(Fit(t.Context(), cutShort, quickFit)),
	} {
		_, err := seq.Collect(m.Arrivals(t.Context(), &track.Set{Units: m.Frame()}, ArrivalOptions{}))
		_, followErr := m.Follow(FollowOptions{Arrival: true})
		if !errors.Is(err, want) || !errors.Is(followErr, want) {
			t.Errorf("the errors are %v and %v, want %v", err, followErr, want)
		}
	}
}
