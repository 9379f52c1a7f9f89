package fit

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/simd"
)

// The priors' strengths.
const (
	// DefaultNoiseWeight is that of the inverse Wishart prior about a field's pooled noise, in steps.
	DefaultNoiseWeight = 8
	// autoregressionWeight is in steps, towards the mean over the fields.
	autoregressionWeight = 1
	// smoothness is the precision of neighbouring means' difference, in pooled precisions.
	smoothness = 2
	// coefficientPrecision is that of a scale coefficient, about the mean over the fields.
	coefficientPrecision = 10
	// freedomPrecision is that of the inverse degrees of freedom, about usualInverseFreedom.
	freedomPrecision, usualInverseFreedom = 20, 0.2
)

// A Prior's modes and weights come from the data during the warm-up (empirical Bayes). After it they
// are fixed, so that there is one objective.
type Prior struct {
	Fields []FieldPrior
	// Diffuse is the variance added to the mode of the noise at each node, for want of data near it.
	Diffuse []float64
	// Transition is the mode of the Dirichlet prior: the probability of each field by state, over all nodes.
	Transition []float64
}

// A FieldPrior shrinks one field towards smoothness, its own pooled noise, and the dynamics of all.
type FieldPrior struct {
	Pooled plane.Sym
	// Smoothness is the precision of the difference between neighbouring means: a Gaussian Markov random field.
	Smoothness              plane.Sym
	Autoregression          [feature.NumRegressors]plane.Vec
	AutoregressionPrecision [feature.NumRegressors]plane.Sym
	ScaleCoefficients       [feature.NumCovariates]float64
	// Heading is nil without those terms.
	Heading *HeadingPrior
}

func (p *FieldPrior) noiseMode(diffuse float64) plane.Sym {
	return p.Pooled.Add(plane.Diagonal(diffuse))
}

// diffuseVariance is exp(-4s) times that of the scales, where s is the support of all fields over the
// nodes around each one.
func diffuseVariance(scales *model.Scales, g *grid.Grid, sums []kernel.FieldStatistics) []float64 {
	support := make([]float64, g.Nodes())
	for k := range sums {
		for n := range support {
			support[n] += sums[k].Nodes[n].Weight
		}
	}
	variance := sumAround(g, support)
	for n, around := range variance {
		variance[n] = scales.Diffuse * math.Exp(-4*min(around, 100))
	}
	return variance
}

// sumAround adds up the values of the 3 by 3 nodes about each.
func sumAround(g *grid.Grid, values []float64) []float64 {
	sums := make([]float64, len(values))
	for n := range sums {
		for m := range g.Around(n) {
			sums[n] += values[m]
		}
	}
	return sums
}

func newFieldPriors(scales *model.Scales, emission model.Emission, sums []kernel.FieldStatistics) []FieldPrior {
	var shared FieldPrior
	total := 0.0
	for k, f := range emission {
		weight := sums[k].Weight + 1e-9
		total += weight
		for r, column := range f.Autoregression {
			shared.Autoregression[r] = shared.Autoregression[r].Toward(column, weight/total)
		}
		for c, g := range f.ScaleCoefficients {
			shared.ScaleCoefficients[c] += (g - shared.ScaleCoefficients[c]) * weight / total
		}
	}
	priors := slices.Repeat([]FieldPrior{shared}, len(emission))
	for k, f := range emission {
		p, support := &priors[k], 0.0
		for n, noise := range f.Noise {
			weight := sums[k].Nodes[n].Weight + 1e-12
			support += weight
			p.Pooled = p.Pooled.Toward(noise, weight/support)
		}
		p.Smoothness = p.Pooled.Add(plane.Diagonal(scales.Floor)).Inverse().Scale(smoothness)
		for r := range p.AutoregressionPrecision {
			// As much as so many of the field's average steps tell, and never nothing.
			each := sums[k].RegressorInformation[r][r].Scale(1 / (support + 1))
			p.AutoregressionPrecision[r] = each.Scale(autoregressionWeight).Add(plane.Diagonal(0.1))
		}
	}
	if sums[0].Heading != nil {
		setHeadingPriors(priors, emission, sums)
	}
	return priors
}

// logDensity is the prior's part of the objective, up to a constant.
func (p *Prior) logDensity(m *model.Member, settings *Settings) (total float64) {
	for k := range m.Emission {
		f, prior := &m.Emission[k], &p.Fields[k]
		if off := f.InverseFreedom - usualInverseFreedom; m.Student {
			total -= freedomPrecision * off * off / 2
		}
		for c, g := range f.ScaleCoefficients {
			off := g - prior.ScaleCoefficients[c]
			total -= coefficientPrecision * off * off / 2
		}
		if m.Behavioural {
			continue
		}
		for a, b := range m.Grid.Edges() {
			total -= prior.Smoothness.Dot(f.Mean[a].Sub(f.Mean[b]).Outer()) / 2
		}
		for n, noise := range f.Noise {
			if mode := prior.noiseMode(p.Diffuse[n]); !settings.Global {
				total -= settings.NoiseWeight * (math.Log(noise.Det()/mode.Det()) + noise.Inverse().Dot(mode) - 2) / 2
			}
		}
		for r, column := range f.Autoregression {
			total -= prior.AutoregressionPrecision[r].Dot(column.Sub(prior.Autoregression[r]).Outer()) / 2
		}
		total += prior.Heading.logDensity(f)
	}
	logs, modeLogs := make([]float64, len(p.Transition)), make([]float64, len(p.Transition))
	simd.Log(simd.Best, modeLogs, p.Transition)
	for node := range slices.Chunk(m.Transition, len(logs)) {
		simd.Log(simd.Best, logs, node)
		for i, mode := range p.Transition {
			total += model.DirichletWeight * mode * (logs[i] - modeLogs[i])
		}
		if m.Behavioural { // every node has the same
			break
		}
	}
	return total
}
