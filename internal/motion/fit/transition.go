package fit

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/model"
)

// transitionSums are the sufficient statistics of B, and are indexed as it is. With switching they have an
// exposure, as in kernel.SwitchingStatistics.
type transitionSums struct {
	*model.Spec
	counts, exposure []float64
}

// transitionSums uses up the totals of a pass under a member.
func (t *Totals) transitionSums(m *model.Member) transitionSums {
	floats.Mul(t.Transitions, m.Transition)
	return transitionSums{&m.Spec, t.Transitions, t.Switching.Exposure}
}

// add takes counts of steps that had no tilt.
func (s transitionSums) add(counts []float64) {
	floats.Add(s.counts, counts)
	for row := 0; row < len(s.exposure); row += s.Fields {
		floats.AddConst(floats.Sum(counts[row:][:s.Fields]), s.exposure[row:][:s.Fields])
	}
}

// pooledMode is the transitions of all nodes together. It leaves none impossible.
func (s transitionSums) pooledMode() []float64 {
	s.counts = s.Pool(s.counts)
	if s.exposure != nil {
		s.exposure = s.Pool(s.exposure)
	}
	return s.TransitionMode(s.untilted(s.Uniform()), s.Uniform())
}

// untilted gives the counts whose TransitionMode about a centre b is the M step. The normaliser of a tilted
// row is bounded by its tangent, so for counts N, exposure D and the prior's weight a,
//
//	B(i, j) ∝ (N(i, j) + a b(i, j)) / (D(i, j) + a)
//
// A count is negative where that is under the prior's own share.
func (s transitionSums) untilted(centre []float64) []float64 {
	if s.exposure == nil {
		return s.counts
	}
	k, counts := s.Fields, slices.Clone(s.counts)
	for row := 0; row < len(counts); row += k {
		if row/k%s.States() == k { // the start of a track
			continue
		}
		own, prior := counts[row:][:k], centre[row%len(centre):][:k]
		total := floats.Sum(own) + model.DirichletWeight
		for j, count := range own {
			pseudo := model.DirichletWeight * prior[j]
			own[j] = (count+pseudo)*total/(s.exposure[row+j]+model.DirichletWeight) - pseudo
		}
	}
	return counts
}

// setIn gives an estimate the transitions about a centre. It keeps the counts, less those that are far under the
// prior's weight on a row.
func (s transitionSums) setIn(e *model.Estimate, centre []float64) {
	e.Counts, e.PooledTransition = withoutNegligible(s.untilted(centre)), centre
	e.Transition = e.TransitionMode(e.Counts, centre)
}

func withoutNegligible(counts []float64) []float64 {
	const negligible = 0.02
	for i, count := range counts {
		if count < negligible {
			counts[i] = 0
		}
	}
	return counts
}
