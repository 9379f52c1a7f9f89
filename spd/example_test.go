package spd_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/spd"
)

func ExampleDistance() {
	calm := mat.NewSymDense(2, []float64{1, 0, 0, 1})
	linked := mat.NewSymDense(2, []float64{1, 0.8, 0.8, 1})
	distance, err := spd.Distance(calm, linked)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", distance)
	// Output: 1.7134
}

func ExampleMean() {
	points := []*mat.DiagDense{
		mat.NewDiagDense(2, []float64{1, 100}),
		mat.NewDiagDense(2, []float64{4, 1}),
	}
	mean, err := spd.Mean(context.Background(), points, nil, 0)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f %.3f\n", mean.At(0, 0), mean.At(1, 1))
	// Output: 2.000 10.000
}

func ExampleCheck() {
	fmt.Println(spd.Check(mat.NewDense(2, 2, []float64{1, 2, 2, 4})))
	// Output: not positive definite: singular, with rank 1 of 2
}

func ExampleNearest() {
	impossible := mat.NewSymDense(3, []float64{1, 1, 0, 1, 1, 1, 0, 1, 1})
	repaired, err := spd.Nearest(context.Background(), impossible, spd.NearestOptions{Correlation: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.4f\n", mat.Formatted(repaired))
	// Output:
	// ⎡1.0000  0.7607  0.1573⎤
	// ⎢0.7607  1.0000  0.7607⎥
	// ⎣0.1573  0.7607  1.0000⎦
}

func ExampleGraph_Select() {
	chain, err := spd.NewGraph(3, []spd.Edge{{A: 0, B: 1}, {A: 1, B: 2}})
	if err != nil {
		log.Fatal(err)
	}
	sample := mat.NewSymDense(3, []float64{1, 0.5, 0.1, 0.5, 1, 0.6, 0.1, 0.6, 1})
	covariance, precision, err := chain.Select(sample)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f %v\n", covariance.At(0, 2), precision.At(0, 2))
	// Output: 0.30 0
}
