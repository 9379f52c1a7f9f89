// Package analogue finds what like tracks did next: the method of analogues, through a quantile forest.
package analogue

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/forest"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
)

// Reach is the longest time ahead that analogues are kept for, in median intervals.
const Reach = 128

// knots are the times ahead of an outcome's pairs. Between them a path is straight.
var knots = [...]float64{1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 19, 22, 26, 30, 35, 40, 46, 53, 61, 70, 81, 94, 110, Reach}

// An outcome has a track's velocity. It then has its displacement at each knot that it lasts to, less what
// that velocity carries it.
const velocityPair, firstKnot = 0, 1

// resolution is an outcome's unit, in the model's.
const resolution = 1.0 / 64

// carried is the time for which a track's own velocity counts, by each knot. It fades over three intervals,
// after which the place and the course of the analogues say more.
var carried = func() (times [len(knots)]float64) {
	const memory = 3
	for i, knot := range knots {
		times[i] = -memory * math.Expm1(-knot/memory)
	}
	return times
}()

const ownFeatures = 11

// appendFeatures gives the place on four axes, the place that the track is heading for, its velocity and speed,
// its acceleration along and across its course, and the covariates.
func appendFeatures(dst []float64, s *model.Scales, d *exogenous.Design, h *model.History) []float64 {
	const lead = 10 // intervals
	centre := s.Low.Toward(s.High, 0.5)
	unit, at := s.Chart.Unit(centre).Scale(1/s.Unit), h.Place.Sub(centre)
	at = plane.Vec{X: at.X * unit.X, Y: at.Y * unit.Y}
	velocity, speed := h.Smoothed, h.Smoothed.Norm()
	ahead := at.Add(velocity.Scale(lead))
	change := h.Velocity.Sub(velocity).Turn(velocity.Mirror()).Scale(1 / (speed + 1e-9))
	dst = append(dst, at.X, at.Y, at.X+at.Y, at.X-at.Y, ahead.X, ahead.Y, velocity.X, velocity.Y, speed, change.X, change.Y)
	if d == nil {
		return dst
	}
	setting := s.Setting(h)
	return d.AppendFeatures(dst, &setting)
}

// Unpack opens a saved forest of analogues.
func Unpack(p *forest.Packed, d *exogenous.Design) (*forest.Forest, error) {
	return p.Unpack(ownFeatures+d.Features(), firstKnot+1, firstKnot+len(knots))
}

// A Set is the analogues of one track. It is one thread's space.
type Set struct {
	// outcomes has the longest first.
	outcomes []forest.Outcome
	velocity plane.Vec
}

// Find takes those that some trees give for a track. One with no step, or outside the scene, has none.
func (a *Set) Find(f *forest.Forest, trees forest.Subset, s *model.Scales, d *exogenous.Design, h *model.History) {
	a.outcomes, a.velocity = a.outcomes[:0], h.Smoothed
	if h.Steps == 0 || !isInside(s, h.Place) {
		return
	}
	var room [forest.MaxFeatures]float64
	a.outcomes = f.Draw(a.outcomes, trees, appendFeatures(room[:0], s, d, h))
	slices.SortStableFunc(a.outcomes, func(p, q forest.Outcome) int { return len(q) - len(p) })
}

// Likeness falls from one to zero as the track's velocity leaves the range of the analogues', of which there
// must be some. A forest finds analogues for any track, however unlike all that it has seen.
func (a *Set) Likeness() float64 {
	// It is a half at that many standard deviations from their mean, each at least that share of a usual speed.
	const halfAt, leastDeviation = 2.5, 0.05
	var sum plane.Vec
	squares, count := 0.0, float64(len(a.outcomes))
	for _, o := range a.outcomes {
		excess := o[velocityPair].Scale(resolution).Sub(a.velocity)
		sum = sum.Add(excess)
		squares += excess.Dot(excess)
	}
	bias := sum.Dot(sum) / (count * count)
	ratio := bias / (halfAt * halfAt * (max(squares/count-bias, 0) + leastDeviation*leastDeviation))
	return 1 / (1 + ratio*ratio)
}

// Len counts them.
func (a *Set) Len() int { return len(a.outcomes) }

func isInside(s *model.Scales, place plane.Vec) bool {
	margin := s.High.Sub(s.Low).Norm() / 20
	return max(s.Low.X-place.X, place.X-s.High.X, s.Low.Y-place.Y, place.Y-s.High.Y) <= margin
}

// At appends the displacements, in the model's unit, of those that last for that many intervals. Their
// order stays, so those of a later time are the first of an earlier one's.
func (a *Set) At(dst []plane.Vec, intervals float64) []plane.Vec {
	const rounding = 1 - 1e-3
	after, _ := slices.BinarySearch(knots[:], intervals*rounding)
	if after == len(knots) {
		return dst
	}
	// The displacement is zero before the first knot.
	before := max(after-1, 0)
	late := intervals / knots[0]
	early := 0.0
	if after > 0 {
		late = (intervals - knots[before]) / (knots[after] - knots[before])
		early = 1 - late
	}
	own := a.velocity.Scale(early*carried[before] + late*carried[after])
	for _, o := range a.outcomes {
		o = o[firstKnot:]
		if len(o) <= after {
			break
		}
		dst = append(dst, o[before].Scale(early).Add(o[after].Scale(late)).Scale(resolution).Add(own))
	}
	return dst
}
