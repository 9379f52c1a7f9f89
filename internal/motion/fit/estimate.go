package fit

import (
	"slices"

	"github.com/covary-go/covary/internal/motion/model"
)

// estimate takes the totals of the run's best member, and uses them up.
func (r *Run) estimate(t *Totals) *model.Estimate {
	m := r.best()
	sums := r.PowerPrior.addSupport(t.mapStatistics(r.Scales, m))
	order := byShare(sums)
	if m.Behavioural {
		order = bySpeed(m.Emission)
	}
	r.Order = order
	e := &model.Estimate{Member: model.Member{Spec: m.Spec, Effects: reorderedEffects(m, order)}, Summary: t.summary(r.Passes)}
	e.Objective, e.Converged = r.Objective, r.Converged
	for _, k := range order {
		e.Emission = append(e.Emission, m.Emission[k])
		if m.Autoregressive {
			e.Flow = append(e.Flow, m.Flow[k])
		}
		support := make([]float64, m.Grid.Nodes())
		for n := range support {
			support[n] = sums[k].Nodes[n].Weight
		}
		e.Support = append(e.Support, support)
	}
	transitions := t.transitionSums(m)
	observed := reordered(r.PowerPrior.withObserved(transitions.counts), order)
	r.PowerPrior.addCounts(transitions)
	transitions.counts, transitions.exposure = reordered(transitions.counts, order), reordered(transitions.exposure, order)
	transitions.setIn(e, reordered(r.Prior.Transition, order))
	if m.Tilted() {
		e.SetObserved(withoutNegligible(observed))
	}
	return e
}

func (t *Totals) summary(iterations int) model.Summary {
	return model.Summary{Steps: t.Steps, LogLikelihood: t.LogLikelihood / float64(t.Steps), Iterations: iterations}
}

// reordered renumbers the fields in a table that is indexed as a member's transitions.
func reordered(table []float64, order []int) []float64 {
	k, result := len(order), slices.Grow([]float64(nil), len(table))
	states := append(slices.Clone(order), k)
	for node := range slices.Chunk(table, len(states)*k) {
		for _, state := range states {
			for _, field := range order {
				result = append(result, node[state*k+field])
			}
		}
	}
	return result
}
