package series_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/series"
)

// twoAssets draws returns with volatilities of 1 and 2, and a correlation of 0.6.
func twoAssets(random *rand.Rand) []float64 {
	a, b := random.NormFloat64(), random.NormFloat64()
	return []float64{a, 1.2*a + 1.6*b}
}

func ExampleFilter() {
	filter, err := series.NewFilter([]string{"bonds", "shares"}, series.Options{})
	if err != nil {
		log.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		if _, err := filter.Update(twoAssets(random)); err != nil {
			log.Fatal(err)
		}
	}
	var forecast mat.SymDense
	if err := filter.Forecast(&forecast, series.CorrelationQuantity, 1); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("correlation %.1f\n", forecast.At(0, 1))
	// Output: correlation 0.6
}

// A daily job keeps the filter's bytes between runs.
func ExampleFilter_Risk() {
	filter, _ := series.NewFilter([]string{"bonds", "shares"}, series.Options{})
	if err := filter.Hold([]float64{0.7, 0.3}); err != nil {
		log.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		if _, err := filter.Update(twoAssets(random)); err != nil {
			log.Fatal(err)
		}
	}
	state, _ := filter.MarshalBinary()

	tomorrow, err := series.Restore(state, 0)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := tomorrow.Update([]float64{0.4, -1.1}); err != nil {
		log.Fatal(err)
	}
	risk, err := tomorrow.Risk(1, 0.99)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("volatility %.0f, value at risk %.0f\n", risk.Volatility, risk.ValueAtRisk)
	// Output: volatility 1, value at risk 3
}

func ExampleFilter_Blame() {
	filter, _ := series.NewFilter([]string{"inlet", "outlet", "ambient"}, series.Options{})
	filter.KeepForecasts()
	random := rand.New(rand.NewPCG(1, 2))
	for t := range 1000 {
		row := append(twoAssets(random), random.NormFloat64())
		if t == 900 {
			row[1] += 20
		}
		result, err := filter.Update(row)
		if err != nil {
			log.Fatal(err)
		}
		if result.Percentile > 99.99 {
			suspects, _ := filter.Blame(1)
			fmt.Println("row", t, filter.Names()[suspects[0].Variable])
		}
	}
	// Output: row 900 outlet
}

func ExampleBacktest() {
	methods := []series.Options{{}, {Method: series.EWMA, HalfLife: 10}}
	test, err := series.NewBacktest([]string{"bonds", "shares"}, methods, series.BacktestOptions{Skip: 100})
	if err != nil {
		log.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		if _, err := test.Update(twoAssets(random)); err != nil {
			log.Fatal(err)
		}
	}
	average := test.Performances()[1]
	fmt.Println("the short average is clearly worse:", average.Difference < -3*average.StandardError)
	// Output: the short average is clearly worse: true
}
