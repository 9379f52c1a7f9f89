package series_test

import (
	"fmt"
	"log"
	"math/rand/v2"
	"time"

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

func ExampleNetwork() {
	filter, err := series.NewFilter([]string{"rain", "river", "dam"}, series.Options{})
	if err != nil {
		log.Fatal(err)
	}
	network, err := series.NewNetwork(filter)
	if err != nil {
		log.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		rain := r.NormFloat64()
		river := rain + r.NormFloat64()
		if _, err := network.Update([]float64{rain, river, river + r.NormFloat64()}); err != nil {
			log.Fatal(err)
		}
	}
	links, err := network.Links(nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, link := range links {
		fmt.Println(filter.Names()[link.A], filter.Names()[link.B], link.Probability > 0.5)
	}
	// Output:
	// rain river true
	// rain dam false
	// river dam true
}

// The walk follows simulated rows, and gives a credible band for their correlation.
func ExampleFilter_Filtered() {
	simulator, err := series.NewSimulator(series.Simulation{Variables: 2, Link: 0.7})
	if err != nil {
		log.Fatal(err)
	}
	filter, err := series.NewFilter([]string{"a", "b"}, series.Options{Method: series.Walk})
	if err != nil {
		log.Fatal(err)
	}
	row := make([]float64, 2)
	for range 300 {
		if err := simulator.Next(row); err != nil {
			log.Fatal(err)
		}
		if _, err := filter.Update(row); err != nil {
			log.Fatal(err)
		}
	}

	var band series.Band
	if err := filter.Filtered(&band, series.CorrelationQuantity, 0.99); err != nil {
		log.Fatal(err)
	}
	low, high := band.Lower.At(0, 1), band.Upper.At(0, 1)
	fmt.Println("rules out 0:", low > 0)
	fmt.Println("holds 0.7:", low < 0.7 && 0.7 < high)
	// Output:
	// rules out 0: true
	// holds 0.7: true
}

// Given the times, the mean follows the day. This load peaks at 15 in the evening.
func ExampleFilter_UpdateAt() {
	filter, _ := series.NewFilter([]string{"load"}, series.Options{})
	random := rand.New(rand.NewPCG(1, 2))
	for hour := range 60*24 + 18 {
		at := time.Date(2024, time.March, 1, hour, 0, 0, 0, time.UTC)
		load := 10 + 0.1*random.NormFloat64()
		if at.Hour() == 18 {
			load += 5
		}
		if _, err := filter.UpdateAt(at, []float64{load}); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("the next hour %.0f, the next two %.0f\n", filter.Mean(nil, 1)[0], filter.Mean(nil, 2)[0])
	// Output: the next hour 15, the next two 25
}
