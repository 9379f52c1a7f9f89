package monitor_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/covary-go/covary/series/monitor"
)

// At time 1200 the outlet stops following the inlet, though neither leaves its usual range.
func Example() {
	names := []string{"inlet", "outlet", "ambient"}
	m, err := monitor.New(names, monitor.Options{Baseline: monitor.Baseline{Rows: 1000}})
	if err != nil {
		log.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for t := range 1500 {
		row := []float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
		if t < 1200 {
			row[1] = 0.96*row[0] + 0.28*row[1]
		}
		if _, err := m.Update(context.Background(), float64(t), row); err != nil {
			log.Fatal(err)
		}
	}
	for _, e := range m.Ongoing() {
		fmt.Println(e.Kind, "of", names[e.Variables[0]], "and", names[e.Variables[1]], "since about", e.Start)
	}
	// Output:
	// correlation of inlet and outlet since about 1205
}
