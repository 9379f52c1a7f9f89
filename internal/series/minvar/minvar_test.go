package minvar_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/series/minvar"
	"github.com/covary-go/covary/internal/testkit"
)

// randomCovariance has a common factor, and volatilities that differ by orders of magnitude.
func randomCovariance(n int, random *rand.Rand) *mat.Dense {
	root, spread := mat.NewDense(n, n+2, nil), 3*random.Float64()
	for i := range n {
		size := math.Exp(spread * random.NormFloat64())
		for j := range n + 2 {
			root.Set(i, j, size*random.NormFloat64())
		}
		root.Set(i, 0, root.At(i, 0)+size*math.Sqrt(float64(n)))
	}
	var covariance mat.Dense
	covariance.Mul(root, root.T())
	return &covariance
}

// The conditions of Karush, Kuhn and Tucker: the weights are feasible, and no weight that can fall has
// a larger gradient than one that can rise.
func TestWeightsMeetTheOptimalityConditions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 600 {
		n := 1 + random.IntN(40)
		covariance := randomCovariance(n, random)
		lower := []float64{0, math.Inf(-1)}[trial%2]
		// Limits of 1/k make vertices at which every weight is on a bound.
		upper := []float64{math.Inf(1), 1 / float64(1+random.IntN(n)), (1 + 3*random.Float64()) / float64(n)}[trial%3]
		weights := testkit.Must(minvar.Solve(covariance, lower, upper))
		testkit.Near(t, "the sum", floats.Sum(weights), 1, 1e-9)
		falling, rising := math.Inf(-1), math.Inf(1)
		for i, weight := range weights {
			if !(weight >= lower && weight <= upper) {
				t.Fatalf("trial %d: a weight of %v is outside %v to %v", trial, weight, lower, upper)
			}
			terms := floats.MulTo(make([]float64, n), covariance.RawRowView(i), weights)
			gradient, rounding := floats.Sum(terms), 1e-8*floats.Norm(terms, 1)
			if weight > lower+1e-12 {
				falling = max(falling, gradient-rounding)
			}
			if weight < upper-1e-12 {
				rising = min(rising, gradient+rounding)
			}
		}
		if !(falling <= rising) {
			t.Errorf("trial %d: moving weight from a gradient of %v to one of %v would lower the variance", trial, falling, rising)
		}
	}
}

func TestASingularCovarianceIsRefused(t *testing.T) {
	if _, err := minvar.Solve(mat.NewDense(2, 2, []float64{1, 1, 1, 1}), 0, 1); !errors.Is(err, minvar.ErrSingular) {
		t.Errorf("got %v", err)
	}
}
