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

// Tilt is exp(γ·φ), the factor on the odds that a prepared step enters the field.
func (d *Dynamics) Tilt(step *Step) float64 {
	log := d.Switching[0]
	for i, term := range feature.SwitchingTerms {
		log += d.Switching[1+i] * term.Of(&step.Covariates, &step.Heading)
	}
	return math.Exp(min(max(log, -feature.MaxLogTilt), feature.MaxLogTilt))
}

// TiltedRow fills dst with the probability of each field after another, for a prepared step.
func (m *Member) TiltedRow(dst []float64, step *Step, field int) []float64 {
	clear(dst)
	for c, node := range m.Grid.Corners(step.Node) {
		floats.AddScaled(dst, step.Basis[c], m.TransitionRow(node, field))
	}
	for k := range dst {
		dst[k] *= m.Emission[k].Tilt(step)
	}
	floats.Scale(1/floats.Sum(dst), dst)
	return dst
}
