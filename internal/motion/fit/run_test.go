package fit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/testkit"
)

func load[F float32 | float64](t *testing.T, scales *model.Scales, spec model.Spec, pieces []sampling.Piece) *Memory[F] {
	t.Helper()
	return testkit.Must(Load[F](t.Context(), scales, &spec, pieces, 0))
}

func sum(t *testing.T, data Data, pass Pass) *Totals {
	t.Helper()
	totals := testkit.Must(data.Sum(t.Context(), []*Pass{&pass}))
	return totals[0]
}

// iterate runs a member to the end of its iterations.
func iterate[F float32 | float64](t *testing.T, data *Memory[F], r *Run) *Run {
	t.Helper()
	testkit.Check(t, (&Driver{Runs: []*Run{r}}).iterate(t.Context(), data, 1))
	return r
}

func started[F float32 | float64](data *Memory[F], scales *model.Scales, spec model.Spec, settings Settings) *Run {
	return newRun(scales, spec, settings, newKMeans(data, scales, &spec, Clustering{}, rand.New(rand.NewPCG(1, 1))))
}

func TestTheObjectiveNeverFallsAfterTheWarmUp(t *testing.T) {
	scales := motiontest.Scales()
	for i, spec := range motiontest.Specs(3) {
		data := load[float64](t, scales, spec, motiontest.Wander(1, 100, 15, spec.Timed))
		for _, settings := range []Settings{{Global: true}, {Solver: MM{}}, {Solver: Gradient{}}, {Solver: Newton{Exact: true}}, {Solver: Newton{}}} {
			if spec.Tilted() && settings.Solver != (MM{}) { // the tilts owe nothing to the solver
				continue
			}
			settings.NoiseWeight, settings.Iterations = DefaultNoiseWeight, 40
			r := iterate(t, data, started(data, scales, spec, settings))
			name := fmt.Sprintf("spec %d, %+v", i, settings)
			for j, objective := range r.Objective[1:] {
				if !(objective >= r.Objective[j]-rounding) {
					t.Errorf("%s: the objective falls from %v to %v", name, r.Objective[j], objective)
				}
			}
			// Only accepted members are on the curve, so it says little unless nearly all are.
			if rejected := r.Passes - warmUpdates - len(r.Objective); rejected > 8 || !spec.Autoregressive && !spec.Timed && settings.Solver == (MM{}) && rejected > 0 {
				t.Errorf("%s: %d steps were rejected", name, rejected)
			}
			totals := sum(t, data, Pass{Member: r.best(), ScoreOnly: true})
			objective := (totals.LogLikelihood + r.logPrior(r.best())) / float64(totals.Steps)
			testkit.Near(t, name+": the last objective", r.Objective[len(r.Objective)-1], objective, 1e-12)
		}
	}
}

func TestSolversReachOneOptimum(t *testing.T) {
	scales, spec := motiontest.Scales(), motiontest.Specs(2)[0]
	data := load[float64](t, scales, spec, motiontest.Wander(2, 150, 15, false))
	warm := iterate(t, data, started(data, scales, spec, Settings{Solver: MM{}, NoiseWeight: DefaultNoiseWeight, Iterations: warmUpdates}))
	var runs []*Run
	for _, solver := range []NoiseSolver{MM{}, Gradient{}, Newton{Exact: true}, Newton{}} {
		r := *warm
		r.Solver, r.Iterations, r.Tolerance = solver, 3000, 1e-12
		runs = append(runs, iterate(t, data, &r))
		testkit.Near(t, fmt.Sprintf("the optimum of %#v", solver), r.Objective[len(r.Objective)-1], runs[0].Objective[len(runs[0].Objective)-1], 1e-8)
		for k, field := range r.best().Emission {
			for n, noise := range field.Noise {
				testkit.Near(t, "a node's noise, against MM's", noise.Inverse().Dot(runs[0].best().Emission[k].Noise[n]), 2, 1e-3)
			}
		}
		t.Logf("%#v took %d iterations", solver, r.Passes-warmUpdates)
	}
}

