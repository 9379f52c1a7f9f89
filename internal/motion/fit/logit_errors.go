package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
)

// A parameter is one number of a member.
type parameter struct {
	// move changes it, in a member that shares no part.
	move func(m *model.Member, by float64)
	// gradient is that of the log likelihood.
	gradient func(*Totals) float64
	// precision is the prior's.
	precision float64
}

// stateParameters are the mean of a behavioural state, its log scale, and its log elongation.
var stateParameters = []func(k int) parameter{
	func(k int) parameter {
		return parameter{
			move:     func(m *model.Member, by float64) { m.Emission[k].HeadingCoefficients[0] += by },
			gradient: func(t *Totals) float64 { return t.Emission.ByField()[k].Heading.Gradient[0] },
		}
	},
	func(k int) parameter {
		return parameter{
			move: func(m *model.Member, by float64) {
				for n, noise := range m.Emission[k].Noise {
					m.Emission[k].Noise[n] = noise.Scale(math.Exp(by))
				}
			},
			gradient: func(t *Totals) float64 { return t.Emission.ByField()[k].ScaleScore[0] },
		}
	},
	func(k int) parameter {
		return parameter{
			move:     func(m *model.Member, by float64) { m.Emission[k].Elongation[0] += by },
			gradient: func(t *Totals) float64 { return t.Emission.ByField()[k].Heading.ElongationScore[0] },
		}
	},
}

// freeParameters lists the effects on transitions, but for those on a reference: staying, or entering the first field.
// The emissions of behavioural states follow, since doubt about them is doubt about the labels.
func freeParameters(spec *model.Spec) (all []parameter) {
	for origin := range spec.Origins() - 1 {
		for k := range spec.Fields {
			for term := 0; term < spec.EffectTerms() && k != origin; term++ {
				all = append(all, parameter{
					move:      func(m *model.Member, by float64) { m.EffectsOn(origin, k)[term] += by },
					gradient:  func(t *Totals) float64 { return t.Switching.EffectsOn(spec, origin, k).Score[term] },
					precision: effectPrecision(spec, origin) / 2 * float64(min(term, 1)), // for a difference of two
				})
			}
		}
	}
	for k := 0; k < spec.Fields && spec.Behavioural; k++ {
		for _, of := range stateParameters {
			all = append(all, of(k))
		}
	}
	return all
}

// logitErrors are standard errors by the delta method, from the observed information of the marginal likelihood,
// which allows for the labels being unknown. That is found by finite differences of the gradient, on as many
// steps as can be afforded.
func logitErrors(ctx context.Context, scales *model.Scales, sample *sampling.Sample, e *model.Estimate, threads int) ([]float64, error) {
	const mostParameters, affordable, fewestSteps, nudge = 400, 40_000_000, 8000, 1e-6
	parameters := freeParameters(&e.Spec)
	n := len(parameters)
	if e.Fields == 1 || n > mostParameters {
		return nil, nil
	}
	data, err := Load[float64](ctx, scales, &e.Spec, sample.Leading(max(affordable/(n*e.Fields), fewestSteps)).Pieces, threads)
	if err != nil {
		return nil, err
	}
	// gradient is for all the steps that were fitted.
	gradient := func(m *model.Member) (slopes []float64, err error) {
		totals, err := data.Sum(ctx, []*Pass{{Member: m}})
		if err != nil {
			return nil, err
		}
		for _, p := range parameters {
			slopes = append(slopes, p.gradient(totals[0])*float64(e.Steps)/float64(max(totals[0].Steps, 1)))
		}
		return slopes, nil
	}
	slopes, err := gradient(&e.Member)
	if err != nil {
		return nil, err
	}
	logits := e.Logits()
	hessian, jacobian := mat.NewDense(n, n, nil), mat.NewDense(n, len(logits), nil)
	for i, p := range parameters {
		moved := unshared(&e.Member)
		p.move(moved, nudge)
		next, err := gradient(moved)
		if err != nil {
			return nil, err
		}
		floats.SubTo(hessian.RawRowView(i), next, slopes)
		floats.SubTo(jacobian.RawRowView(i), moved.Logits(), logits)
	}
	information := mat.NewSymDense(n, nil)
	for i, p := range parameters {
		for j := range i + 1 {
			information.SetSym(i, j, -(hessian.At(i, j)+hessian.At(j, i))/(2*nudge))
		}
		information.SetSym(i, i, information.At(i, i)+p.precision)
	}
	jacobian.Scale(1/nudge, jacobian)
	return deltaMethod(information, jacobian), nil
}

func unshared(m *model.Member) *model.Member {
	own := *m
	own.Effects, own.Emission = slices.Clone(m.Effects), slices.Clone(m.Emission)
	for k := range own.Emission {
		own.Emission[k] = own.Emission[k].Clone()
	}
	return &own
}

// deltaMethod gives the root of j' I^-1 j for each column j. Information from a sample, or short of the optimum, can be
// indefinite, so each eigenvalue counts by its size.
func deltaMethod(information *mat.SymDense, jacobian *mat.Dense) []float64 {
	const least = 1e-3
	var eigen mat.EigenSym
	if !eigen.Factorize(information, true) {
		return nil
	}
	var vectors, projected mat.Dense
	eigen.VectorsTo(&vectors)
	projected.Mul(vectors.T(), jacobian)
	variances := make([]float64, projected.RawMatrix().Cols)
	for i, value := range eigen.Values(nil) {
		for j, slope := range projected.RawRowView(i) {
			variances[j] += slope * slope / max(math.Abs(value), least)
		}
	}
	for j, variance := range variances {
		variances[j] = math.Sqrt(variance)
	}
	return variances
}
