package model

import (
	"math"
	"math/rand/v2"

	"github.com/covary-go/covary/internal/linalg/plane"
)

// A Draw is the randomness of one step.
type Draw struct {
	// Corner and Field are uniform.
	Corner, Field float64
	// A standard normal in the plane is the unit vector Direction times sqrt(2 Exponential).
	Exponential float64
	Direction   plane.Vec
}

// NewDraw returns an independent one.
func NewDraw(rng *rand.Rand) Draw {
	return Draw{rng.Float64(), rng.Float64(), rng.ExpFloat64(), plane.Direction(rng.Float64())}
}

// noise is a standard Student-t, by the inverse of its radial distribution function.
func (d *Draw) noise(inverseFreedom float64) plane.Vec {
	if inverseFreedom == 0 {
		return d.Direction.Scale(math.Sqrt(2 * d.Exponential))
	}
	return d.Direction.Scale(math.Sqrt((math.Exp(2*inverseFreedom*d.Exponential) - 1) / inverseFreedom))
}

// Categorical returns the index on which a uniform number falls, among probabilities that sum to one.
// It looks at first before the rest.
func Categorical[F float32 | float64](probabilities []F, u F, first int) int {
	u -= probabilities[first]
	if u < 0 {
		return first
	}
	for i, p := range probabilities {
		if i != first {
			u -= p
		}
		if u < 0 {
			return i
		}
	}
	return first
}

// A Path is a track being drawn from one member.
type Path struct {
	History
	Member *Member
	// Initial is the member's, which is too dear to make for each path.
	Initial Emission
	// State is the field of the last step, or the number of fields before the first.
	State int
	row   []float64
}

// transitionRow is the distribution of a step's field. With no tilt it may be that at one corner, which a
// uniform number picks by its weight.
func (p *Path) transitionRow(step *Step, u float64) []float64 {
	m := p.Member
	if !m.Tilts(p.Steps) {
		return m.TransitionRow(m.Grid.Corners(step.Node)[Categorical(step.Basis[:], u, 0)], p.State)
	}
	if p.row == nil {
		p.row = make([]float64, m.Fields)
	}
	return m.TiltedRow(p.row, step, p.State)
}

// Extend takes the path on to a time, with its noise multiplied by a factor.
func (p *Path) Extend(s *Scales, time float64, d *Draw, noiseFactor float64) {
	var step Step
	m := p.Member
	s.Prepare(&step, &m.Spec, &p.History, s.Intervals(time-p.Time))
	p.State = Categorical(p.transitionRow(&step, d.Corner), d.Field, min(p.State, m.Fields-1))
	field := &m.Emission[p.State]
	if p.Steps == 0 {
		field = &p.Initial[p.State]
	}
	mean, scale := field.At(&m.Grid, &step)
	step.Velocity = mean.Add(scale.Colour(d.noise(field.InverseFreedom).Scale(noiseFactor)))
	// Noise that grows with speed can run away, and the model has seen nothing this fast.
	if speed := step.Velocity.Norm() * min(step.Intervals, 1); speed > s.MaxSpeed {
		step.Velocity = step.Velocity.Scale(s.MaxSpeed / speed)
	}
	place, turn := s.Chart.Move(p.Place, step.Velocity.Scale(s.Unit*step.Intervals))
	p.take(&step, place, time, turn)
}
