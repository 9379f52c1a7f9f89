package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
)

// A PowerPrior makes an old member the prior of a run. At each node the old posterior is raised to the
// power Kept, and the usual prior makes up the rest. The old steps then count as pseudo-steps with
// the old member's mean and noise. A nil PowerPrior does nothing.
type PowerPrior struct {
	Member *model.Member
	// Kept is, for each node, the share of the old evidence that still counts.
	Kept []float64
	// Support, Counts and Observed are the old estimate's, times Kept.
	Support          [][]float64
	Counts, Observed []float64
}

func newPowerPrior(old *model.Estimate, kept []float64) *PowerPrior {
	p := &PowerPrior{Member: &old.Member, Kept: kept, Counts: slices.Clone(old.Counts), Observed: slices.Clone(old.Observed)}
	for _, support := range old.Support {
		p.Support = append(p.Support, floats.MulTo(make([]float64, len(kept)), support, kept))
	}
	for _, counts := range [][]float64{p.Counts, p.Observed} {
		for i := range counts {
			counts[i] *= kept[i/(old.States()*old.Fields)]
		}
	}
	return p
}

// addSupport counts the pseudo-steps among the real ones.
func (p *PowerPrior) addSupport(sums []kernel.FieldStatistics) []kernel.FieldStatistics {
	if p == nil {
		return sums
	}
	for k, support := range p.Support {
		for n, weight := range support {
			sums[k].Nodes[n].Weight += weight
			sums[k].Weight += weight
		}
	}
	return sums
}

func (p *PowerPrior) addCounts(sums transitionSums) {
	if p != nil {
		sums.add(p.Counts)
	}
}

// withObserved is the sum of those and some counts.
func (p *PowerPrior) withObserved(counts []float64) []float64 {
	if p == nil || p.Observed == nil {
		return counts
	}
	return floats.AddTo(make([]float64, len(counts)), counts, p.Observed)
}

// centreAutoregression centres the priors on the old coefficients. A pseudo-step tells as much about
// them as an average new step does.
func (p *PowerPrior) centreAutoregression(priors []FieldPrior, sums []kernel.FieldStatistics) {
	if p == nil {
		return
	}
	for k := range priors {
		prior, old := &priors[k], floats.Sum(p.Support[k])
		for r, precision := range prior.AutoregressionPrecision {
			each := sums[k].RegressorInformation[r][r].Scale(1 / (sums[k].Weight - old + 1))
			prior.AutoregressionPrecision[r] = precision.Add(each.Add(plane.Diagonal(0.1)).Scale(old))
			prior.Autoregression[r] = prior.Autoregression[r].Toward(p.Member.Emission[k].Autoregression[r], old/(old+autoregressionWeight))
		}
		if heading := prior.Heading; heading != nil {
			heading.addSteps(old, sums[k].Heading, sums[k].Weight-old)
			for i, coefficient := range p.Member.Emission[k].HeadingCoefficients {
				heading.Coefficients[i] += old / (old + headingWeight) * (coefficient - heading.Coefficients[i])
			}
		}
	}
}

// logDensity is what the power prior adds to the usual one's part of the objective.
func (p *PowerPrior) logDensity(m *model.Member, prior *Prior, settings *Settings) (total float64) {
	if p == nil {
		return 0
	}
	for k := range m.Emission {
		total += p.field(p.Member.Emission, k, settings).logDensity(&m.Emission[k], &m.Grid, &prior.Fields[k], prior.Diffuse)
	}
	for i, count := range p.Counts {
		if count > 0 {
			total += count * math.Log(m.Transition[i]/p.Member.Transition[i])
		}
	}
	return total
}

// A fieldPowerPrior is that of one field, about the old one.
type fieldPowerPrior struct {
	*model.Field
	kept, support []float64
	// noiseWeight is the usual prior's on each node's noise, which is none if the noise is global.
	noiseWeight float64
}

func (p *PowerPrior) field(old model.Emission, k int, settings *Settings) *fieldPowerPrior {
	f := &fieldPowerPrior{Field: &old[k], kept: p.Kept, support: p.Support[k]}
	if !settings.Global {
		f.noiseWeight = settings.NoiseWeight
	}
	return f
}

