package motion

import (
	"errors"
	"math"
	"strconv"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/track"
)

// ErrNoJourneys occurs when a model knows nothing of stops, places and routes.
var ErrNoJourneys = errors.New("the model has no places or routes, since an earlier covary fitted it or it is made up: refit it")

// A Position is x and y, or longitude and latitude.
type Position struct{ X, Y float64 }

// A Place is where many tracks stop, begin or end: a berth, an anchorage, a door or a gate.
type Place struct {
	// Name is its part of the scene, such as "north-west" or "centre 2". North is towards the greater y.
	Name string
	Position
	// Boundary is the ellipse that holds it, as a closed ring. Major and Minor are that ellipse's semi-axes.
	Boundary     []Position
	Major, Minor float64
	// Starts and Ends count the moving tracks that appeared and vanished there.
	Starts, Ends, Stops int
	// Stay is the median duration of its stops, or NaN.
	Stay float64
	// Terminal is whether even a short stop there ends a trip.
	Terminal bool
}

// A Route is a way that many trips take, in one direction.
type Route struct {
	// Origin and Destination name places, or are empty.
	Name, Origin, Destination string
	// Trips counts those that took it, and Share is of all the trips, on a route or not.
	Trips int
	Share float64
	// Length and Duration are medians, and Speed is their ratio.
	Length, Duration, Speed float64
	// Centre is its centre line, and Corridor a closed ring at two standard deviations on either side.
	Centre, Corridor []Position
}

// Journeys are the places and the routes of a scene, the busiest first. Some scenes have none of either.
// Counts are estimates, where the model saw a sample of the tracks or has been updated.
type Journeys struct {
	Frame  track.Frame
	Places []Place
	Routes []Route
	// Trips counts them all.
	Trips int
	// A stop is a stay within StopRadius for StopDuration or more. One of LongStop ends a trip anywhere.
	StopRadius, StopDuration, LongStop float64
}

// Journeys describes the places and the routes. Its only error is ErrNoJourneys.
func (m *Model) Journeys() (Journeys, error) {
	c := m.journeys
	if c == nil {
		return Journeys{}, ErrNoJourneys
	}
	j := Journeys{Frame: m.Frame(), Trips: wholeCount(c.Trips.Total()), StopRadius: c.Radius, StopDuration: c.Dwell, LongStop: c.LongStop}
	for i := range c.Places {
		j.Places = append(j.Places, m.place(&c.Places[i]))
	}
	for i := range c.Routes {
		r := &c.Routes[i]
		j.Routes = append(j.Routes, Route{
			Name: r.Name, Origin: c.PlaceName(r.Origin), Destination: c.PlaceName(r.Destination),
			Trips: wholeCount(r.Trips), Share: r.Trips / c.Trips.Total(),
			Length: sixDigits(r.Length), Duration: sixDigits(r.Duration), Speed: r.Length / r.Duration,
			Centre: m.positions(r.Corridor.Centre[:]), Corridor: m.positions(r.Corridor.Ring()),
		})
	}
	return j, nil
}

func (m *Model) place(p *journey.Place) Place {
	large, small := p.Covariance.Eigenvalues()
	place := Place{
		Name: p.Name, Position: Position(m.journeys.Position(p.Centre)), Boundary: m.positions(p.Ring()),
		Major: journey.PlaceReach * math.Sqrt(large), Minor: journey.PlaceReach * math.Sqrt(small),
		Starts: wholeCount(p.Starts), Ends: wholeCount(p.Ends), Stops: wholeCount(p.Stops), Stay: sixDigits(p.Stay), Terminal: p.Terminal,
	}
	if p.Stops == 0 {
		place.Stay = math.NaN()
	}
	return place
}

func (m *Model) positions(flat []plane.Vec) []Position {
	positions := make([]Position, len(flat))
	for i, at := range flat {
		positions[i] = Position(m.journeys.Position(at))
	}
	return positions
}

func wholeCount(estimate float64) int { return int(math.Round(min(estimate, 1<<53))) }

// sixDigits hides the rounding of a number that was kept in single precision.
func sixDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 5, 64), 64) // it is a number's own text
	return rounded
}
