package arrival

import (
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/forest"
)

// examplesOf takes evenly spaced moments of each leg, so that long trips do not drown the rest. The folds are
// runs of legs, which keeps together those of a track, and those of one time.
func (e *Estimator) examplesOf(legs []leg, weight, keep float64) *forest.Examples {
	const enough, fewestOfLeg, mostOfLeg = 32_000, 4, 100
	each := max(min(enough/max(len(legs), 1), mostOfLeg), fewestOfLeg)
	examples := new(forest.Examples)
	var outcomes forest.List
	for number, l := range legs {
		s, moments := l.start, 1+len(l.points)
		for moment := range moments {
			if moment > 0 {
				e.Take(&s, l.points[moment-1], l.covariates)
			}
			if (moment*each+number)%moments >= each {
				continue
			}
			left := math.Log1p(max(l.end.T-s.Latest.T, 0) / e.scales.Interval)
			outcomes = append(outcomes, forest.Outcome{endPair: l.end.At.Scale(placeParts / e.Size), timePair: plane.Vec{X: left * timeParts}})
			examples.Features = e.appendFeatures(examples.Features, &s)
			examples.Sources = append(examples.Sources, forest.Source{Fold: number * forest.Folds / len(legs), Path: number, Kept: keep})
		}
	}
	examples.Outcomes = outcomes
	// The evidence counts legs, however many moments of each a fit or an update takes.
	examples.Weight = weight * float64(len(legs)) / float64(max(len(outcomes), 1))
	return examples
}
