package scaling

import (
	"cmp"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/sphere"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// A Box is a rectangle on a chart.
type Box struct{ Low, High plane.Vec }

func (b Box) holds(p plane.Vec) bool {
	return p.X >= b.Low.X && p.X <= b.High.X && p.Y >= b.Low.Y && p.Y <= b.High.Y
}

func (b Box) union(c Box) Box {
	return Box{
		plane.Vec{X: min(b.Low.X, c.Low.X), Y: min(b.Low.Y, c.Low.Y)},
		plane.Vec{X: max(b.High.X, c.High.X), Y: max(b.High.Y, c.High.Y)},
	}
}

// Admits reports whether a step starts in the box, or stands still. A fleet may lie at anchor far from
// what moves, and the model must still learn what rest is like.
func (b Box) Admits(step *model.Step) bool { return b.holds(step.Place) || !step.Moved() }

// grown is the box enlarged by its longer side, each way.
func (b Box) grown(chart sphere.Chart) Box {
	unit, size := chart.Unit(b.Low.Toward(b.High, 0.5)), b.High.Sub(b.Low)
	side := max(size.X*unit.X, size.Y*unit.Y)
	margin := plane.Vec{X: side / unit.X, Y: side / unit.Y}
	return Box{b.Low.Sub(margin), b.High.Add(margin)}
}

// Surroundings is where the moves that are fitted start. Those beyond would all be learned at the
// grid's edge, about which they say nothing.
func Surroundings(s *model.Scales) Box { return Box{s.Low, s.High}.grown(s.Chart) }

// IsStray reports whether a track has a step that is no fault, and yet is left out of a fit.
func IsStray(s *model.Scales, points []track.Point) bool {
	near := Surroundings(s)
	if !slices.ContainsFunc(points, func(p track.Point) bool { return !near.holds(s.Chart.In(model.PlaceOf(p))) }) {
		return false
	}
	for step := range s.ValidSteps(points) {
		if !near.Admits(&step.Step) {
			return true
		}
	}
	return false
}

// bounds describe the steps on which a track moves.
type bounds struct {
	Box
	track, steps int
}

func boundsOf(s *model.Scales, t sampling.Track) (b bounds) {
	for _, piece := range t {
		for step := range s.ValidSteps(piece.Points) {
			if !step.Moved() {
				continue
			}
			if b.steps == 0 {
				b.Box = Box{step.Place, step.Place}
			}
			b.Box = b.union(Box{step.To, step.To})
			b.steps++
		}
	}
	return b
}

// withoutStrays leaves out the few tracks that reach beyond the surroundings of all the rest. Tracks
// join the scene from its middle outwards, so one whose edge merely thins out has no strays.
func withoutStrays(s *model.Scales, tracks []sampling.Track) []sampling.Track {
	var moving []bounds
	var xs, ys []float64
	steps := 0
	for i, t := range tracks {
		if b := boundsOf(s, t); b.steps > 0 {
			middle := b.Low.Toward(b.High, 0.5)
			xs, ys = append(xs, middle.X), append(ys, middle.Y)
			moving = append(moving, bounds{b.Box, i, b.steps})
			steps += b.steps
		}
	}
	// Strays are at most one track in 20, or a single one in 10, and a quarter of the steps.
	maxTracks, maxSteps := max(len(moving)/20, min(len(moving)/10, 1)), steps/4
	if maxTracks == 0 {
		return tracks
	}
	middle := plane.Vec{X: stats.LowerQuantile(xs, 0.5), Y: stats.LowerQuantile(ys, 0.5)}
	unit := s.Chart.Unit(middle)
	reach := func(b bounds) float64 {
		return max(unit.X*max(middle.X-b.Low.X, b.High.X-middle.X), unit.Y*max(middle.Y-b.Low.Y, b.High.Y-middle.Y))
	}
	slices.SortStableFunc(moving, func(a, b bounds) int { return cmp.Compare(reach(a), reach(b)) })

	kept, scene := slices.Clone(tracks), moving[0].Box
	for i, b := range moving {
		near := scene.grown(s.Chart)
		if len(moving)-i > maxTracks || steps > maxSteps || near.holds(b.Low) && near.holds(b.High) {
			scene = scene.union(b.Box)
		} else {
			kept[b.track] = nil
		}
		steps -= b.steps
	}
	return slices.DeleteFunc(kept, func(t sampling.Track) bool { return t == nil })
}
