package monitor

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/testkit"
)

func TestConditioningMatchesTheMarginalDistribution(t *testing.T) {
	covariance := linalg.New(5)
	for _, row := range plant(8, 5, 0) {
		covariance.RankOne(covariance, 1, row)
	}
	g, adjusted := newGaussian(covariance), make([]float64, 5)
	for _, observed := range [][]int{{0, 2, 3}, {0, 1, 2, 3, 4}, {4}} {
		x, values := slices.Repeat([]float64{math.NaN()}, 5), mat.NewVecDense(len(observed), nil)
		var precision mat.Dense
		marginal := mat.NewDense(len(observed), len(observed), nil)
		marginal.Apply(func(k, l int, _ float64) float64 { return covariance.At(observed[k], observed[l]) }, marginal)
		testkit.Check(t, precision.Inverse(marginal))
		for k, i := range observed {
			x[i] = float64(i) - 1.5
			values.SetVec(k, x[i])
		}
		var weighted mat.VecDense
		weighted.MulVec(&precision, values)
		testkit.Near(t, "distance", g.condition(x, adjusted), mat.Dot(values, &weighted), 1e-10)
		for k, i := range observed {
			testkit.Near(t, "adjusted", adjusted[i], weighted.AtVec(k)/math.Sqrt(precision.At(k, k)), 1e-10)
		}
		for i := range x {
			mean := 0.0
			for k, j := range observed {
				mean += covariance.At(i, j) * weighted.AtVec(k)
			}
			testkit.Near(t, "conditional mean", g.completed[i], mean, 1e-10)
		}
	}
}

func TestTheModelIsRecoveredThroughHoles(t *testing.T) {
	rows := plant(4000, 3, 0.6)
	for n := 0; n < len(rows); n += 4 {
		rows[n][n%3] = math.NaN()
	}
	m := watchRows(rows, len(rows)).detector.model
	testkit.Near(t, "first coefficient", m.sensors[2].forecast.coefficients[0], 0.6, 0.03)
	testkit.Near(t, "second coefficient", m.sensors[2].forecast.coefficients[1], 0, 0.05)
	testkit.Near(t, "residuals' correlation", m.residuals.covariance.At(0, 1), 0.9, 0.015)
	testkit.Near(t, "levels' correlation", m.levels.covariance.At(0, 1), 0.9, 0.015)
}

func TestAnAverageHasTheVarianceOfTheory(t *testing.T) {
	c := newChart(designs[fastLevel], 1)
	var averages moments
	for _, row := range plant(40_000, 1, 0.7) {
		c.update(1, row...)
		averages.add(c.average[0])
	}
	testkit.Near(t, "variance", averages.variance(), persistence{autocorrelation: 0.7}.averageVariance(c.span), 0.02)
}

// Between a pair's correlations of 0 and r, the generalised eigenvalues are 1 + r and 1 - r.
func TestDistancesBetweenCorrelations(t *testing.T) {
	identity := linalg.New(3)
	identity.SetIdentity()
	m := &model{sensors: make([]sensor, 3), residuals: newGaussian(identity)}
	w := newCorrelationWindow(m, 1000)
	w.covariance.Set(2, 2, 4)
	w.covariance.Set(0, 2, 1)
	const r = 0.5 * (1 - baselineShare)
	geodesic, pair := w.compare(m)
	testkit.Near(t, "geodesic distance", math.Sqrt(geodesic), math.Hypot(math.Log(1+r), math.Log(1-r)), 1e-5)
	testkit.Near(t, "pair's distance", math.Sqrt(pair), math.Atanh(r), 1e-5)
}

func TestAChangePointIsFoundInAStepAndInARamp(t *testing.T) {
	for _, series := range [][]float64{{2, 2, math.NaN(), 2, 5, 5, 5, 5}, {2, 2, 2, 2, 1, 0, math.NaN(), -2}} {
		at, explained := changePoint(series, 0, 6)
		testkit.Near(t, "change point", float64(at), 4, 0)
		testkit.Near(t, "share explained", explained, 1, 1e-12)
	}
}
