package report_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/report"
	"github.com/covary-go/covary/series"
)

func ExampleMotion() {
	var figure bytes.Buffer
	if err := (report.Motion{Model: motion.Plaza(), LengthUnit: "m"}).Write(&figure, report.SVG); err != nil {
		log.Fatal(err)
	}
	fmt.Println(bytes.Contains(figure.Bytes(), []byte("south-west, 1.3 m/s")))
	// Output: true
}

func ExampleSeries() {
	source, err := series.NewSimulator(series.Simulation{Variables: 3, Link: 0.3})
	if err != nil {
		log.Fatal(err)
	}
	filter, err := series.NewFilter([]string{"a", "b", "c"}, series.Options{})
	if err != nil {
		log.Fatal(err)
	}
	r, row := report.NewSeries(filter, nil), make([]float64, 3)
	for t := range 500 {
		if err := source.Next(row); err != nil {
			log.Fatal(err)
		}
		result, err := filter.Update(row)
		if err == nil {
			err = r.Record(float64(t), result)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	var page bytes.Buffer
	if err := r.Write(&page, report.HTML); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.15s\n", &page)
	// Output: <!doctype html>
}
