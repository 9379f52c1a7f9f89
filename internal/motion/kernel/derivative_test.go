package kernel_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/testkit"
)

var symBasis = [3]plane.Sym{{XX: 1}, {XY: 1}, {YY: 1}}

func noiseChange(node, e int) func(*model.Field, float64) {
	return func(f *model.Field, by float64) { f.Noise[node] = f.Noise[node].Add(symBasis[e].Scale(by)) }
}

func noiseGradient(sums *kernel.NodeStatistics, e int) float64 {
	return sums.Observed.Sub(sums.Expected).Dot(symBasis[e]) / 2
}

// slopeBy is the central difference of value, by one of a member's transitions or effects.
func slopeBy(m *model.Member, value func(*model.Member) float64, number func(*model.Member) *float64) float64 {
	const nudge = 1e-6
	at := func(by float64) float64 {
		moved := *m
		moved.Transition, moved.Effects = slices.Clone(m.Transition), slices.Clone(m.Effects)
		*number(&moved) += by
		return value(&moved)
	}
	return (at(nudge) - at(-nudge)) / (2 * nudge)
}

// firstStepsUnder sums their log densities under a member's field, times that field's probability by a filter.
func firstStepsUnder(m *model.Member, field int, filter *infer.Filter, pieces []sampling.Piece) (total float64) {
	for _, piece := range pieces {
		var c model.Cursor
		var step model.Step
		filter.Scales.Advance(&c, &m.Spec, piece.Points[0], &step)
		filter.Scales.Advance(&c, &m.Spec, piece.Points[1], &step)
		for _, p := range filter.Probabilities(piece.Points, piece.Covariates, true) {
			total += p[field] * m.Initial()[field].LogDensity(&m.Grid, &step)
			break
		}
	}
	return total
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	const k, node = 1, 5
	for i, spec := range motiontest.Specs(3) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			pieces := motiontest.Wander(3, 30, 10, spec.Timed)
			m, data := motiontest.Member(7, spec), load[float64](t, motiontest.Scales(), spec, pieces)
			totals := sum(t, data, fit.Pass{Member: m})
			sums := totals.Emission.ByField()[k]
			likelihood := func(m *model.Member) float64 { return sum(t, data, fit.Pass{Member: m, ScoreOnly: true}).LogLikelihood }
			check := func(name string, got float64, change func(*model.Field, float64)) {
				t.Helper()
				testkit.Near(t, "the gradient by "+name, got, motiontest.Slope(m, k, likelihood, change), 1e-6)
			}
			for origin := range spec.Origins() {
				for term, gradient := range totals.Switching.EffectsOn(&spec, origin, k).Score {
					want := slopeBy(m, likelihood, func(m *model.Member) *float64 { return &m.EffectsOn(origin, k)[term] })
					testkit.Near(t, "the gradient by an effect", gradient, want, 1e-6)
				}
			}
			for state := range spec.States() {
				if tilted := state < spec.Fields && spec.Tilted() && !spec.Behavioural || state == spec.Fields && spec.Design != nil; tilted {
					at := (node*spec.States()+state)*spec.Fields + k
					want := slopeBy(m, likelihood, func(m *model.Member) *float64 { return &m.Transition[at] })
					testkit.Near(t, "the gradient by B", totals.Transitions[at]-totals.Switching.Exposure[at], want, 1e-6)
				}
			}
			if spec.Behavioural {
				// The statistics leave out first steps, whose emission also follows a state's parameters.
				filter := infer.Filter{Ensemble: infer.NewEnsemble(motiontest.Scales(), m)}
				whole := likelihood
				likelihood = func(moved *model.Member) float64 { return whole(moved) - firstStepsUnder(moved, k, &filter, pieces) }
				check("a state's mean", sums.Heading.Gradient[0], func(f *model.Field, by float64) { f.HeadingCoefficients[0] += by })
				check("its elongation", sums.Heading.ElongationScore[0], func(f *model.Field, by float64) { f.Elongation[0] += by })
				check("its log scale", sums.ScaleScore[0], func(f *model.Field, by float64) {
					f.Noise = slices.Repeat([]plane.Sym{f.Noise[0].Scale(math.Exp(by))}, len(f.Noise))
				})
				return
			}
			for e := range symBasis {
				check("the noise", noiseGradient(&sums.Nodes[node], e), noiseChange(node, e))
			}
			check("the mean", sums.Nodes[node].Gradient.Y, func(f *model.Field, by float64) { f.Mean[node].Y += by })
			for j := range feature.NumRegressors {
				if spec.Autoregressive {
					check("the autoregression", sums.RegressorGradient[j].X, func(f *model.Field, by float64) { f.Autoregression[j].X += by })
				}
			}
			for _, c := range spec.Covariates() {
				score := sums.ScaleScore
				check("a scale coefficient", score[c+1]-m.Emission[k].CovariateMeans[c]*score[0], func(f *model.Field, by float64) { f.ScaleCoefficients[c] += by })
			}
			if heading := sums.Heading; spec.Heading {
				for j, gradient := range heading.Gradient {
					check("a heading coefficient", gradient, func(f *model.Field, by float64) { f.HeadingCoefficients[j] += by })
				}
				score := heading.ElongationScore
				check("the elongation", score[0], func(f *model.Field, by float64) { f.Elongation[0] += by })
				for j, c := range feature.ElongationCovariates {
					check("its slope", score[j+1]-m.Emission[k].CovariateMeans[c]*score[0], func(f *model.Field, by float64) { f.Elongation[j+1] += by })
				}
			}
			if spec.Switching {
				score, _ := totals.Switching.OfField(k)
				for j, gradient := range score {
					check("a switching coefficient", gradient, func(f *model.Field, by float64) { f.Switching[j] += by })
				}
			}
			if spec.Student {
				check("the degrees of freedom", sums.FreedomScore, func(f *model.Field, by float64) { f.InverseFreedom = 1 / (1/f.InverseFreedom + by) })
			}
		})
	}
}

