package journey

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/motion/scaling"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

var piers = motiontest.Piers

func learn(t *testing.T, set *track.Set) *Matcher {
	sample := testkit.Must(sampling.Draw(t.Context(), set, 0))
	scales := testkit.Must(scaling.Estimate(sample, 0))
	a := Learn(scales, sample)
	if !a.IsValid() {
		t.Fatal("the atlas is not valid")
	}
	return NewMatcher(NewCutter(scales, a))
}

func routeNames(a *Atlas) (names []string) {
	for _, r := range a.Routes {
		names = append(names, r.Name)
	}
	slices.Sort(names)
	return names
}

var ferryRoutes = []string{"north to south-west", "south-east to south-west", "south-west to north", "south-west to south-east"}

func TestFerriesGiveTheirPiersAndRoutes(t *testing.T) {
	withStray := motiontest.Ferries(5, 30, 2, 1, 2)
	stray := motiontest.NewFerry(0).Sail(piers[1], 0).Points
	for i := range stray {
		stray[i].X += 1e12
	}
	withStray.Tracks = append(withStray.Tracks, track.Track{ID: "stray", Points: stray})
	for name, c := range map[string]struct {
		set   *track.Set
		trips float64
	}{
		"flat":               {motiontest.Ferries(1, 5, 12, 1, 2), 30},
		"with a stray":       {withStray, 30},
		"one ship":           {motiontest.Ferries(2, 1, 60, 1, 2), 30},
		"across 180 degrees": {motiontest.OnGlobe(motiontest.Ferries(3, 5, 12, 1, 2), plane.Vec{X: 179.95, Y: 65}), 30},
		"from a sample":      {motiontest.Ferries(4, 2, 1500, 1, 2), 1500},
	} {
		m := learn(t, c.set)
		if len(m.Places) != len(piers) || !slices.Equal(routeNames(m.Atlas), ferryRoutes) {
			t.Fatalf("%s: %d places, and the routes %q", name, len(m.Places), routeNames(m.Atlas))
		}
		for _, r := range m.Routes {
			from, to := m.Places[r.Origin].Centre, m.Places[r.Destination].Centre
			chord, middle := to.Sub(from).Norm(), r.Corridor.Centre[CorridorPoints/2]
			offset, _ := offsetFrom([]plane.Vec{from, to}, middle)
			testkit.Near(t, name+": trips", r.Trips/c.trips, 1, 0.1)
			testkit.Near(t, name+": length", r.Length/chord, 1, 0.03)
			testkit.Near(t, name+": speed", r.Length/r.Duration/motiontest.FerrySpeed, 1, 0.05)
			testkit.Near(t, name+": bow", offset.Norm(), motiontest.FerryBow, 60)
			testkit.Near(t, name+": width", r.Corridor.Deviations[CorridorPoints/2], 100, 35)
		}
	}
}

func TestWhichStopsEndATrip(t *testing.T) {
	m := learn(t, motiontest.Ferries(1, 5, 12, 1, 2))
	halfWay := plane.Vec{X: 3000}
	via := func(wait float64) []track.Point {
		return motiontest.NewFerry(1).Wait(300).Sail(halfWay, 0).Wait(wait).Sail(piers[1], 0).Wait(300).Points
	}
	spiked := via(900)
	spiked[len(spiked)/2].Y += 1e5
	silent := slices.DeleteFunc(via(3000), func(p track.Point) bool { return p.T > 750 && p.T < 3600 })
	for name, c := range map[string]struct {
		points []track.Point
		wait   float64
		trips  int
	}{
		"a wait": {via(200), 200, 1}, "a long stop": {via(900), 900, 2},
		"a spike in it": {spiked, 900, 2}, "a silence in it": {silent, 3000, 2},
	} {
		stops, trips := m.Cut(c.points)
		if len(stops) != 3 || len(trips) != c.trips || trips[0].First != stops[0].Last || trips[c.trips-1].Last != stops[2].First {
			t.Fatalf("%s: stops %v and trips %v", name, stops, trips)
		}
		testkit.Near(t, name, stops[1].Duration, c.wait, 60)
		testkit.Near(t, name, m.Position(stops[1].Centre).Sub(halfWay).Norm(), 0, 25)
		// A point at a time, the last trip is known to have begun where Cut says.
		var s State
		last := trips[c.trips-1]
		for _, p := range c.points[:last.Last] {
			m.Advance(&s, p)
		}
		if s.Origin.Index != last.First || s.Resting {
			t.Errorf("%s: the state is %+v in the trip %v", name, s, last)
		}
	}
}

