package fit

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
)

const (
	// switchingPrecision is that of each coefficient of switching, about zero.
	switchingPrecision = 10
	// tiltInformation is about that of one step, for a coefficient of a log tilt.
	tiltInformation = 0.05
)

// effectPrecision is that of each effect on an origin, about zero. Between behavioural states it is weak, so that
// the estimates are all but those of maximum likelihood.
func effectPrecision(spec *model.Spec, origin int) float64 {
	if spec.Behavioural && origin < spec.Fields {
		return 0.1
	}
	return 1
}

// A tiltPrior is Gaussian in the coefficients of a log tilt but the first, which is the constant. It is the
// product of one about zero and, in an update, one about the old coefficients.
type tiltPrior struct {
	precision, oldPrecision float64
	old                     []float64
}

func (p tiltPrior) logDensity(coefficients []float64) (total float64) {
	for i := 1; i < len(coefficients); i++ {
		total -= p.precision * coefficients[i] * coefficients[i] / 2
		if p.old != nil {
			off := coefficients[i] - p.old[i]
			total -= p.oldPrecision * off * off / 2
		}
	}
	return total
}

// step moves one field's coefficients by Fisher scoring, and leaves its mean log tilt as it was, for B to set.
// Each of K fields steps as if the others stood still, which overshoots by K/(K - 1).
func (p tiltPrior) step(coefficients, score []float64, information func(a, b int) float64, fields int) {
	step := scoringStep{score: score, information: information, precision: p.precision + p.oldPrecision, old: coefficients[1:], mode: make([]float64, len(score)-1)}
	if p.old != nil {
		floats.ScaleTo(step.mode, p.oldPrecision/step.precision, p.old[1:])
	}
	for a := 1; a < len(score); a++ {
		step.terms, step.means = append(step.terms, a), append(step.means, information(0, a)/(information(0, 0)+1e-9))
	}
	if step.terms == nil {
		return
	}
	const reach = 2
	share := 1 - 1/float64(fields)
	for i, change := range step.change(0, reach) {
		coefficients[1+i] += share * change
		coefficients[0] -= share * change * step.means[i]
	}
}

func (r *Run) switchingPrior(field int) tiltPrior {
	prior := tiltPrior{precision: switchingPrecision}
	if p := r.PowerPrior; p != nil {
		prior.old, prior.oldPrecision = p.Member.Emission[field].Switching[:], tiltInformation*floats.Sum(p.Support[field])
	}
	return prior
}

func (r *Run) effectPrior(origin, field int) tiltPrior {
	m := r.Member
	prior := tiltPrior{precision: effectPrecision(&m.Spec, origin)}
	if p := r.PowerPrior; p != nil {
		steps := floats.Sum(p.Support[field])
		if origin == m.Origins()-1 {
			steps = m.Pool(p.Counts)[m.Fields*m.Fields+field]
		}
		prior.old, prior.oldPrecision = p.Member.EffectsOn(origin, field), tiltInformation*steps
	}
	return prior
}

// logPriorOfTilts is their part of the objective.
func (r *Run) logPriorOfTilts(m *model.Member) (total float64) {
	for k := range m.Emission {
		total += r.switchingPrior(k).logDensity(m.Emission[k].Switching[:])
		for origin := range m.Origins() {
			total += r.effectPrior(origin, k).logDensity(m.EffectsOn(origin, k))
		}
	}
	return total
}

func (s *fieldStep) fitSwitching(sums kernel.SwitchingStatistics) {
	score, information := sums.OfField(s.index)
	s.switchingPrior(s.index).step(s.next.Switching[:], score[:], func(a, b int) float64 { return information[a][b] }, s.Member.Fields)
}

// fitEffects gives a member that is to follow the run's its own.
func (r *Run) fitEffects(next *model.Member, sums kernel.SwitchingStatistics) {
	next.Effects = slices.Clone(next.Effects)
	for origin := range next.Origins() {
		for k := range next.Fields {
			own := sums.EffectsOn(&next.Spec, origin, k)
			r.effectPrior(origin, k).step(next.EffectsOn(origin, k), own.Score, func(a, b int) float64 { return own.Information[a][b] }, next.Fields)
		}
	}
}

// reorderedEffects renumbers the fields in a member's.
func reorderedEffects(m *model.Member, order []int) (effects []float64) {
	for origin := range m.Origins() {
		if m.Behavioural && origin < m.Fields {
			origin = order[origin]
		}
		for _, k := range order {
			effects = append(effects, m.EffectsOn(origin, k)...)
		}
	}
	return effects
}
