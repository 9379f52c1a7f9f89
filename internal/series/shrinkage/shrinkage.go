// Package shrinkage corrects the eigenvalues of a sample covariance, which are spread wider than the
// true ones when the variables are not few beside the rows.
package shrinkage

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// ErrDegenerate means that a sample covariance is zero or not finite, or comes from less than one row.
var ErrDegenerate = errors.New("the sample covariance is zero or not finite")

// negligible is the share of the largest eigenvalue under which another is taken for zero.
const negligible = 1e-12

// Nonlinear replaces a sample covariance with n degrees of freedom by its quadratic-inverse shrinkage
// (Ledoit and Wolf, 2022). The eigenvectors and the trace are kept, and each eigenvalue becomes an
// estimate of the true variance along its vector. The result is positive definite, even if the variables
// outnumber the rows. For weighted rows, n is their effective number.
func Nonlinear(sample *mat.SymDense, n float64) error {
	var eigen mat.EigenSym
	trace := mat.Trace(sample)
	if !(n >= 1 && trace > 0 && mat.Norm(sample, 1) <= math.MaxFloat64) || !eigen.Factorize(sample, true) {
		return ErrDegenerate
	}
	values := eigen.Values(nil)
	floats.Scale(1/trace, values)
	shrink(values, n)
	floats.Scale(trace/floats.Sum(values), values)

	var root mat.Dense
	eigen.VectorsTo(&root)
	for k, value := range values {
		values[k] = math.Sqrt(value)
	}
	for i := range values {
		floats.Mul(root.RawRowView(i), values)
	}
	sample.SymOuterK(1, &root)
	return nil
}

// shrink replaces ascending eigenvalues. With c = d / n, an inverse eigenvalue x becomes x |1 - c + c s|²,
// where s is the mean over all of them of x_j / (x_j - x - i h x_j), for a bandwidth h. Past c = 1, only
// the n largest eigenvalues count, c is taken as 1 there, and the rest share one value.
func shrink(values []float64, n float64) {
	d := float64(len(values))
	c := d / n
	bandwidth := math.Pow(min(c*c, 1/(c*c))/d, 0.35)
	null := max(0, len(values)-int(n))
	inverses := make([]float64, len(values)-null)
	for k, value := range values[null:] {
		inverses[k] = 1 / max(value, negligible*values[len(values)-1])
	}
	for k, x := range inverses {
		var stein complex128
		for _, other := range inverses {
			stein += complex(other, 0) / complex(other-x, -bandwidth*other)
		}
		stein /= complex(float64(len(inverses)), 0)
		share := min(c, 1)
		re, im := 1-share+share*real(stein), share*imag(stein)
		values[null+k] = 1 / (x * (re*re + im*im))
	}
	// The formula for the null space has a pole at c = 1, so the largest other eigenvalue bounds it.
	nullValue := min(float64(len(inverses))/((c-1)*floats.Sum(inverses)), floats.Max(values[null:]))
	for k := range null {
		values[k] = nullValue
	}
}
