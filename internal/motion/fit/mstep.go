package fit

import (
	"context"
	"slices"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/parallel"
	"github.com/covary-go/covary/internal/stats"
)

// A fieldStep is the M step of one field. Its methods read old and write next, so each block moves
// uphill from the same point, and so does their sum.
type fieldStep struct {
	*Run
	grid  *grid.Grid
	index int
	sums  *kernel.FieldStatistics
	prior *FieldPrior
	old   *model.Field
	next  model.Field
	*systems
}

// systems is one thread's space for solving.
type systems struct{ mean, noise *grid.System }

// maximise is the M step. It uses up the totals.
func (r *Run) maximise(t *Totals, threads int) *model.Member {
	old, next := r.Member, *r.Member
	sums := r.PowerPrior.addSupport(t.Emission.ByField())
	transitions := t.transitionSums(old)
	r.PowerPrior.addCounts(transitions)
	if r.isWarming() {
		r.Prior = Prior{newFieldPriors(r.Scales, old.Emission, sums), diffuseVariance(r.Scales, &old.Grid, sums), transitions.pooledMode()}
		r.PowerPrior.centreAutoregression(r.Prior.Fields, sums)
	}
	next.Transition = transitions.mode(r.Prior.Transition)
	if r.Age >= heldUpdates {
		r.fitEffects(&next, t.Switching)
	}
	covariates := old.Covariates()
	next.Emission = r.eachField(old.Emission, sums, r.Prior.Fields, threads, func(s *fieldStep) {
		if old.Behavioural {
			s.fitState()
			return
		}
		if r.PowerPrior != nil {
			r.PowerPrior.field(r.PowerPrior.Member.Emission, s.index, &r.Settings).addTo(s)
		}
		s.fitMean(old.Autoregressive)
		switch {
		case r.Age == 0: // the residuals are those of a mean of zero
		case r.isGlobal():
			s.fitGlobalNoise()
		default:
			r.Solver.fitNoise(s, t)
		}
		if r.Age >= heldUpdates {
			s.fitScaleCoefficients(covariates)
			if old.Heading {
				s.fitElongation()
			}
			if old.Switching {
				s.fitSwitching(t.Switching)
			}
			if old.Student {
				s.fitFreedom()
			}
		}
		if r.isWarming() && r.PowerPrior == nil { // a power prior's noise is measured at the old means
			s.centreCovariates(covariates)
		}
	})
	if t.Flow.Node != nil {
		next.Flow = r.fitFlow(old, t, threads)
	}
	if r.isWarming() && r.Age >= heldUpdates && r.Age+2 < r.WarmUntil {
		splitIntoEmpty(&next, sums)
	}
	if r.Age == globalUpdates {
		next.Switching = next.Heading && !next.Behavioural && next.Fields > 1
	}
	return &next
}

// eachField returns the emission that update makes of each field.
func (r *Run) eachField(emission model.Emission, sums []kernel.FieldStatistics, priors []FieldPrior, threads int, update func(*fieldStep)) model.Emission {
	next, scratch := make(model.Emission, len(emission)), make([]systems, parallel.Threads(threads))
	_ = parallel.For(context.Background(), threads, len(emission), func(worker, k int) error { // no job fails
		s := &fieldStep{r, &r.Member.Grid, k, &sums[k], &priors[k], &emission[k], emission[k].Clone(), &scratch[worker]}
		update(s)
		next[k] = s.next
		return nil
	})
	return next
}

// byShare lists the fields, busiest first.
func byShare(sums []kernel.FieldStatistics) []int {
	return stats.Argsort(len(sums), func(k int) float64 { return -sums[k].Weight })
}

// splitIntoEmpty makes each field that has emptied a narrower copy of a busy one, and shares out that
// one's transitions. The member's emission and transitions must be its own.
func splitIntoEmpty(m *model.Member, sums []kernel.FieldStatistics) {
	const empty = 1 // step
	order := byShare(sums)
	for i, busy := range order[:len(order)/2] {
		idle := order[len(order)-1-i]
		if sums[idle].Weight > empty {
			return
		}
		m.Emission[idle] = m.Emission[busy].Clone()
		for n, noise := range m.Emission[idle].Noise {
			m.Emission[idle].Noise[n] = noise.Scale(0.5)
			copy(m.TransitionRow(n, idle), m.TransitionRow(n, busy))
			for state := range m.States() {
				row := m.TransitionRow(n, state)
				half := (row[busy] + row[idle]) / 2
				row[busy], row[idle] = half, half
			}
		}
		if m.Autoregressive {
			m.Flow = slices.Clone(m.Flow)
			m.Flow[idle] = m.Flow[busy]
		}
	}
}
