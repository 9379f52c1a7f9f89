package series_test

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/covary-go/covary/series"
)

// A stress: what does a fall in oil mean for an airline, which tends to gain half as much?
func ExampleFilter_Predict() {
	filter, err := series.NewFilter([]string{"oil", "airline"}, series.Options{})
	if err != nil {
		log.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		oil := 0.02 * random.NormFloat64()
		if _, err := filter.Update([]float64{oil, -oil/2 + 0.005*random.NormFloat64()}); err != nil {
			log.Fatal(err)
		}
	}
	month, err := filter.Predict(21, series.Given{Variable: 0, Value: -0.2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the airline gains about %.1f\n", month.Mean()[1])
	scenarios, err := month.Samples(2)
	if err != nil {
		log.Fatal(err)
	}
	for n, scenario := range scenarios {
		fmt.Println("scenario", n, "has oil at", scenario[0])
	}
	// Output:
	// the airline gains about 0.1
	// scenario 0 has oil at -0.2
	// scenario 1 has oil at -0.2
}
