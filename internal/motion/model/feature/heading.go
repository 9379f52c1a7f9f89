package feature

import "github.com/covary-go/covary/internal/linalg/plane"

// HeadingRegressors each move the mean velocity along one axis of the heading's frame, in proportion to
// a vector's component on that axis. The first is a constant, and so is the heading's weight.
var HeadingRegressors = [...]HeadingRegressor{
	{Name: "constant along", Since: 2, Of: Direction, Axis: Along},
	{Name: "excess velocity along", Since: 2, Of: Excess, Axis: Along},
	{Name: "slow excess velocity along", Since: 2, Of: SlowExcess, Axis: Along},
	lastAlong: {Name: "acceleration 1 along", Since: 2, Of: Change, Axis: Along},
	{Name: "acceleration 2 along", Since: 2, Of: Change + 1, Axis: Along},
	{Name: "acceleration 3 along", Since: 2, Of: Change + 2, Axis: Along},
	{Name: "acceleration 4 along", Since: 2, Of: Change + 3, Axis: Along},
	{Name: "slow excess velocity across", Since: 2, Of: SlowExcess, Axis: Across},
	lastAcross: {Name: "acceleration 1 across", Since: 2, Of: Change, Axis: Across},
	{Name: "acceleration 2 across", Since: 2, Of: Change + 1, Axis: Across},
	{Name: "acceleration 3 across", Since: 2, Of: Change + 2, Axis: Across},
	{Name: "acceleration 4 across", Since: 2, Of: Change + 3, Axis: Across},
}

// Indices of heading regressors.
const lastAlong, lastAcross = 3, 8

// ElongationCovariates index those that the noise's log elongation along the heading is linear in.
var ElongationCovariates = [...]int{logSpeed, LogInterval, logPreviousInterval, logAlong, logAcross}

// The numbers of coefficients. The elongation's first is a constant.
const NumHeadingRegressors, NumElongation = len(HeadingRegressors), 1 + len(ElongationCovariates)

// MaxElongation bounds the log elongation, either way.
const MaxElongation = 2

// A HeadingRegressor is one component of a vector of the track's past.
type HeadingRegressor struct {
	Name  string
	Since int
	Of    Vector
	Axis  Axis
}

// A Vector names one that a Past gives.
type Vector int

// The vectors.
const (
	Direction  Vector = iota // of the last velocity
	Excess                   // of the last velocity over the smoothed
	SlowExcess               // and over the slow average
	Change                   // the last change of velocity. Earlier ones follow, up to Lags in all
)

// An Axis is one of the heading's frame.
type Axis int

// The axes. Across is to the left.
const (
	BothAxes Axis = iota
	Along
	Across
)

// Of is the axis of a heading, as a vector.
func (a Axis) Of(direction plane.Vec) plane.Vec {
	if a == Across {
		return plane.Vec{X: -direction.Y, Y: direction.X}
	}
	return direction
}

// A Heading is the frame in which a track sets out on a step.
type Heading struct {
	// Direction is a unit vector, or zero for a track that has not moved.
	Direction plane.Vec
	// Regressors include the Weight as a factor.
	Regressors [NumHeadingRegressors]float64
}

// Weight falls from one to zero as the track comes to rest, where it has no heading.
func (h *Heading) Weight() float64 { return h.Regressors[0] }

// DirectionOf is zero for a vector of zero.
func DirectionOf(v plane.Vec) plane.Vec { return v.Scale(1 / (v.Norm() + 1e-15)) }

// SetHeading fills in that of the next step. With speed s, the weight is s²/(s² + least²).
func (p *Past) SetHeading(h *Heading, least float64) {
	square := p.Velocity.Dot(p.Velocity)
	weight := square / (square + least*least)
	h.Direction = DirectionOf(p.Velocity)
	vectors := [Change + Lags]plane.Vec{Excess: p.Velocity.Sub(p.Smoothed), SlowExcess: p.Velocity.Sub(p.Slow)}
	copy(vectors[Change:], p.Changes[:])
	for i := range HeadingRegressors {
		r := &HeadingRegressors[i]
		h.Regressors[i] = weight * vectors[r.Of].Dot(r.Axis.Of(h.Direction))
	}
	h.Regressors[0] = weight
}
