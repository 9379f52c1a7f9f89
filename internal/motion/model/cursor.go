package model

import (
	"iter"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/track"
)

// A Move says what a point added to its track.
type Move struct {
	// Stepped is false for a track's first point, and for the first after a gap.
	Stepped bool
	// First is whether no earlier step bears on this one.
	First bool
	// Fault is whether the step is too fast to be real. The track stays where it was.
	Fault bool
}

// A Cursor follows a track a point at a time, from its past alone. The zero value awaits the first.
type Cursor struct {
	History
	// Covariates are the track's. They need only hold at the points that are yet to come.
	Covariates []track.Covariate
	started    bool
	// suspect is the last point, if that was a fault. The next shows whether the track really jumped.
	suspect    History
	hasSuspect bool
}

// LastTime is the time of the latest point, fault or not.
func (c *Cursor) LastTime() float64 {
	if c.hasSuspect {
		return c.suspect.Time
	}
	return c.Time
}

// Advance takes c to p, and fills step if there is one.
func (s *Scales) Advance(c *Cursor, spec *Spec, p track.Point, step *Step) Move {
	place := s.Chart.In(PlaceOf(p))
	var values exogenous.Values
	if spec.Design != nil {
		values = spec.Design.Read(c.Covariates, p.T)
	}
	if !c.started || p.T-c.LastTime() > s.MaxGap {
		*c = Cursor{History: History{Place: place, Time: p.T, Values: values}, Covariates: c.Covariates, started: true}
		return Move{}
	}
	vector, turn := s.Chart.Displacement(c.Place, place)
	if c.hasSuspect {
		near, nearTurn := s.Chart.Displacement(c.suspect.Place, place)
		if near.Norm() < vector.Norm() && !s.isFault(near, p.T-c.suspect.Time) {
			c.History = c.suspect
			vector, turn = near, nearTurn
		}
	}
	s.Prepare(step, spec, &c.History, s.Intervals(p.T-c.Time))
	step.Velocity = vector.Scale(1 / (s.Unit * step.Intervals))
	move := Move{Stepped: true, First: c.Steps == 0, Fault: s.isFault(vector, p.T-c.Time)}
	c.hasSuspect = move.Fault
	switch {
	case move.Fault:
		const finite = 1e30 // so that the square of any velocity is a number
		step.Velocity = plane.Vec{X: min(max(step.Velocity.X, -finite), finite), Y: min(max(step.Velocity.Y, -finite), finite)}
		c.suspect = History{Place: place, Time: p.T, Values: values}
	case move.First && step.Intervals < 1 && (step.Floor > 1 || step.Velocity.Norm() > s.MaxSpeed):
		// So short a step is all error of position, and there is no earlier velocity to outweigh it.
		c.History = History{Place: place, Time: p.T, Values: values}
	default:
		c.take(step, place, p.T, turn)
		c.Values = values
	}
	return move
}

// isFault allows a short step the distance of a whole interval, for its error of position.
func (s *Scales) isFault(vector plane.Vec, elapsed float64) bool {
	reach := s.MaxSpeed * s.Unit * max(elapsed/s.Interval, 1)
	return vector.Dot(vector) > reach*reach
}

// A ValidStep is a step that is no fault.
type ValidStep struct {
	Step
	First bool
	// Point is the index of the step's end, and To its place on the chart.
	Point int
	To    plane.Vec
}

// ValidSteps yields those of a track, on no grid. It needs only the chart and the scales of time and
// speed. A step lasts until the next.
func (s *Scales) ValidSteps(points []track.Point) iter.Seq[*ValidStep] {
	return func(yield func(*ValidStep) bool) {
		var step ValidStep
		var c Cursor
		anywhere := Spec{Grid: grid.Grid{Spacing: plane.Vec{X: 1, Y: 1}, Columns: 2, Rows: 2}}
		for i, p := range points {
			move := s.Advance(&c, &anywhere, p, &step.Step)
			step.First = move.First
			step.Point, step.To = i, c.Place
			if move.Stepped && !move.Fault && !yield(&step) {
				return
			}
		}
	}
}
