package model

import (
	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg/plane"
)

// An Estimate is a fitted member with the evidence for it. Its fields are in the order of their shares, and behavioural
// states in that of their speeds.
type Estimate struct {
	// Member's transitions are the mode for Counts about PooledTransition.
	Member
	// Support is the steps behind each field and node.
	Support [][]float64
	// Counts, indexed as Member.Transition, are the expected transitions. The negligible are zero. If
	// the transitions are tilted, they are those that would be expected with no tilt, and Observed has those with it.
	Counts, PooledTransition, Observed []float64
	// Only the best member has these.
	Binned       BinnedMoments
	DesignEffect *DesignEffect
	Description  *Description
	Summary
}

// SetObserved also sets the Marginal, which is the mode for those counts. It follows Transition, whose
// rows for the start of a track have no tilt.
func (e *Estimate) SetObserved(counts []float64) {
	e.Observed = counts
	e.Marginal = e.TransitionMode(counts, e.TransitionMode(e.Pool(counts), e.Uniform()))
	for node := range e.Grid.Nodes() {
		copy(e.Marginal[(node*e.States()+e.Fields)*e.Fields:], e.TransitionRow(node, e.Fields))
	}
}

// A Summary says how a fit ended. Its scores are a step, of velocities in the model's units.
type Summary struct {
	Steps         int
	LogLikelihood float64
	// Objective is the log posterior after each iteration past the warm-up.
	Objective  []float64
	Iterations int
	Converged  bool
}

// A DesignEffect says how many steps tell as much as one independent step would. Steps along a track
// are autocorrelated, so it is mostly over one.
type DesignEffect struct {
	// Map is for the mean of all traffic at each node. With covariance C and support s, that has the
	// sampling covariance C^1/2 Map C^1/2 / s.
	Map []plane.Sym
	// Mean and Covariance are for the binned moments in each window.
	Mean, Covariance []float64
}

// MeanError is the sampling covariance of the mean of all traffic at a node. No mean is less sure
// than one step.
func (d *DesignEffect) MeanError(node int, all Moments) plane.Sym {
	return all.Covariance.Root().Around(d.Map[node]).Scale(1 / max(all.Count, d.Map[node].Trace()/2))
}

// FieldAt is a field's Map at a node, for a step of one interval.
func (e *Estimate) FieldAt(s *Scales, field, node int) Moments {
	f := &e.Map()[field]
	mean, scale := f.At(&e.Grid, s.StepFrom(&e.Grid, e.Grid.Place(node)))
	return Moments{e.Support[field][node], mean, scale.Scale(f.Inflation())}
}

// Shares is each field's share of all steps.
func (e *Estimate) Shares() []float64 {
	shares := make([]float64, e.Fields)
	for k, support := range e.Support {
		shares[k] = floats.Sum(support) + 1e-300
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}

// MixtureAt weighs the fields at a node by their support, and by their Shares where there is none. It
// also gives the probability that a step there keeps its field.
func (e *Estimate) MixtureAt(s *Scales, node int, shares []float64) (all Moments, stay float64) {
	support := 0.0
	for k, share := range shares {
		field := e.FieldAt(s, k, node)
		support += field.Count
		field.Count += 1e-3 * share
		all.Add(field)
		stay += field.Count / all.Count * (e.Stay(node, k) - stay)
	}
	all.Count = support
	return all, stay
}