// Equation (7) of Barata, Lemos and Marques: a field's covariance is the mean of r r', weighted by
// the field's probability.
func TestGlobalCovarianceIsTheWeightedMeanSquare(t *testing.T) {
	scales, spec, pieces := motiontest.Scales(), motiontest.Specs(2)[0], motiontest.Wander(2, 100, 15, false)
	data := load[float64](t, scales, spec, pieces)
	m := iterate(t, data, started(data, scales, spec, Settings{Global: true, Iterations: 200})).best()
	f := &infer.Filter{Ensemble: infer.NewEnsemble(scales, m)}
	var squares [2]plane.Sym
	var weights [2]float64
	for _, piece := range pieces {
		for point, p := range f.Probabilities(piece.Points, piece.Covariates, true) {
			velocity := model.PlaceOf(piece.Points[point]).Sub(model.PlaceOf(piece.Points[point-1])).Scale(1 / scales.Unit)
			for k, w := range p {
				mean, _ := m.Emission[k].At(&m.Grid, scales.StepFrom(&m.Grid, model.PlaceOf(piece.Points[point-1])))
				squares[k], weights[k] = squares[k].Add(velocity.Sub(mean).Outer().Scale(w)), weights[k]+w
			}
		}
	}
	for k, square := range squares {
		_, got := m.Emission[k].At(&m.Grid, scales.StepFrom(&m.Grid, plane.Vec{X: 3, Y: 3}))
		miss := got.Sub(square.Scale(1 / weights[k]))
		testkit.Near(t, "the squared error", miss.Dot(miss)/got.Dot(got), 0, 1e-16)
	}
}

func TestAnEmptyFieldTakesHalfOfABusyOne(t *testing.T) {
	scales, spec := motiontest.Scales(), motiontest.Specs(3)[0]
	data := load[float64](t, scales, spec, motiontest.Wander(2, 100, 15, false))
	r := started(data, scales, spec, Settings{Solver: MM{}, NoiseWeight: DefaultNoiseWeight, Iterations: globalUpdates - 1})
	iterate(t, data, r)
	r.Member = motiontest.Changed(r.Member, 2, func(f *model.Field) { f.Mean = slices.Repeat([]plane.Vec{{X: 50}}, len(f.Mean)) })
	r.Iterations = warmUpdates + 2
	if support := sum(t, data, Pass{Member: iterate(t, data, r).best()}).Emission.ByField()[2].Weight; !(support >= 50) {
		t.Errorf("the field has %v steps", support)
	}
}

func TestLeastSquaresEndsInOneStep(t *testing.T) {
	spec, scales := motiontest.Specs(1)[3], motiontest.Scales()
	m, data := motiontest.Member(7, spec), load[float64](t, scales, spec, motiontest.Wander(3, 60, 10, false))
	sums := sum(t, data, Pass{Member: m}).Emission.ByField()
	prior := &Prior{Fields: newFieldPriors(scales, m.Emission, sums), Diffuse: make([]float64, spec.Grid.Nodes()), Transition: []float64{1, 1}}
	step := fieldStep{systems: new(systems), grid: &spec.Grid, sums: &sums[0], prior: &prior.Fields[0], old: &m.Emission[0], next: m.Emission[0].Clone()}
	step.fitMean(true)
	objective := func(m *model.Member) float64 {
		return sum(t, data, Pass{Member: m, ScoreOnly: true}).LogLikelihood + prior.logDensity(m, &Settings{})
	}
	solved := motiontest.Changed(m, 0, func(f *model.Field) { *f = step.next })
	for _, change := range []func(*model.Field, float64){
		func(f *model.Field, by float64) { f.Mean[0].X += by }, func(f *model.Field, by float64) { f.Mean[6].Y += by },
		func(f *model.Field, by float64) { f.Autoregression[0].X += by }, func(f *model.Field, by float64) { f.Autoregression[3].Y += by },
	} {
		testkit.Near(t, "the share of the gradient that is left", motiontest.Slope(solved, 0, objective, change)/motiontest.Slope(m, 0, objective, change), 0, 1e-3)
	}
}
