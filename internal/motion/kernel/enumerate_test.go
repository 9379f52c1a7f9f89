package kernel_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

func load[F float32 | float64](t *testing.T, scales *model.Scales, spec model.Spec, pieces []sampling.Piece) *fit.Memory[F] {
	t.Helper()
	return testkit.Must(fit.Load[F](t.Context(), scales, &spec, pieces, 0))
}

func sum(t *testing.T, data fit.Data, pass fit.Pass) *fit.Totals {
	t.Helper()
	totals := testkit.Must(data.Sum(t.Context(), []*fit.Pass{&pass}))
	return totals[0]
}

// An enumeration sums over every sequence of fields along a track, by the scalar density.
type enumeration struct {
	evidence, jacobian float64
	marginals          [][]float64
	likeliest          []int
	transitions        []float64
}

func enumerate(scales *model.Scales, m *model.Member, points []track.Point) (e enumeration) {
	var c model.Cursor
	var steps []model.Step
	for _, p := range points {
		var step model.Step
		if scales.Advance(&c, &m.Spec, p, &step).Stepped {
			steps, e.marginals = append(steps, step), append(e.marginals, make([]float64, m.Fields))
			e.jacobian -= 2 * math.Log(scales.Unit*step.Intervals)
		}
	}
	e.transitions = make([]float64, len(m.Transition))
	best, first := 0.0, m.Initial()
	for code := range int(math.Pow(float64(m.Fields), float64(len(steps)))) {
		var path []int
		joint, state, shares := 1.0, m.Fields, map[int]float64{}
		for i := range steps {
			field, emission := code%m.Fields, m.Emission
			if i == 0 {
				emission = first
			}
			var through [4]float64
			corners := m.Grid.Corners(steps[i].Node)
			for j, node := range corners {
				through[j] = steps[i].Basis[j] * m.TransitionRow(node, state)[field]
			}
			for j, node := range corners {
				shares[(node*m.States()+state)*m.Fields+field] += through[j] / floats.Sum(through[:])
			}
			transition := floats.Sum(through[:])
			if m.Tilted() {
				transition = m.TiltedRow(make([]float64, m.Fields), &steps[i], state)[field]
			}
			joint *= transition * math.Exp(emission[field].LogDensity(&m.Grid, &steps[i]))
			code, state, path = code/m.Fields, field, append(path, field)
		}
		e.evidence += joint
		for i, field := range path {
			e.marginals[i][field] += joint
		}
		for i, share := range shares {
			e.transitions[i] += joint * share
		}
		if joint > best {
			best, e.likeliest = joint, path
		}
	}
	for _, row := range append(e.marginals, e.transitions) {
		floats.Scale(1/e.evidence, row)
	}
	return e
}

func TestRecursionsMatchEnumeration(t *testing.T) { motiontest.EachBackend(t, testRecursions) }

func testRecursions(t *testing.T) {
	scales := motiontest.Scales()
	for fields, steps := range map[int]int{1: 4, 3: 5, 8: 3, 11: 2} {
		for i, spec := range motiontest.Specs(fields) {
			t.Run(fmt.Sprint(fields, "/", i), func(t *testing.T) {
				m, points := motiontest.Member(uint64(i), spec), motiontest.Wander(uint64(fields), 1, steps, spec.Timed)[0]
				want := enumerate(scales, m, points.Points)

				totals := sum(t, load[float64](t, scales, spec, []sampling.Piece{points}), fit.Pass{Member: m})
				testkit.Near(t, "the likelihood", totals.LogLikelihood, math.Log(want.evidence), 1e-12)
				for j, count := range want.transitions {
					if spec.Behavioural && j/fields%spec.States() < fields {
						sums, pair := totals.Switching, j%(fields*spec.States())
						own := sums.EffectsOn(&spec, pair/fields, pair%fields)
						testkit.Near(t, "a count of transitions between states", own.Score[0]+own.Expected, spec.Pool(want.transitions)[pair], 1e-12)
						continue
					}
					testkit.Near(t, "a count of transitions", totals.Transitions[j]*m.Transition[j], count, 1e-12)
				}

				f, total := &infer.Filter{Ensemble: infer.NewEnsemble(scales, m)}, 0.0
				for _, score := range f.Advance(nil, new(infer.State), points.Points) {
					total += score.LogDensity
				}
				testkit.Near(t, "the sum of the scores", total, math.Log(want.evidence)+want.jacobian, 1e-12)
				for _, smooth := range []bool{true, false} {
					for point, got := range f.Probabilities(points.Points, nil, smooth) {
						wanted := want.marginals[point-1]
						if !smooth {
							wanted = enumerate(scales, m, points.Points[:point+1]).marginals[point-1]
						}
						testkit.Near(t, "the error in the probabilities", floats.Distance(got, wanted, 1), 0, 1e-12)
					}
				}
				if got := f.Viterbi(points.Points, nil); !slices.Equal(got, want.likeliest) {
					t.Errorf("Viterbi gives %v, want %v", got, want.likeliest)
				}
			})
		}
	}
}
