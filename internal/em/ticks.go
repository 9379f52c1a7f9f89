package em

import (
	"iter"
	"math"
)

// Ticks yields the ends of even steps from one time to another, each as near to the scene's interval
// as at most that many steps allow.
func (s *Scene) Ticks(from, to float64, most int) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		steps := min(math.Round((to-from)/s.Interval), float64(most))
		for i := 1.0; i < steps; i++ {
			if !yield(from + (to-from)*i/steps) {
				return
			}
		}
		yield(to)
	}
}
