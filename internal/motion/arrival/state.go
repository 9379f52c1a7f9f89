package arrival

import (
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/track"
)

// A State is all that a track's past says about the end of its trip. The zero value awaits the first point.
type State struct {
	journey.State
	// recent has the last moments of the trip, a little of it, and much of it.
	recent [3]travel
	// setting is that of the last point.
	setting exogenous.Setting
}

// A travel is how far a track has moved and in what time, both discounted by their age.
type travel struct {
	moved plane.Vec
	time  float64
}

func (t *travel) velocity() plane.Vec {
	if t.time == 0 {
		return plane.Vec{}
	}
	return t.moved.Scale(1 / t.time)
}

// Take takes s to a track's next point.
func (e *Estimator) Take(s *State, p track.Point, covariates []track.Covariate) {
	s.setting = e.settingAt(p, covariates)
	before := s.Latest
	switch move := e.Advance(&s.State, p); {
	case move == journey.Fault:
	case s.Origin == s.Latest:
		s.recent = [len(s.recent)]travel{}
	default:
		moved, elapsed := s.Latest.At.Sub(before.At), s.Latest.T-before.T
		memories := [...]float64{max(e.scales.Interval/2, e.Duration/100), e.Duration / 12, e.Duration / 3}
		for i, memory := range memories {
			t, kept := &s.recent[i], memory/(memory+elapsed)
			t.moved = t.moved.Scale(kept).Add(moved)
			t.time = kept*t.time + elapsed
		}
	}
}

func (e *Estimator) settingAt(p track.Point, covariates []track.Covariate) exogenous.Setting {
	return exogenous.Setting{Values: e.Exogenous.Read(covariates, p.T), Time: p.T, Longitude: p.X}
}

const ownFeatures = 20

// appendFeatures gives the place on four axes, the place that the track is heading for, and its origin; the recent
// velocities; the way and the time from the origin; and the covariates.
func (e *Estimator) appendFeatures(dst []float64, s *State) []float64 {
	at, come := s.Latest.At, s.Latest.At.Sub(s.Origin.At)
	last := s.recent[0].velocity()
	short, long := s.recent[1].velocity(), s.recent[2].velocity()
	bearing, course := directionOf(come), directionOf(short)
	ahead := at.Add(short.Scale(e.Duration / 4))
	dst = append(dst,
		at.X, at.Y, at.X+at.Y, at.X-at.Y, ahead.X, ahead.Y, s.Origin.At.X, s.Origin.At.Y,
		last.X, last.Y, short.Norm(), course.X, course.Y, long.X, long.Y, long.Norm(),
		bearing.X, bearing.Y, come.Norm(), s.Latest.T-s.Origin.T,
	)
	return e.Exogenous.AppendFeatures(dst, &s.setting)
}

// directionOf is zero for a vector of zero, in any unit.
func directionOf(v plane.Vec) plane.Vec { return v.Scale(1 / (v.Norm() + 1e-300)) }
