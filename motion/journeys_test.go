package motion_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

var quickFerries = motion.Options{Fields: 3, Grid: 5, Members: 1, Iterations: 2, NoMemory: true}

var fittedFerries = sync.OnceValue(func() *motion.Model {
	return testkit.Must(motion.Fit(context.Background(), motiontest.Ferries(1, 30, 2, 1, 2), quickFerries))
})

// throughStrait is a ship that comes from the north-west (1) or the south-west (-1), passes a strait, and leaves to either side.
func throughStrait(seed uint64, from, to, wait float64) track.Track {
	f := motiontest.NewFerry(seed).Sail(plane.Vec{Y: 1000 * from}, 0)
	approach := len(f.Points)
	f.Sail(plane.Vec{X: 3000}, 0).Sail(plane.Vec{X: 4000}, 0).Wait(wait).Sail(plane.Vec{X: 5000}, 0).Sail(plane.Vec{X: 8000, Y: 1000 * to}, 0)
	return track.Track{ID: strconv.Itoa(int(seed)), Points: f.Points[approach:]}
}

func TestStopsAndTripsAreReasons(t *testing.T) {
	// Ships keep to their side, so one that changes sides takes no odd step.
	usual := &track.Set{Units: track.Frame{Dated: true}}
	for i := range uint64(60) {
		side := float64(i%2)*2 - 1
		usual.Tracks = append(usual.Tracks, throughStrait(i, side, side, 0))
	}
	aground, crossing := throughStrait(60, 1, 1, 7200), throughStrait(61, 1, -1, 0)
	day := &track.Set{Units: usual.Units, Tracks: append([]track.Track{aground, crossing}, usual.Tracks...)}
	for name, model := range map[string]*motion.Model{"held out": mustFit(t, usual, quickFerries), "their own": mustFit(t, day, quickFerries)} {
		oddest := testkit.Must(model.Oddest(t.Context(), day, 2, motion.ScoreOptions{}))
		reasons := map[string]motion.Reason{}
		for _, s := range oddest {
			reasons[s.Track.ID] = s.Reason
			if s.Reason == motion.Stopped {
				testkit.Near(t, "the worst stretch", s.Track.Points[s.Worst.Last].T-s.Track.Points[s.Worst.First].T, 7200, 80)
			}
		}
		if reasons[aground.ID] != motion.Stopped || reasons[crossing.ID] != motion.UnusualRoute {
			t.Errorf("%s: the oddest are %v", name, reasons)
		}
	}
}

func TestJourneysSurviveSavingAndUpdating(t *testing.T) {
	model, day := fittedFerries(), motiontest.Ferries(2, 3, 2, 1, 2)
	loaded := testkit.Must(motion.Load(bytes.NewReader(savedBytes(t, model))))
	trips := testkit.Must(seq.Collect(model.Trips(t.Context(), day, motion.JourneyOptions{Threads: 1})))
	if !reflect.DeepEqual(trips, testkit.Must(seq.Collect(loaded.Trips(t.Context(), day, motion.JourneyOptions{Threads: 2})))) {
		t.Error("saving or threads changed the trips")
	}
	routes := testkit.Must(loaded.Journeys()).Routes
	for _, trip := range trips[0].Trips {
		if r := routes[trip.Route]; r.Origin != trip.Origin || r.Destination != trip.Destination || !(trip.Probability > 0.99) {
			t.Errorf("%+v is not on %s", trip, r.Name)
		}
	}
	updated := testkit.Must(testkit.Must(model.Update(t.Context(), day, motion.UpdateOptions{Iterations: 1})).Journeys())
	if len(trips[0].Trips) != 4 || len(updated.Routes) != 4 || updated.Trips != 96+12 {
		t.Errorf("a ferry made %d trips, and the update has %d on %d routes", len(trips[0].Trips), updated.Trips, len(updated.Routes))
	}
}

func TestAModelWithNoJourneysSaysToRefit(t *testing.T) {
	model, tracks := motion.Plaza(), plazaTracks(t, 1, 0)
	_, ofRoutes := model.Journeys()
	_, ofTrips := seq.Collect(model.Trips(t.Context(), tracks, motion.JourneyOptions{}))
	_, ofStops := seq.Collect(model.Stops(t.Context(), tracks, motion.JourneyOptions{}))
	for _, err := range []error{ofRoutes, ofTrips, ofStops} {
		if !errors.Is(err, motion.ErrNoJourneys) {
			t.Error(err)
		}
	}
}

func TestDamagedJourneysAreRefused(t *testing.T) {
	before, journeys, _ := strings.Cut(string(savedBytes(t, fittedFerries())), `"journeys":`)
	for pattern, damage := range map[string]string{
		`"radius":[^,]*`:      `"radius":0`,
		`"destination":\d+`:   `"destination":3`,
		`"factor":\[\[[^,]*`:  `"factor":[[0`,
		`"items":"....`:       `"items":"`,
		`"quantiles":\[[^,]*`: `"quantiles":[1e9`,
		`"weight":1`:          `"weight":0`,
	} {
		file := before + `"journeys":` + regexp.MustCompile(pattern).ReplaceAllLiteralString(journeys, damage)
		if _, err := motion.Load(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), "out of range") {
			t.Errorf("%s: %v", damage, err)
		}
	}
}

func TestGeoJSONHasUnbrokenShapes(t *testing.T) {
	set := motiontest.OnGlobe(motiontest.Ferries(1, 10, 2, 1), plane.Vec{X: 179.95, Y: -40})
	journeys := testkit.Must(mustFit(t, set, quickFerries).Journeys())
	var text bytes.Buffer
	testkit.Check(t, journeys.WriteGeoJSON(&text))
	var file struct {
		Features []struct {
			Properties struct{ Kind string }
			Geometry   struct{ Coordinates json.RawMessage }
		}
	}
	testkit.Check(t, json.Unmarshal(text.Bytes(), &file))
	var kinds []string
	for _, f := range file.Features {
		kinds = append(kinds, f.Properties.Kind)
		if f.Properties.Kind == "route" {
			continue
		}
		var rings [1][][2]float64
		testkit.Check(t, json.Unmarshal(f.Geometry.Coordinates, &rings))
		ring, area := rings[0], 0.0
		for i, p := range ring[1:] {
			area += (ring[i][0] - p[0]) * (ring[i][1] + p[1] + 80) / 2
			testkit.Near(t, "a side", math.Abs(p[0]-ring[i][0]), 0, 0.01)
		}
		if ring[0] != ring[len(ring)-1] || !(area > 0) {
			t.Errorf("a %s is open or clockwise", f.Properties.Kind)
		}
	}
	if !slices.Equal(kinds, []string{"corridor", "corridor", "route", "route", "place", "place"}) {
		t.Errorf("the features are %q", kinds)
	}
}
