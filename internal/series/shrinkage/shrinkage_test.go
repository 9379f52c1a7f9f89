package shrinkage_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/series/shrinkage"
	"github.com/covary-go/covary/internal/testkit"
)

// The best that any estimate with the sample's eigenvectors can do is to give each its true variance.
func TestNonlinearComesCloseToTheOracle(t *testing.T) {
	const d = 80
	random, truth := rand.New(rand.NewPCG(1, 2)), mat.NewDiagDense(d, nil)
	for i := range d {
		truth.SetDiag(i, []float64{1, 3, 3, 10}[i%4])
	}
	for _, n := range []int{40, 160, 800} {
		rows := mat.NewDense(d, n, nil)
		rows.Apply(func(i, _ int, _ float64) float64 { return math.Sqrt(truth.At(i, i)) * random.NormFloat64() }, rows)
		var sample mat.SymDense
		sample.SymOuterK(1/float64(n), rows)
		var eigen mat.EigenSym
		var vectors mat.Dense
		eigen.Factorize(&sample, true)
		eigen.VectorsTo(&vectors)
		distance := func() (sum float64) {
			for k := range d {
				v := vectors.ColView(k)
				sum += math.Pow(mat.Inner(v, &sample, v)-mat.Inner(v, truth, v), 2)
			}
			return sum
		}
		before, trace := distance(), mat.Trace(&sample)
		if err := shrinkage.Nonlinear(&sample, float64(n)); err != nil {
			t.Fatal(err)
		}
		if after := distance(); !(after < before/5) || !new(mat.Cholesky).Factorize(&sample) {
			t.Errorf("%d rows: the squared distance to the oracle goes from %v to %v, or the result is singular", n, before, after)
		}
		testkit.Near(t, "the trace", mat.Trace(&sample), trace, 1e-9)
	}
}

func TestNonlinearRefusesADegenerateSample(t *testing.T) {
	for _, entries := range [][]float64{{0, 0, 0, 0}, {1, math.NaN(), 0, 1}, {math.Inf(1), 0, 0, 1}} {
		if err := shrinkage.Nonlinear(mat.NewSymDense(2, entries), 10); !errors.Is(err, shrinkage.ErrDegenerate) {
			t.Errorf("%v gives %v", entries, err)
		}
	}
}
