package journey

import (
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/track"
)

// A Cutter is an atlas that is ready for tracks. It is safe to share.
type Cutter struct {
	*Atlas
	Projection
	scales *model.Scales
}

// NewCutter is nil for a model that has no atlas.
func NewCutter(scales *model.Scales, a *Atlas) *Cutter {
	if a == nil {
		return nil
	}
	return &Cutter{a, NewProjection(scales), scales}
}

// A Fix is a point of a track, with its index there and its flat position.
type Fix struct {
	Index int
	T     float64
	At    plane.Vec
}

// A State follows a track a point at a time, from its past alone. The zero value awaits the first.
type State struct {
	// Origin is where the present trip began: the track's first point, the first after a gap, or the last of a
	// stop that ended a trip. Latest is the latest point that was no fault.
	Origin, Latest Fix
	// Resting is whether the track is in a stop that ended a trip. Origin is then Latest.
	Resting bool

	// previous is the latest point, fault or not, and seen counts them all.
	previous Fix
	seen     int
	stay     stay
}

// A stay is the latest points, for as long as they have kept near their mean.
type stay struct {
	first  Fix
	centre plane.Vec
	points int
	// isStop is whether it has lasted for the dwell, and atTerminal whether it was then at one.
	isStop, atTerminal bool
}

// A Move says what a point did to its track.
type Move int

// The moves.
const (
	// Stayed is for a point that adds to the stay, and Left for one that begins another.
	Stayed Move = iota
	Left
	// Began is for a track's first point, and the first after a gap in which it moved.
	Began
	// Fault is for a point too far off to be real, which is passed over.
	Fault
)

// Advance takes s to a track's next point.
func (c *Cutter) Advance(s *State, p track.Point) Move {
	fix := Fix{s.seen, p.T, c.Flat(p)}
	move := c.moveTo(s, fix)
	s.previous = fix
	s.seen++
	switch move {
	case Fault:
		return move
	case Stayed:
		c.extend(&s.stay, fix)
	case Left, Began:
		s.stay = stay{first: fix, centre: fix.At, points: 1}
	}
	s.Latest = fix
	s.Resting = s.stay.atTerminal || fix.T-s.stay.first.T >= c.LongStop
	if s.Resting || move == Began {
		s.Origin = fix
	}
	return move
}

func (c *Cutter) moveTo(s *State, fix Fix) Move {
	// A stop is harder to leave than to begin, or a ship that swings at anchor would make many.
	radius := c.Radius
	if s.stay.isStop {
		radius *= 2
	}
	switch {
	case s.seen == 0:
		return Began
	case squaredDistance(fix.At, s.stay.centre) <= radius*radius:
		return Stayed
	case fix.T-s.previous.T > c.scales.MaxGap:
		return Began
	case c.isTooFast(s.Latest, fix) && c.isTooFast(s.previous, fix): // a second point confirms a jump
		return Fault
	}
	return Left
}

func (c *Cutter) isTooFast(from, to Fix) bool {
	reach := c.scales.MaxSpeed * c.scales.Speed() * max(to.T-from.T, c.scales.Interval)
	return !(squaredDistance(from.At, to.At) <= reach*reach)
}

func (c *Cutter) extend(s *stay, fix Fix) {
	s.points++
	s.centre = s.centre.Toward(fix.At, 1/float64(s.points))
	if !s.isStop && fix.T-s.first.T >= c.Dwell {
		place := c.PlaceAt(s.centre)
		s.isStop = true
		s.atTerminal = place != None && c.Places[place].Terminal
	}
}

// A Stop is the points of a track from the index First to the index Last.
type Stop struct {
	First, Last int
	Centre      plane.Vec
	Duration    float64
}

// A Trip is likewise. It shares its ends with the stops that bound it, and may hold shorter ones.
type Trip struct {
	First, Last int
	// OpenStart and OpenEnd are whether no stop bounds it there, but a gap or an end of the track.
	OpenStart, OpenEnd bool
}

// Cut lists a track's stops and trips in order. A move of a few radii is no trip.
func (c *Cutter) Cut(points []track.Point) (stops []Stop, trips []Trip) {
	const shortestTrip = 5 // radii from its origin
	var s State
	var open, wentFar bool
	// finish ends the stay of a state, and its trip too if the track rested or breaks off.
	finish := func(s *State, origin int, breaks bool) {
		if s.stay.isStop {
			stops = append(stops, Stop{s.stay.first.Index, s.Latest.Index, s.stay.centre, s.Latest.T - s.stay.first.T})
		}
		switch {
		case wentFar && s.Resting && s.stay.first.Index > origin:
			trips = append(trips, Trip{origin, s.stay.first.Index, open, false})
		case wentFar && !s.Resting && breaks:
			trips = append(trips, Trip{origin, s.Latest.Index, open, true})
		}
	}
	origin := 0
	for i, p := range points {
		before := s
		move := c.Advance(&s, p)
		if move != Left && move != Began {
			continue
		}
		if i > 0 {
			finish(&before, origin, move == Began)
		}
		if before.Resting || move == Began {
			origin = s.Origin.Index
			open, wentFar = move == Began, false
		}
		wentFar = wentFar || s.Latest.At.Sub(s.Origin.At).Norm() > shortestTrip*c.Radius
	}
	finish(&s, origin, true)
	return stops, trips
}
