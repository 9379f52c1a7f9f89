package infer

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

func TestAWildPointChangesNothingElse(t *testing.T) {
	scales, spec := motiontest.Scales(), motiontest.Specs(3)[4]
	f := &Filter{Ensemble: NewEnsemble(scales, motiontest.Member(1, spec), motiontest.Member(2, spec))}
	clean := motiontest.Wander(1, 1, 12, true)[0]
	describe := func(points []track.Point) (faults int, byTime map[float64][]float64) {
		byTime = map[float64][]float64{}
		path := f.Viterbi(points, nil)
		for i, s := range f.Advance(nil, new(State), points) {
			if s.Fault {
				faults++
			}
			byTime[points[s.Point].T] = []float64{s.LogDensity, float64(path[i])}
		}
		for point, p := range f.Probabilities(points, nil, true) {
			byTime[points[point].T] = append(byTime[points[point].T], p...)
		}
		return faults, byTime
	}
	_, want := describe(clean.Points)
	for at := range len(clean.Points) + 1 {
		wild := track.Point{T: clean.Points[max(at-1, 0)].T + 0.25, X: 1e7, Y: -1e200}
		if at == 0 {
			wild.T = -1
		}
		faults, got := describe(slices.Insert(slices.Clone(clean.Points), at, wild))
		if faults != 1 {
			t.Errorf("a wild point at %d gives %d faults", at, faults)
		}
		for time, values := range got {
			if wanted, ok := want[time]; ok {
				testkit.Near(t, fmt.Sprint("with a wild point at ", at, ", the change at ", time), floats.Distance(values, wanted, 1), 0, 1e-9)
			} else if math.IsInf(values[0], 0) || !(values[0] < -20) {
				t.Errorf("a wild point at %d scores %v", at, values[0])
			}
		}
	}
}

func TestLongTracksAreLabelledAsAWhole(t *testing.T) {
	scales := motiontest.Scales()
	f := &Filter{Ensemble: NewEnsemble(scales, motiontest.Member(1, motiontest.Specs(3)[0]))}
	points := motiontest.Wander(1, 1, 40, false)[0].Points
	for len(points) < labelWindow+200 { // the same way to and fro
		points = append(points, points[max(len(points)%80, 80-len(points)%80)-40])
		points[len(points)-1].T = float64(len(points) - 1)
	}
	const from = labelWindow - 200
	want, seen := map[int][]float64{}, 0
	for point, p := range f.Probabilities(points[from:], nil, true) {
		want[from+point] = slices.Clone(p)
	}
	for point, p := range f.Probabilities(points, nil, true) {
		seen++
		if point > from+100 {
			testkit.Near(t, fmt.Sprint("the error at ", point), floats.Distance(p, want[point], 1), 0, 1e-9)
		}
	}
	if seen != len(points)-1 || len(f.Viterbi(points, nil)) != seen {
		t.Errorf("%d of %d steps were labelled", seen, len(points)-1)
	}
}

func TestAFirstStepHasItsFlowDensityWithoutTheFlow(t *testing.T) {
	spec, points := motiontest.Specs(3)[4], motiontest.Wander(1, 1, 3, true)[0]
	f := Filter{Ensemble: NewEnsemble(motiontest.Scales(), motiontest.Member(1, spec), motiontest.Member(2, spec))}
	got := f.Advance(nil, new(State), points.Points)[0]
	f.WithFlow = true
	testkit.Near(t, "the flow's log density", got.FlowLogDensity, f.Advance(nil, new(State), points.Points)[0].FlowLogDensity, 1e-12)
}
