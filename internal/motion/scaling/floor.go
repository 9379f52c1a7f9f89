package scaling

import (
	"math"

	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/stats"
)

// estimateFloor finds the variance that error of position gives a step, along each axis: that of the
// positions' rounding, or of their noise if that is larger.
func estimateFloor(s *model.Scales, pieces []sampling.Piece) {
	const least = 1e-6 // or exact zeros would collapse a field
	var dx, dy []float64
	for _, piece := range pieces {
		for step := range s.ValidSteps(piece.Points) {
			if change := model.PlaceOf(piece.Points[step.Point]).Sub(model.PlaceOf(piece.Points[step.Point-1])); step.Moved() {
				dx, dy = append(dx, math.Abs(change.X)), append(dy, math.Abs(change.Y))
			}
		}
	}
	unit := s.Chart.Unit(s.Chart.Out(s.Low.Toward(s.High, 0.5)))
	lattice := min(resolution(dx)*unit.X, resolution(dy)*unit.Y) / s.Unit
	s.Floor = max(least, lattice*lattice/12)
	if s.Uneven {
		s.Floor = max(s.Floor, nugget(s, pieces))
	}
}

// nugget is the variance that a step keeps as its duration goes to nothing, or zero if no steps are
// short enough to show it. A step's innovation is its displacement less that at the track's recent
// velocity: motion makes that shrink with the duration, and error of position does not.
//
// No step may have less, so it comes from the better fixes, and the smoothest of the ordinary steps
// bound it: their innovations have at least three times the variance.
func nugget(s *model.Scales, pieces []sampling.Piece) float64 {
	const shortIntervals, fewest = 0.1, 10
	var short, ordinary []float64
	for _, piece := range pieces {
		for step := range s.ValidSteps(piece.Points) {
			switch innovation := step.Velocity.Sub(step.Recent).Scale(step.Intervals); {
			case step.First:
			case step.Intervals < shortIntervals:
				short = append(short, innovation.Dot(innovation))
			default:
				ordinary = append(ordinary, innovation.Dot(innovation))
			}
		}
	}
	if len(short) < fewest {
		return 0
	}
	return min(varianceAt(short, 0.25), varianceAt(ordinary, 0.01)/3)
}

// varianceAt is that, along each axis, of the Gaussian whose squared lengths have the same pth quantile.
func varianceAt(squares []float64, p float64) float64 {
	return stats.LowerQuantile(squares, p) / (-2 * math.Log(1-p))
}

// resolution is the spacing of the lattice that distances lie on, or zero if they lie on none.
func resolution(distances []float64) float64 {
	const examined = 40 // of the smallest distinct values
	rounding := 1e-6 * stats.LowerQuantile(distances, 0.9)
	var gaps []float64
	last := 0.0
	for _, d := range distances {
		if d-last > rounding && len(gaps) < examined {
			gaps = append(gaps, d-last)
			last = d
		}
	}
	spacing, whole := stats.LowerQuantile(gaps, 0.25), 0
	for _, gap := range gaps {
		if multiple := math.Round(gap / spacing); multiple > 0 && math.Abs(gap/spacing-multiple) < 0.05 {
			whole++
		}
	}
	if whole < len(gaps)*4/5 || whole < 2 {
		return 0
	}
	return spacing
}
