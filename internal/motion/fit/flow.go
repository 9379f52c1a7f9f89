package fit

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/meanflow"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/motion/scaling"
	"github.com/covary-go/covary/internal/simd"
)

// The flow is fitted in one of two ways. Maximum likelihood for the interpolated mean is right where
// the grid resolves the flow. But about a current narrower than a cell it rings, and gives nodes
// velocities that no step had. Local likelihood then takes each step as an observation at the four
// nodes about it, by their basis functions, so that a node's mean is a mean of steps.
//
// Either way a step of t intervals has the weight t, which makes the mean one over time, and a step so
// short that it is mostly error of position is muted by its floor.

// wantsLocalFlow reports whether the flows of a member's fields have detail that its grid cannot
// resolve. It weighs, on held-out tracks, what least squares on the grid misses of that on one twice
// as fine, against what local means miss of least squares.
func wantsLocalFlow(scales *model.Scales, m *model.Member, sample *sampling.Sample) bool {
	// Local means lose next to nothing on a fine grid, or where fields are so many that each is a narrow bin of velocity.
	const fineGrid = 35
	switch {
	case !m.Autoregressive:
		return false
	case m.Fields >= manyFields || max(m.Grid.Columns, m.Grid.Rows) >= fineGrid:
		return true
	}
	regressions := make([]*meanflow.Regression, m.Fields)
	for k := range regressions {
		regressions[k] = meanflow.NewRegression(m.Grid, m.Grid.Refined(2))
	}
	filter, near := infer.Filter{Ensemble: infer.NewEnsemble(scales, m)}, scaling.Surroundings(scales)
	for fold, tracks := range sampling.NewFolds(sample.Tracks(), sampling.FoldCount) {
		for _, piece := range sampling.Join(tracks) {
			labels := make([]int, len(piece.Points))
			for point, p := range filter.Probabilities(piece.Points, piece.Covariates, false) {
				labels[point] = floats.MaxIdx(p)
			}
			for step := range scales.ValidSteps(piece.Points) {
				if near.Admits(&step.Step) {
					regressions[labels[step.Point]].Add(fold, meanflow.Observation{Place: step.Place, Velocity: step.Velocity, Intervals: step.Intervals / (1 + step.Floor)})
				}
			}
		}
	}
	var unresolved, smoothedAway float64
	for _, r := range regressions {
		_, own := r.CrossValidate(0, false)
		_, local := r.CrossValidate(0, true)
		_, fine := r.CrossValidate(1, false)
		unresolved += fine - own
		smoothedAway += own - local
	}
	return max(unresolved, 0) > smoothedAway/4
}

// flowToSum is the emission under which a pass takes the flow's statistics. For local likelihood it has
// unit noise, so that they are plain moments of the residuals, but for a factor 1/(1 + f/t²) in place
// of each precision.
func flowToSum(m *model.Member) model.Emission {
	if !m.LocalFlow {
		return m.Flow
	}
	identity := slices.Repeat([]plane.Sym{plane.Diagonal(1)}, m.Grid.Nodes())
	emission := make(model.Emission, m.Fields)
	for k, field := range m.Flow {
		emission[k] = model.Field{Mean: field.Mean, Noise: identity}
	}
	return emission
}

// weighByDuration multiplies each step's field probabilities by its duration.
func weighByDuration[F simd.Float](c *kernel.Chain[F], b *kernel.Batch[F]) {
	for row := range b.Len() {
		weight, backward := F(b.Duration(row)), c.BackwardMessage(row)
		for k := range backward {
			backward[k] *= weight
		}
	}
}

// mapStatistics are those behind a member's Map, from a pass with its flow. Weights are scaled to add
// up to the steps.
func (t *Totals) mapStatistics(scales *model.Scales, m *model.Member) []kernel.FieldStatistics {
	if !m.Autoregressive {
		return t.Emission.ByField()
	}
	sums, elapsed := t.Flow.ByField(), 1e-300
	for k := range sums {
		elapsed += sums[k].Weight
	}
	for k := range sums {
		sums[k].ScaleNodes(float64(t.Steps) / elapsed)
		if m.LocalFlow {
			localise(sums[k].Nodes, &m.Grid, &m.Flow[k], scales.Floor)
		}
	}
	return sums
}

// localise turns sums that were taken under unit noise into those of the local likelihood.
func localise(nodes []kernel.NodeStatistics, g *grid.Grid, field *model.Field, floor float64) {
	// Residuals are from the interpolated mean. Adding its excess over a node's own makes them the node's.
	kernel.EachCoupling(g, func(a, b, node, entry int) {
		excess := field.Mean[b].Sub(field.Mean[a]).Scale(nodes[node].Information[entry].XX)
		nodes[a].Gradient = nodes[a].Gradient.Add(excess)
		nodes[b].Gradient = nodes[b].Gradient.Sub(excess)
	})
	for n, moments := range nodes {
		const negligible = 1e-9 // and for a difference of sums, rounding
		nodes[n] = kernel.NodeStatistics{}
		mass, weight := moments.Expected.XX, moments.Weight
		if min(mass, weight) < negligible {
			continue
		}
		// These are the sums of a Gaussian with the node's noise, for its moments.
		precision := field.Noise[n].Inverse()
		squares := moments.Observed.Scale((1 + floor) / mass).Sub(plane.Diagonal(floor)).Clip(0)
		nodes[n] = kernel.NodeStatistics{
			Information: [kernel.StencilEntries]plane.Sym{precision.Scale(weight)},
			Gradient:    precision.Apply(moments.Gradient.Scale(1 / mass)).Scale(weight),
			Weight:      weight, Expected: precision.Scale(weight), Observed: precision.Around(squares).Scale(weight),
		}
	}
}

// fitFlow refits a member's Flow. That is outside the objective, so its prior stays current.
func (r *Run) fitFlow(m *model.Member, t *Totals, threads int) model.Emission {
	sums := r.PowerPrior.addSupport(t.mapStatistics(r.Scales, m))
	return r.eachField(m.Flow, sums, newFieldPriors(r.Scales, m.Flow, sums), threads, func(s *fieldStep) {
		if r.PowerPrior != nil {
			r.PowerPrior.field(r.PowerPrior.Member.Flow, s.index, &r.Settings).addTo(s)
		}
		s.fitMean(false)
		switch {
		case r.Age == 0:
		case r.isGlobal():
			s.fitGlobalNoise()
		case m.LocalFlow:
			s.fitLocalNoise()
		default:
			MM{}.fitNoise(s, t)
		}
	})
}

// fitLocalNoise is the closed form S R S / W, which holds since M is W S^-1 for a node of weight W.
func (s *fieldStep) fitLocalNoise() {
	for n, noise := range s.old.Noise {
		if s.weight(n) > leastWeight {
			_, observed := s.withPrior(n)
			s.next.Noise[n] = s.conditioned(noise.Around(observed).Scale(1 / s.weight(n)))
		}
	}
}
