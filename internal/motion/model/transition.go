package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/model/feature"
)

// TransitionRow is the probability of each field after a state, at a node.
func (m *Member) TransitionRow(node, state int) []float64 {
	return m.Transition[(node*m.States()+state)*m.Fields:][:m.Fields]
}

// DirichletWeight is the prior's weight on each row of the transitions, in steps.
const DirichletWeight = 5.0

// TransitionMode is the posterior mode of the transitions, given their expected counts and a Dirichlet
// prior whose mode, centre, repeats for each node.
func (s *Spec) TransitionMode(counts, centre []float64) []float64 {
	k, mode := s.Fields, make([]float64, len(counts))
	for row := 0; row < len(counts); row += k {
		own, prior := counts[row:][:k], centre[row%len(centre):][:k]
		total := DirichletWeight
		for _, count := range own {
			total += count
		}
		dst, scale := mode[row:][:k], 1/total
		for j, count := range own {
			dst[j] = (count + DirichletWeight*prior[j]) * scale
		}
	}
	return mode
}

// Pool adds up a table of transitions over the nodes.
func (s *Spec) Pool(table []float64) []float64 {
	pooled := make([]float64, s.States()*s.Fields)
	for node := range slices.Chunk(table, len(pooled)) {
		floats.Add(pooled, node)
	}
	return pooled
}

// Uniform is a centre that favours no field.
func (s *Spec) Uniform() []float64 { return slices.Repeat([]float64{1 / float64(s.Fields)}, s.Fields) }

// MapTransition is indexed as Transition, for a step about which only the place and the last field are known.
func (m *Member) MapTransition() []float64 {
	if m.Marginal != nil {
		return m.Marginal
	}
	return m.Transition
}

// Stay is the MapTransition from a field to itself.
func (m *Member) Stay(node, field int) float64 {
	return m.MapTransition()[(node*m.States()+field)*m.Fields+field]
}

// Tilted reports whether the transitions depend on more than the place.
func (s *Spec) Tilted() bool { return s.Switching || s.Design != nil }

// Tilts reports whether those of a track's next step are, after that many steps.
func (s *Spec) Tilts(steps int) bool { return s.Switching && steps > 0 || s.Design != nil }

// Origins counts the sets of Effects. Behavioural states each have one for the steps that leave them, and fields
// share one. The last is for the start of a track.
func (s *Spec) Origins() int {
	switch {
	case s.Design == nil:
		return 0
	case s.Behavioural:
		return s.States()
	}
	return 2
}

// OriginOf is the set of Effects on the steps that leave a state.
func (s *Spec) OriginOf(state int) int {
	if s.Behavioural {
		return state
	}
	return state / s.Fields
}

// EffectTerms counts a constant and the Design's terms, and is zero without one.
func (s *Spec) EffectTerms() int {
	if s.Design == nil {
		return 0
	}
	return 1 + s.Design.Terms()
}

// NumEffects is the length of a member's.
func (s *Spec) NumEffects() int { return s.Origins() * s.Fields * s.EffectTerms() }

// EffectsOn are the coefficients of the log odds of entering a field from an origin, for each of the EffectTerms.
func (m *Member) EffectsOn(origin, field int) []float64 {
	terms := m.EffectTerms()
	return m.Effects[(origin*m.Fields+field)*terms:][:terms]
}

// Tilt is the factor exp(log) on some odds, within its bounds.
func Tilt(log float64) float64 {
	return math.Exp(min(max(log, -feature.MaxLogTilt), feature.MaxLogTilt))
}

// logTilt is γ·φ, for a prepared step that enters the field.
func (d *Dynamics) logTilt(step *Step) float64 {
	log := d.Switching[0]
	for i, term := range feature.SwitchingTerms {
		log += d.Switching[1+i] * term.Of(&step.Covariates, &step.Heading)
	}
	return log
}

// TiltedRow fills dst with the probability of each field after a state, for a prepared step.
func (m *Member) TiltedRow(dst []float64, step *Step, state int) []float64 {
	clear(dst)
	for c, node := range m.Grid.Corners(step.Node) {
		floats.AddScaled(dst, step.Basis[c], m.TransitionRow(node, state))
	}
	for k := range dst {
		if m.Switching && state < m.Fields {
			dst[k] *= Tilt(m.Emission[k].logTilt(step))
		}
		if m.Design != nil {
			dst[k] *= m.EffectOn(step, m.OriginOf(state), k)
		}
	}
	floats.Scale(1/floats.Sum(dst), dst)
	return dst
}

// EffectOn is the tilt that a prepared step's covariates give the odds of entering a field from an origin.
func (m *Member) EffectOn(step *Step, origin, field int) float64 {
	effects := m.EffectsOn(origin, field)
	return Tilt(floats.Dot(effects, step.Exogenous[:len(effects)]))
}
