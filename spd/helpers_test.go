package spd

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// must fails the test, by panicking, on an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gaussian(r *rand.Rand, rows, columns int) *mat.Dense {
	m := mat.NewDense(rows, columns, nil)
	m.Apply(func(_, _ int, _ float64) float64 { return r.NormFloat64() }, m)
	return m
}

func orthogonal(r *rand.Rand, d int) *mat.Dense {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(gaussian(r, d, d))
	qr.QTo(&q)
	return &q
}

// congruent returns g p g'.
func congruent(g, p mat.Matrix) *mat.SymDense {
	var product mat.Dense
	product.Product(g, p, g.T())
	d, _ := product.Dims()
	return mat.NewSymDense(d, product.RawMatrix().Data)
}

// randomPoint has random eigenvectors and, from d = 2, exactly the given condition number.
func randomPoint(r *rand.Rand, d int, condition float64) *mat.SymDense {
	values, scale := make([]float64, d), math.Exp(r.NormFloat64())
	for i := range values {
		values[i] = scale * math.Pow(condition, r.Float64())
	}
	values[0], values[d-1] = scale, scale*condition
	return congruent(orthogonal(r, d), mat.NewDiagDense(d, values))
}

// wishart is the covariance of 2d standard normal rows.
func wishart(r *rand.Rand, d int) *mat.SymDense {
	var p mat.SymDense
	p.SymOuterK(1/float64(2*d), gaussian(r, d, 2*d))
	return &p
}

func randomSymmetric(r *rand.Rand, d int) *mat.SymDense {
	return mat.NewSymDense(d, gaussian(r, d, d).RawMatrix().Data)
}

// combination returns x a + y b.
func combination(x float64, a mat.Symmetric, y float64, b mat.Symmetric) *mat.SymDense {
	var sum, scaled mat.SymDense
	sum.ScaleSym(x, a)
	scaled.ScaleSym(y, b)
	sum.AddSym(&sum, &scaled)
	return &sum
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v within %.2g", what, got, want, tolerance)
	}
}

func sameMatrix(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	var difference mat.Dense
	difference.Sub(got, want)
	near(t, what+": relative error", mat.Norm(&difference, 2)/max(mat.Norm(want, 2), 1e-300), 0, tolerance)
}

func randomGraph(r *rand.Rand, d, edges int) *Graph {
	var all []Edge
	for a := range d {
		for b := range a {
			all = append(all, Edge{a, b})
		}
	}
	r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return must(NewGraph(d, all[:min(edges, len(all))]))
}

// pointIn returns a precision in the graph's cone.
func pointIn(r *rand.Rand, g *Graph) *mat.SymDense {
	_, precision, err := g.Select(wishart(r, g.Dim()))
	return must(precision, err)
}

// tangentIn returns a tangent at p of the given length that keeps to the graph.
func tangentIn(r *rand.Rand, g *Graph, p mat.Matrix, length float64) *mat.SymDense {
	a := mat.NewSymDense(g.Dim(), nil)
	for i := range g.Dim() {
		for j := range i + 1 {
			if i == j || g.Has(i, j) {
				a.SetSym(i, j, r.NormFloat64())
			}
		}
	}
	a.ScaleSym(length/must(Norm(p, a)), a)
	return a
}