func TestWanderersHaveNoRoutes(t *testing.T) {
	if m := learn(t, sampling.AsTracks(motiontest.Wander(1, 400, 40, true))); len(m.Routes) > 0 {
		t.Errorf("the routes are %q", routeNames(m.Atlas))
	}
}

func TestAnUpdateKeepsOldRoutesUntilTheyAreForgotten(t *testing.T) {
	m := learn(t, motiontest.Ferries(1, 5, 12, 1, 2))
	later := testkit.Must(sampling.Draw(t.Context(), motiontest.Ferries(2, 5, 6, 1), 0))
	updated := m.Update(m.scales, later, 0.8)
	if !slices.Equal(routeNames(updated), ferryRoutes) || !updated.IsValid() {
		t.Fatalf("the routes are %q", routeNames(updated))
	}
	testkit.Near(t, "trips", updated.Trips.Total(), 0.8*120+60, 1)
	testkit.Near(t, "the busiest", updated.Routes[0].Trips, 0.8*30+30, 5)
	if rarest := updated.Routes[3]; !slices.ContainsFunc(m.Routes, func(r Route) bool { return r.Corridor == rarest.Corridor }) {
		t.Error("a route that had no new trip was drawn again")
	}
	if forgetful := m.Update(m.scales, later, 0); len(forgetful.Routes) != 2 || len(forgetful.Places) != 2 {
		t.Errorf("with all forgotten, the routes are %q", routeNames(forgetful))
	}
}

func TestRanksAreEvenForNewTripsAndForTheAtlassOwn(t *testing.T) {
	fitted := motiontest.Ferries(1, 5, 30, 1, 2)
	m := learn(t, fitted)
	for name, set := range map[string]*track.Set{"own": fitted, "new": motiontest.Ferries(2, 5, 30, 1, 2)} {
		var over, total [2]float64
		count := func(kind int, rank float64) {
			total[kind]++
			if rank > math.Log(95.0/5) {
				over[kind]++
			}
		}
		for _, ship := range set.Tracks {
			stops, trips := m.Cut(ship.Points)
			for _, rank := range m.StopRanks(stops) {
				count(0, rank)
			}
			for _, trip := range trips {
				count(1, m.TripRank(new(m.Summarise(ship.Points, trip))))
			}
		}
		// These stops are so alike that few can be odd.
		testkit.Near(t, name+" stops over 95", over[0]/total[0], 0.03, 0.03)
		testkit.Near(t, name+" trips over 95", over[1]/total[1], 0.05, 0.035)
	}
}

func TestATripCutAtMidnightIsNotOdd(t *testing.T) {
	m := learn(t, motiontest.Ferries(1, 5, 12, 1, 2))
	points := motiontest.NewFerry(1).Wait(300).Sail(piers[1], motiontest.FerryBow).Points
	points = points[:len(points)-12]
	_, trips := m.Cut(points)
	summary := m.Summarise(points, trips[0])
	if route, _ := m.RouteOf(&summary.Outline); route != None || !(m.TripRank(&summary) < 2) {
		t.Errorf("it has route %d, and the rank %v", route, m.TripRank(&summary))
	}
}

func TestAWildPointIsAFault(t *testing.T) {
	c := NewCutter(&model.Scales{Interval: 1, MaxGap: 10, Unit: 1, MaxSpeed: 10}, &Atlas{Thresholds: Thresholds{100, 1, 1, 10, 100}})
	var s State
	var moves []Move
	for i, x := range []float64{0, 0.5, 3, 1e300, 5, 500, 502} {
		moves = append(moves, c.Advance(&s, track.Point{T: float64(i), X: x}))
	}
	if want := []Move{Began, Stayed, Left, Fault, Left, Fault, Left}; !slices.Equal(moves, want) {
		t.Errorf("the moves are %v, and not %v", moves, want)
	}
}

func TestTheHalvesOfSampledTracksAreNoTrips(t *testing.T) {
	set := new(track.Set)
	for id := range 400 {
		points := make([]track.Point, 700)
		for i := range points {
			points[i] = track.Point{T: float64(i), X: float64(i), Y: float64(id % 5)}
		}
		set.Tracks = append(set.Tracks, track.Track{ID: strconv.Itoa(id), Points: points})
	}
	m := learn(t, set)
	if middle := m.PlaceAt(plane.Vec{}); middle != None || slices.ContainsFunc(m.Routes, func(r Route) bool { return r.Length < 690 }) {
		t.Errorf("the place in the middle is %d, and the routes are %q", middle, routeNames(m.Atlas))
	}
}