// squares is the matrix Q of a node's part of the objective, -(support log det S + tr(S^-1 Q))/2. The
// kept share of the usual prior moves from its mode to the old noise.
func (p *fieldPowerPrior) squares(n int, mean plane.Vec, mode plane.Sym) plane.Sym {
	squares := p.Noise[n].Add(mean.Sub(p.Mean[n]).Outer()).Scale(p.support[n])
	return squares.Add(p.Noise[n].Sub(mode).Scale(p.kept[n] * p.noiseWeight))
}

// edgeGradient keeps the smoothness prior from flattening the old mean again.
func (p *fieldPowerPrior) edgeGradient(a, b int, smoothness plane.Sym) plane.Vec {
	return smoothness.Apply(p.Mean[a].Sub(p.Mean[b])).Scale(min(p.kept[a], p.kept[b]))
}

// precisions are those that the pseudo-steps give each scale coefficient, and the inverse degrees of freedom.
func (p *fieldPowerPrior) precisions() (coefficient, freedom float64) {
	const information = 0.2 // of one step, for a covariate with a standard deviation of about a half
	steps := floats.Sum(p.support)
	return information * steps, freedomInformation(p.InverseFreedom, steps)
}

// addTo adds the gradient and curvature of logDensity to a field's sums, whose weights already count
// the pseudo-steps.
func (p *fieldPowerPrior) addTo(s *fieldStep) {
	nodes := s.sums.Nodes
	for n, noise := range s.old.Noise {
		sums, inverse := &nodes[n], noise.Inverse()
		sums.Information[0] = sums.Information[0].Add(inverse.Scale(p.support[n]))
		sums.Gradient = sums.Gradient.Add(inverse.Apply(p.Mean[n].Sub(s.old.Mean[n])).Scale(p.support[n]))
		sums.Expected = sums.Expected.Add(inverse.Scale(p.support[n]))
		sums.Observed = sums.Observed.Add(inverse.Around(p.squares(n, s.old.Mean[n], s.noiseMode(n))))
	}
	for a, b := range s.grid.Edges() {
		gradient := p.edgeGradient(a, b, s.prior.Smoothness)
		nodes[a].Gradient, nodes[b].Gradient = nodes[a].Gradient.Add(gradient), nodes[b].Gradient.Sub(gradient)
	}
	coefficient, freedom := p.precisions()
	t := s.old.InverseFreedom
	for c, g := range s.old.ScaleCoefficients {
		s.sums.ScaleScore[c+1] -= coefficient * (g - p.ScaleCoefficients[c])
		s.sums.ScaleInformation[c+1][c+1] += coefficient * (1 + 4*t) / (1 + 2*t)
	}
	if sums := s.sums.Heading; sums != nil {
		for i, e := range s.old.Elongation {
			sums.ElongationScore[i] -= coefficient * (e - p.Elongation[i])
			sums.ElongationInformation[i][i] += coefficient * (1 + 4*t) / (1 + 2*t)
		}
	}
	s.sums.FreedomScore += t * t * freedom * (t - p.InverseFreedom)
}

// logDensity is the field's part of the objective. It is zero at the old field.
func (p *fieldPowerPrior) logDensity(f *model.Field, g *grid.Grid, prior *FieldPrior, diffuse []float64) (total float64) {
	for n, noise := range f.Noise {
		mode := prior.noiseMode(diffuse[n])
		now, before := noise.Inverse().Dot(p.squares(n, f.Mean[n], mode)), p.Noise[n].Inverse().Dot(p.squares(n, p.Mean[n], mode))
		total -= (p.support[n]*math.Log(noise.Det()/p.Noise[n].Det()) + now - before) / 2
	}
	for a, b := range g.Edges() {
		total += p.edgeGradient(a, b, prior.Smoothness).Dot(f.Mean[a].Sub(f.Mean[b]).Sub(p.Mean[a].Sub(p.Mean[b])))
	}
	coefficient, freedom := p.precisions()
	gOff, tOff := floats.Distance(f.ScaleCoefficients[:], p.ScaleCoefficients[:], 2), f.InverseFreedom-p.InverseFreedom
	eOff := floats.Distance(f.Elongation[:], p.Elongation[:], 2)
	return total - (coefficient*(gOff*gOff+eOff*eOff)+freedom*tOff*tOff)/2
}
