package series_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/series"
)

const month = 21

// In this market a firm's own volatility wanders and its beta does not, so hedges should hold still.
func TestMonthlyPortfoliosAreSteadyAndKnowTheirRisk(t *testing.T) {
	const d = 60
	rows := market(1500, d, 11)
	f := fed(rows[:450], series.Options{})
	var held [2][]float64
	var turnover [2]float64
	var squares, count float64
	for start := 450; start < len(rows); start += month {
		for k, horizon := range []int{1, month} {
			weights := testkit.Must(f.MinimumVariance(horizon))
			if held[k] != nil {
				turnover[k] += floats.Distance(weights, held[k], 1)
			}
			held[k] = weights
		}
		weights := mat.NewVecDense(d, held[1])
		variance := mat.Inner(weights, covarianceOf(f, month), weights) / month
		for _, row := range rows[start : start+month] {
			squares += math.Pow(floats.Dot(held[1], row), 2) / variance
			count++
		}
		feed(f, rows[start:start+month])
	}
	if ratio := turnover[1] / turnover[0]; !(ratio < 0.55) {
		t.Errorf("the month's portfolio has %.2f of the turnover of the next row's", ratio)
	}
	testkit.Near(t, "realised over forecast volatility", math.Sqrt(squares/count), 1, 0.2)
}

func TestAMonthOfSteadyRowsHasTheirCovariance(t *testing.T) {
	const d, correlation = 4, 0.8
	random := rand.New(rand.NewPCG(13, 1))
	rows, truth := make([][]float64, 1500), mat.NewSymDense(d, nil)
	for n := range rows {
		common := math.Sqrt(correlation) * random.NormFloat64()
		for range d {
			rows[n] = append(rows[n], common+math.Sqrt(1-correlation)*random.NormFloat64())
		}
	}
	for i := range d {
		for j := range i {
			truth.SetSym(i, j, month*correlation)
		}
		truth.SetSym(i, i, month)
	}
	for name, fault := range map[string]struct {
		units float64 // of the first variable at the end
		edit  func(n int, x float64) float64
	}{
		"none":         {1, func(_ int, x float64) float64 { return x }},
		"holes":        {1, func(n int, x float64) float64 { return choose(n%2 == 1, math.NaN(), x) }},
		"a late start": {1, func(n int, x float64) float64 { return choose(n < 1300, math.NaN(), x) }},
		"a glitch":     {1, func(n int, x float64) float64 { return choose(n == 1300, 1e9, x) }},
		"new units":    {1e-4, func(n int, x float64) float64 { return choose(n >= 1000, 1e-4*x, x) }},
	} {
		got := covarianceOf(fed(edited(rows, func(n int, row []float64) []float64 {
			row[0] = fault.edit(n, row[0])
			return row
		}), series.Options{Mean: series.ZeroMean}), month)
		for j := range d {
			got.SetSym(0, j, got.At(0, j)/fault.units)
		}
		got.SetSym(0, 0, got.At(0, 0)/fault.units)
		if change := relativeChange(got, truth); !(change < 0.15) {
			t.Errorf("%s: the covariance is off by %.2f:\n%.1f", name, change, mat.Formatted(got))
		}
	}
}

func choose(condition bool, yes, no float64) float64 {
	if condition {
		return yes
	}
	return no
}

// With 40 variables the averages wait for two rows, so one of these states has a row pending.
func TestAMonthsForecastResumesExactly(t *testing.T) {
	rows := market(104, 40, 14)
	whole := fed(rows[:100], series.Options{})
	for _, row := range rows[100:] {
		covarianceOf(whole, month)
		resumed := testkit.Must(series.Restore(testkit.Must(whole.MarshalBinary()), 1))
		testkit.Must(whole.Update(row))
		testkit.Must(resumed.Update(row))
		if !mat.Equal(covarianceOf(resumed, month), covarianceOf(whole, month)) {
			t.Fatal("the resumed filter's forecast differs")
		}
	}
}
