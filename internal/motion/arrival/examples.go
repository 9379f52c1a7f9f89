package arrival

import (
	"cmp"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/forest"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/track"
)

// A leg is a trip as a track that is under way sees it: from its origin until it is known to have ended.
// That includes the first part of the stop that ends it, and moves that prove too short for a trip.
type leg struct {
	// states has one for each point, and began is the time of the first point of its stretch.
	states []State
	began  float64
	end    journey.Fix
}

// legsOf lists those of a sample whose ends are known, in the order of their tracks' first times.
func (e *Estimator) legsOf(sample *sampling.Sample) (legs []leg) {
	ends := map[track.Point]bool{}
	for p := range sample.Ends(e.scales.Interval) {
		ends[*p] = true
	}
	for _, stretch := range journey.Stretches(sample) {
		legs = e.appendLegs(legs, stretch.Points, ends[stretch.Points[len(stretch.Points)-1]])
	}
	slices.SortStableFunc(legs, func(a, b leg) int { return cmp.Compare(a.began, b.began) })
	return legs
}

// appendLegs leaves out a leg that lasts to the last point, unless the track ends there.
func (e *Estimator) appendLegs(legs []leg, points []track.Point, ends bool) []leg {
	_, trips := e.Cut(points)
	var s State
	var states []State
	finish := func() {
		if len(states) > 1 {
			l := leg{states: states, began: points[0].T, end: states[0].Latest}
			for len(trips) > 0 && trips[0].Last <= l.end.Index {
				trips = trips[1:]
			}
			if len(trips) > 0 && trips[0].First <= l.end.Index {
				last := points[trips[0].Last]
				l.end = journey.Fix{Index: trips[0].Last, T: last.T, At: e.Flat(last)}
			}
			legs = append(legs, l)
		}
		states = nil
	}
	for _, p := range points {
		e.Take(&s, p)
		if s.Origin == s.Latest && s.Latest.T == p.T {
			finish()
		}
		if !s.Resting {
			states = append(states, s)
		}
	}
	if ends {
		finish()
	}
	return legs
}

// isTrip is false for a leg that went nowhere, which ends where and when it began.
func (l *leg) isTrip() bool { return l.end.Index > l.states[0].Latest.Index }

// examplesOf takes evenly spaced moments of each leg, so that long trips do not drown the rest. The folds are
// runs of legs, which keeps together those of a track, and those of one time.
func (e *Estimator) examplesOf(legs []leg, weight, keep float64) *forest.Examples {
	const enough, fewestOfLeg, mostOfLeg = 40_000, 8, 60
	each := max(min(enough/max(len(legs), 1), mostOfLeg), fewestOfLeg)
	examples := &forest.Examples{Weight: weight}
	var outcomes forest.List
	for number, l := range legs {
		count := min(len(l.states), each)
		for i := range count {
			s := &l.states[(i*len(l.states)+number%len(l.states))/count]
			features := e.featuresOf(s)
			left := math.Log1p(max(l.end.T-s.Latest.T, 0) / e.scales.Interval)
			outcomes = append(outcomes, forest.Outcome{endPair: l.end.At.Scale(placeParts / e.Size), timePair: plane.Vec{X: left * timeParts}})
			examples.Features = append(examples.Features, features[:]...)
			examples.Sources = append(examples.Sources, forest.Source{Fold: number * forest.Folds / len(legs), Path: number, Kept: keep})
		}
	}
	examples.Outcomes = outcomes
	return examples
}
