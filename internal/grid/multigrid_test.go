package grid

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// fillPatchy makes the least squares of a smooth field that is seen in a few cells, with weights of
// very different sizes, and with a border that is nearly a constant field.
func fillPatchy(s *System, g Grid) {
	rng := rand.New(rand.NewPCG(1, 2))
	addSquare := func(unknowns []int, factors []float64, weight, target float64) {
		for a, i := range unknowns {
			s.AddRight(i, weight*factors[a]*target)
			for b, j := range unknowns[:a+1] {
				s.Add(i, j, weight*factors[a]*factors[b])
			}
		}
	}
	for a, b := range g.Edges() {
		for axis := range 2 {
			addSquare([]int{s.Node(a) + axis, s.Node(b) + axis}, []float64{1, -1}, 1, 0)
		}
	}
	for range 2 * g.Nodes() {
		cell := rng.IntN(g.Rows/3)*g.Columns + rng.IntN(g.Columns-1)
		x, y, heading := rng.Float64(), rng.Float64(), math.Pi*rng.Float64()
		var unknowns []int
		var factors []float64
		for c, node := range g.Corners(cell) {
			basis := [...]float64{(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y}[c]
			unknowns, factors = append(unknowns, s.Node(node), s.Node(node)+1), append(factors, basis*math.Cos(heading), basis*math.Sin(heading))
		}
		for m := range s.border {
			unknowns, factors = append(unknowns, s.Border()+m), append(factors, math.Cos(heading)+0.1*rng.NormFloat64())
		}
		addSquare(unknowns, factors, math.Exp(2*rng.NormFloat64()), math.Sin(float64(cell%g.Columns)/5)+rng.NormFloat64())
	}
}

func TestMultigridAgreesWithTheBand(t *testing.T) {
	for _, c := range []struct{ columns, rows, border int }{{52, 52, 0}, {53, 58, 4}, {70, 55, 4}} {
		g := Grid{Columns: c.columns, Rows: c.rows}
		direct, iterative := newSystem(g, 2, c.border, false), NewSystem(g, 2, c.border)
		fillPatchy(direct, g)
		wantNodes, wantBorder, _ := direct.Solve()
		for range 2 { // nothing is left over from the first
			iterative.Clear()
			fillPatchy(iterative, g)
			nodes, border, ok := iterative.Solve()
			if !ok || iterative.multigrid == nil {
				t.Fatalf("%v: multigrid did not solve it", c)
			}
			if miss := max(floats.Distance(nodes, wantNodes, math.Inf(1)), floats.Distance(border, wantBorder, math.Inf(1))); !(miss < 0.01*floats.Norm(wantNodes, math.Inf(1))) {
				t.Errorf("%v: off by %v", c, miss)
			}
		}
		iterative.Add(0, 0, -1e9)
		if _, _, ok := iterative.Solve(); ok {
			t.Errorf("%v: solved a system that is not positive definite", c)
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	g := Grid{Columns: multigridSide, Rows: multigridSide}
	for name, iterative := range map[string]bool{"band": false, "multigrid": true} {
		s := newSystem(g, 2, 4, iterative)
		fillPatchy(s, g)
		band, corner := append([]float64{}, s.band...), append([]float64{}, s.corner...)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				copy(s.band, band)
				copy(s.corner, corner)
				s.Solve()
			}
		})
	}
}
