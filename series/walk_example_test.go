package series_test

import (
	"fmt"
	"log"

	"github.com/covary-go/covary/series"
)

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
