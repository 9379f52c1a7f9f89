package table_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/covary-go/covary/table"
)

func ExampleNewReader() {
	const export = "Closing prices\n\nDatum;Kurs\n30.01.2024;1.234,5\n31.01.2024;N/A\n"
	r, err := table.NewReader(context.Background(), "export", strings.NewReader(export), table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close() //nolint:errcheck // it is only read
	times, err := r.TimeField(r.FindTime()...)
	if err != nil {
		log.Fatal(err)
	}
	for batch, err := range r.Batches(times, table.NumberField(1)) {
		if err != nil {
			log.Fatal(err)
		}
		for row, line := range batch.Lines {
			fmt.Println(line, table.ISOTime().Format(batch.Numbers[0][row]), batch.Numbers[1][row])
		}
	}
	// Output:
	// 4 2024-01-30T00:00:00Z 1234.5
	// 5 2024-01-31T00:00:00Z NaN
}

func ExampleNewWriter() {
	w, err := table.NewWriter(os.Stdout, []table.Column{table.Text("id"), table.Number("score")}, table.WriteOptions{Format: table.JSONLines})
	if err != nil {
		log.Fatal(err)
	}
	w.Text("ferry")
	w.Number(0.25)
	if err := w.EndRow(); err != nil {
		log.Fatal(err)
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: {"id":"ferry","score":0.25}
}
