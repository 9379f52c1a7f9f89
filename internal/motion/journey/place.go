package journey

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
)

// A Place is where many tracks stop, begin or end.
type Place struct {
	// Name is its part of the scene, such as "north-west" or "centre 2".
	Name       string
	Centre     plane.Vec
	Covariance plane.Sym
	// Starts, Ends and Stops count its events, and Stay is the median duration of its stops, or zero.
	Starts, Ends, Stops, Stay float64
	// Terminal is whether most stops there are long or are followed by a turn back. Any stop there ends a trip.
	Terminal bool
}

// PlaceReach is the Mahalanobis distance at which a place ends.
const PlaceReach = 3

func (p *Place) squaredDistance(at plane.Vec) float64 {
	return p.Covariance.Inverse().Dot(at.Sub(p.Centre).Outer())
}

func (p *Place) holds(at plane.Vec) bool {
	const reach = PlaceReach * PlaceReach
	return squaredDistance(at, p.Centre) <= reach*p.Covariance.Trace() && p.squaredDistance(at) <= reach
}

func (p *Place) events() float64 { return p.Starts + p.Ends + p.Stops }

// PlaceAt is the index of the place that holds a flat position, or None. Of several it is the nearest, by
// Mahalanobis distance.
func (a *Atlas) PlaceAt(at plane.Vec) int {
	nearest, least := None, math.Inf(1)
	for i := range a.Places {
		if p := &a.Places[i]; p.holds(at) && p.squaredDistance(at) < least {
			nearest, least = i, p.squaredDistance(at)
		}
	}
	return nearest
}

// PlaceName is empty for None.
func (a *Atlas) PlaceName(place int) string {
	if place == None {
		return ""
	}
	return a.Places[place].Name
}

// bandwidth is that of the kernel which smooths events.
func (t Thresholds) bandwidth() float64 { return max(min(t.Size/50, 3*t.Radius), t.Radius) }

// findPlaces keeps those modes of the atlas's events that were places before, or at which a good share of
// the new stretches that come by have an event. Tracks that break off at random do so most where they are
// most, and that is no place.
func (c *Cutter) findPlaces(old *Atlas, added []Event, stretches []Stretch) (places []Place) {
	const fewest, leastOfEvents, leastOfPasses = 4, 0.003, 0.4
	positions := make([]plane.Vec, len(c.Events.Items))
	for i, e := range c.Events.Items {
		positions[i] = c.centreOf(e.Cell)
	}
	for _, members := range modes(positions, c.bandwidth()) {
		if float64(len(members)) >= max(fewest, leastOfEvents*float64(len(positions))) {
			places = append(places, c.placeOf(members))
		}
	}
	slices.SortStableFunc(places, func(a, b Place) int { return cmp.Compare(b.events(), a.events()) })
	places = places[:min(len(places), MaxPlaces)]
	paths := make([][]plane.Vec, len(stretches))
	for i, s := range stretches {
		paths[i] = make([]plane.Vec, len(s.Points))
		for j, p := range s.Points {
			paths[i][j] = c.Flat(p)
		}
	}
	places = slices.DeleteFunc(places, func(p Place) bool {
		events := 0
		for _, e := range added {
			if p.holds(c.centreOf(e.Cell)) {
				events++
			}
		}
		return old.PlaceAt(p.Centre) == None && float64(events) < leastOfPasses*float64(p.passes(paths))
	})
	taken := map[string]int{}
	for i := range places {
		places[i].Name = numbered(taken, c.region(places[i].Centre))
	}
	return places
}

// passes counts how often paths come into a place.
func (p *Place) passes(paths [][]plane.Vec) (count int) {
	for _, path := range paths {
		wasInside := false
		for _, at := range path {
			inside := p.holds(at)
			if inside && !wasInside {
				count++
			}
			wasInside = inside
		}
	}
	return count
}

// placeOf sums up the events that have those indices.
func (a *Atlas) placeOf(members []int) (p Place) {
	const fewestFinal = 3
	share := 1 / float64(len(members))
	var durations []float64
	final := 0
	for _, i := range members {
		e := a.Events.Items[i]
		p.Centre = p.Centre.Add(a.centreOf(e.Cell).Scale(share))
		switch duration := float64(e.Dwells) * a.Dwell; e.Kind {
		case Start:
			p.Starts += a.Events.Weight
		case End:
			p.Ends += a.Events.Weight
		default:
			p.Stops += a.Events.Weight
			durations = append(durations, duration)
			if e.Kind == Turn || duration >= a.LongStop {
				final++
			}
		}
	}
	p.Covariance = plane.Diagonal(a.Radius * a.Radius / 2)
	for _, i := range members {
		p.Covariance = p.Covariance.Add(a.centreOf(a.Events.Items[i].Cell).Sub(p.Centre).Outer().Scale(share))
	}
	p.Stay = stats.LowerQuantile(durations, 0.5)
	p.Terminal = final >= fewestFinal && 2*final >= len(durations)
	return p
}

// region names a ninth of the extent. North is towards the greater y.
func (c *Cutter) region(at plane.Vec) string {
	names := [3][3]string{{"south-west", "south", "south-east"}, {"west", "centre", "east"}, {"north-west", "north", "north-east"}}
	unit := c.chart.Unit(c.centre)
	span := c.scales.High.Sub(c.scales.Low)
	span = plane.Vec{X: span.X * unit.X, Y: span.Y * unit.Y}
	// A narrow scene has ends, and no sides to speak of.
	third := func(x, side float64) int {
		return int(min(max(math.Round(3*x/max(side, span.Norm()/2)), -1), 1)) + 1
	}
	return names[third(at.Y, span.Y)][third(at.X, span.X)]
}

// numbered gives a name as it is the first time, and then with 2, 3 and so on.
func numbered(taken map[string]int, name string) string {
	taken[name]++
	if taken[name] == 1 {
		return name
	}
	return fmt.Sprint(name, " ", taken[name])
}
