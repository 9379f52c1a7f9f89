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
	s := transitionSums{&m.Spec, t.Transitions, t.Switching.Exposure}
	if !m.Behavioural {
		return s
	}
	// Those between states are summed over all places, and go to the first node.
	for i := range m.Fields * m.Fields {
		sums := t.Switching.EffectsOn(&m.Spec, i/m.Fields, i%m.Fields)
		s.counts[i], s.exposure[i] = max(sums.Score[0]+sums.Expected, 0), sums.Expected/m.Transition[i]
	}
	return s
}

// add takes counts of steps that had no tilt.
func (s transitionSums) add(counts []float64) {
	floats.Add(s.counts, counts)
	for row := 0; row < len(s.exposure); row += s.Fields {
		floats.AddConst(floats.Sum(counts[row:][:s.Fields]), s.exposure[row:][:s.Fields])
	}
}

// pooled is the sums of all nodes together.
func (s transitionSums) pooled() transitionSums {
	s.counts = s.Pool(s.counts)
	if s.exposure != nil {
		s.exposure = s.Pool(s.exposure)
	}
	return s
}

// pooledMode is the transitions for those. It leaves none impossible.
func (s transitionSums) pooledMode() []float64 {
	return s.TransitionMode(s.pooled().untilted(s.Uniform()), s.Uniform())
}

// mode is the M step, about a centre. Behavioural states have the same at every node.
func (s transitionSums) mode(centre []float64) []float64 {
	if s.Behavioural {
		return slices.Repeat(s.TransitionMode(s.pooled().untilted(centre), centre), s.Grid.Nodes())
	}
	return s.TransitionMode(s.untilted(centre), centre)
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
		if row/k%s.States() == k && s.Design == nil { // the start of a track, with no tilt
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
	if s.Behavioural {
		e.PooledTransition = s.mode(centre)[:len(centre)]
		e.Counts = s.startsAs(e.PooledTransition)
	} else {
		e.Counts, e.PooledTransition = withoutNegligible(s.untilted(centre)), centre
	}
	e.Transition = e.TransitionMode(e.Counts, e.PooledTransition)
}

// startsAs counts only the tracks that start at each node, in the proportions of a centre, which is then their mode.
func (s transitionSums) startsAs(centre []float64) []float64 {
	k, counts := s.Fields, make([]float64, len(s.counts))
	for row := k * k; row < len(counts); row += len(centre) {
		floats.ScaleTo(counts[row:][:k], floats.Sum(s.counts[row:][:k]), centre[k*k:])
	}
	return counts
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
