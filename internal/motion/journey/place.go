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
	// Terminal is whether many stops there are long or are followed by a turn back, or most outlast a traffic
	// light. Any stop there ends a trip.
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

// Ring is its closed outline, anticlockwise.
func (p *Place) Ring() []plane.Vec {
	const sides = 32
	ring := make([]plane.Vec, sides+1)
	for i := range ring {
		ring[i] = p.Centre.Add(p.Covariance.Colour(plane.Direction(float64(i%sides) / sides).Scale(PlaceReach)))
	}
	return ring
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
func (t Thresholds) bandwidth() float64 { return max(min(t.Size/50, 10*t.Radius), t.Radius) }

// findPlaces makes one of each busy mode of the typical events.
func (c *Cutter) findPlaces() (places []Place) {
	const fewest, leastShare = 4, 0.003
	const widest = 4.5 // bandwidths in a standard deviation
	typical := slices.DeleteFunc(slices.Clone(c.Events.Items), func(e Event) bool { return !e.Typical })
	for groups := c.modes(typical); len(groups) > 0; groups = groups[1:] {
		events := groups[0]
		if float64(len(events)) < max(fewest, leastShare*float64(len(c.Events.Items))) {
			continue
		}
		p := c.placeOf(events)
		// A whole side of the scene, or a corner of it, is too much for one name and one ellipse.
		if variance, _ := p.Covariance.Eigenvalues(); math.Sqrt(variance) > widest*c.bandwidth() {
			groups = append(groups, c.halves(&p, events)...)
		} else {
			places = append(places, p)
		}
	}
	slices.SortStableFunc(places, func(a, b Place) int { return cmp.Compare(b.events(), a.events()) })
	places = places[:min(len(places), MaxPlaces)]
	taken := map[string]int{}
	for i := range places {
		places[i].Name = numbered(taken, c.region(places[i].Centre), "%s %d")
	}
	return places
}

// halves parts the events of a place across its major axis.
func (a *Atlas) halves(p *Place, events []Event) [][]Event {
	axis, halves := plane.Direction(p.Covariance.Angle()/(2*math.Pi)), make([][]Event, 2)
	for _, e := range events {
		side := 0
		if a.centreOf(e.Cell).Sub(p.Centre).Dot(axis) > 0 {
			side = 1
		}
		halves[side] = append(halves[side], e)
	}
	return halves
}

func (c *Cutter) placeOf(events []Event) (p Place) {
	// At a hub many go on by another spoke. At a light, hardly any turn back.
	const fewestFinal, leastFinalShare = 3, 0.3
	const longestLight = 180 // seconds
	share := 1 / float64(len(events))
	var durations []float64
	final := 0
	for _, e := range events {
		p.Centre = p.Centre.Add(c.centreOf(e.Cell).Scale(share))
		switch e.Kind {
		case Start:
			p.Starts += c.Events.Weight
		case End:
			p.Ends += c.Events.Weight
		default:
			p.Stops += c.Events.Weight
			durations = append(durations, float64(e.Dwells)*c.Dwell)
			if e.Kind == Turn || c.isLong(e) {
				final++
			}
		}
	}
	p.Covariance = plane.Diagonal(c.Radius * c.Radius / 2)
	for _, e := range events {
		p.Covariance = p.Covariance.Add(c.centreOf(e.Cell).Sub(p.Centre).Outer().Scale(share))
	}
	p.Stay = stats.LowerQuantile(durations, 0.5)
	p.Terminal = float64(final) >= max(fewestFinal, leastFinalShare*float64(len(durations)))
	if c.scales.Frame.Dated && len(durations) >= fewestFinal && p.Stay > longestLight {
		p.Terminal = true
	}
	return p
}

// extent is the width and the height of the model's.
func (c *Cutter) extent() plane.Vec {
	unit, span := c.chart.Unit(c.centre), c.scales.High.Sub(c.scales.Low)
	return plane.Vec{X: span.X * unit.X, Y: span.Y * unit.Y}
}

// region names a ninth of the extent. North is towards the greater y.
func (c *Cutter) region(at plane.Vec) string {
	names := [3][3]string{{"south-west", "south", "south-east"}, {"west", "centre", "east"}, {"north-west", "north", "north-east"}}
	span := c.extent()
	// A narrow scene has ends, and no sides to speak of.
	third := func(x, side float64) int {
		return int(min(max(math.Round(3*x/max(side, span.Norm()/2)), -1), 1)) + 1
	}
	return names[third(at.Y, span.Y)][third(at.X, span.X)]
}

// numbered gives a name as it is the first time, and then with 2, 3 and so on.
func numbered(taken map[string]int, name, format string) string {
	taken[name]++
	if taken[name] == 1 {
		return name
	}
	return fmt.Sprintf(format, name, taken[name])
}