// With one field the labels cannot move, so the likelihood's second derivatives are the M step's.
func TestHessianMatchesFiniteDifferences(t *testing.T) {
	for _, spec := range []model.Spec{motiontest.Specs(1)[0], motiontest.Specs(1)[2], motiontest.Specs(1)[3], motiontest.Specs(1)[5]} {
		m, data := motiontest.Member(7, spec), load[float64](t, motiontest.Scales(), spec, motiontest.Wander(3, 30, 10, spec.Timed))
		totals := sum(t, data, fit.Pass{Member: m, Curvature: true})
		sums := totals.Emission.ByField()[0]
		kernel.EachCoupling(&spec.Grid, func(a, b, node, entry int) {
			at := func(m *model.Member) *kernel.NodeStatistics {
				return &sum(t, data, fit.Pass{Member: m}).Emission.ByField()[0].Nodes[a]
			}
			c := totals.Curvature[node*kernel.StencilEntries+entry]
			for e := range symBasis {
				for f := range symBasis {
					want := motiontest.Slope(m, 0, func(m *model.Member) float64 { return noiseGradient(at(m), e) }, noiseChange(b, f))
					testkit.Near(t, "the Hessian by the noise", c.Expected.At(e, f)/2-c.Observed.At(e, f), want, 1e-5)
				}
			}
			want := motiontest.Slope(m, 0, func(m *model.Member) float64 { return at(m).Gradient.X }, func(f *model.Field, by float64) { f.Mean[b].Y += by })
			testkit.Near(t, "the Hessian by the mean", -sums.Nodes[node].Information[entry].XY, want, 1e-6)
		})
	}
}

func TestHeadingInformationMatchesFiniteDifferences(t *testing.T) {
	const node = 5
	spec := motiontest.Specs(1)[5]
	m, data := motiontest.Member(7, spec), load[float64](t, motiontest.Scales(), spec, motiontest.Wander(3, 30, 10, false))
	at := func(m *model.Member) *kernel.HeadingStatistics {
		return sum(t, data, fit.Pass{Member: m}).Emission.ByField()[0].Heading
	}
	sums := at(m)
	for i := range sums.Gradient {
		check := func(name string, got float64, change func(*model.Field, float64)) {
			want := motiontest.Slope(m, 0, func(m *model.Member) float64 { return at(m).Gradient[i] }, change)
			testkit.Near(t, "the information with "+name, -got, want, 1e-6)
		}
		check("the mean", sums.NodeCross[node][i].Y, func(f *model.Field, by float64) { f.Mean[node].Y += by })
		for r := range sums.RegressorCross {
			check("the autoregression", sums.RegressorCross[r][i].X, func(f *model.Field, by float64) { f.Autoregression[r].X += by })
		}
		for j, information := range sums.Information[i] {
			check("a heading coefficient", information, func(f *model.Field, by float64) { f.HeadingCoefficients[j] += by })
		}
	}
}

func TestBackendsAgree(t *testing.T) {
	for _, fields := range []int{1, 3, 8, 13, 16, 35} {
		for _, spec := range motiontest.Specs(fields) {
			pieces := motiontest.Wander(5, 25, 20, spec.Timed)
			pass := fit.Pass{Member: motiontest.Member(3, spec), Flow: spec.Autoregressive}
			want := sum(t, load[float64](t, motiontest.Scales(), spec, pieces), pass)
			motiontest.EachBackend(t, func(t *testing.T) {
				for tolerance, data := range map[float64]fit.Data{2e-4: load[float32](t, motiontest.Scales(), spec, pieces), 1e-11: load[float64](t, motiontest.Scales(), spec, pieces)} {
					got, name := sum(t, data, pass), fmt.Sprintf("%T, %+v: ", data, spec)
					testkit.Near(t, name+"the likelihood", got.LogLikelihood, want.LogLikelihood, tolerance)
					for _, pair := range [][2][]float64{
						{got.Transitions, want.Transitions}, {got.Emission.Node, want.Emission.Node}, {got.Emission.Field, want.Emission.Field}, {got.Flow.Node, want.Flow.Node},
						{got.Emission.Heading, want.Emission.Heading}, {got.Switching.Exposure, want.Switching.Exposure}, {got.Switching.Field, want.Switching.Field},
						{got.Switching.Effects, want.Switching.Effects},
					} {
						size := 1 + floats.Norm(pair[1], math.Inf(1))
						testkit.Near(t, name+"the error in the sums", floats.Distance(pair[0], pair[1], 2)/size, 0, tolerance)
					}
				}
			})
		}
	}
}
