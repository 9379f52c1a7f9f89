package walk

import (
	"math"
	"slices"
	"sync"

	"github.com/covary-go/covary/internal/lane"
)

// programs holds a model's arithmetic. Each is compiled when it is first needed.
type programs struct {
	length, density, marginalDensity, guide, distanceMoments func() *lane.Program

	step   [maxSquarings + 1]func() *lane.Program
	matrix [quantities]func() *lane.Program
}

// A writer builds one program for a filter.
type writer struct {
	*lane.Builder
	*layout
	Config
	entries []entry
}

func (f *Filter) compile(write func(writer)) *lane.Program {
	b := writer{lane.NewBuilder(f.fixed), &f.layout, f.Config, f.entries}
	write(b)
	return b.Compile()
}

func (f *Filter) newPrograms() (p programs) {
	lazy := func(write func(writer)) func() *lane.Program {
		return sync.OnceValue(func() *lane.Program { return f.compile(write) })
	}
	p.length, p.guide, p.distanceMoments = lazy(writer.writeLength), lazy(writer.writeGuide), lazy(writer.writeDistanceMoments)
	p.density, p.marginalDensity = lazy(writer.writeDensity), lazy(writer.writeMarginalDensity)
	for squarings := range p.step {
		p.step[squarings] = lazy(func(b writer) { b.writeStep(squarings) })
	}
	for q := range quantities {
		p.matrix[q] = lazy(func(b writer) { b.writeMatrix(q) })
	}
	return p
}

func (b writer) value(s span) lane.Value { return b.Row(s.first) }

func (b writer) values(s span) []lane.Value {
	return lane.Vector(s.count, func(i int) lane.Value { return b.Row(s.first + i) })
}

func (b writer) scalars(s span, count int) []lane.Value {
	return lane.Vector(count, func(i int) lane.Value { return b.Scalar(s.first, i) })
}

// symmetric returns the matrix that has a row of s for each entry.
func (b writer) symmetric(s span) lane.Matrix {
	m := lane.Diagonal(make([]lane.Value, b.Dim))
	for n, e := range b.entries {
		m[e.i][e.j], m[e.j][e.i] = b.Row(s.first+n), b.Row(s.first+n)
	}
	return m
}

func (b writer) setState(m lane.Matrix) {
	for n, e := range b.entries {
		b.Set(b.state.first+n, m[e.i][e.j])
	}
}

// factor returns the Cholesky factor of K.
func (b writer) factor() lane.Factor {
	state := b.symmetric(b.state)
	if b.sparse() {
		return b.Cholesky(state)
	}
	return b.Factor(lane.NewLower(b.Dim, func(i, j int) lane.Value { return state[i][j] }))
}

func (b writer) precision() lane.Matrix {
	if b.sparse() {
		return b.symmetric(b.state)
	}
	l := b.factor().L
	return b.Gram(l, l)
}

func (b writer) each(values []lane.Value, f func(lane.Value) lane.Value) []lane.Value {
	return lane.Vector(len(values), func(i int) lane.Value { return f(values[i]) })
}

// rescaled returns diag(s) m diag(s) for a symmetric m.
func (b writer) rescaled(m lane.Matrix, s []lane.Value) lane.Matrix {
	return lane.NewSymmetric(b.Dim, func(i, j int) lane.Value { return b.Mul(b.Mul(m[i][j], s[i]), s[j]) })
}

// unitDiagonal returns a symmetric m rescaled to a unit diagonal, with the rest times sign.
func (b writer) unitDiagonal(m lane.Matrix, sign float64) lane.Matrix {
	scaled, one, factor := b.rescaled(m, b.each(m.Diagonal(), b.InverseSqrt)), b.Const(1), b.Const(sign)
	return lane.NewSymmetric(b.Dim, func(i, j int) lane.Value {
		if i == j {
			return one
		}
		return b.Mul(scaled[i][j], factor)
	})
}

func (b writer) plus(x lane.Value, constant float64) lane.Value {
	return b.AddMul(b.Const(constant), x, b.Const(1))
}

// diagonalSpread is the factor by which a direction's diagonal is wider than the rest.
const diagonalSpread = math.Sqrt2

func (b writer) trace(m lane.Matrix) lane.Value {
	return b.Dot(m.Diagonal(), slices.Repeat([]lane.Value{b.Const(1)}, len(m)))
}
