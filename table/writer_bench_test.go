package table_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/covary-go/covary/table"
)

// BenchmarkWrite times rows as wide as the covariances of 100 variables.
func BenchmarkWrite(b *testing.B) {
	const rows, width = 400, 5050
	random := rand.New(rand.NewPCG(1, 2))
	columns, values := make([]table.Column, width), make([]float64, width)
	for i := range columns {
		columns[i], values[i] = table.Number(fmt.Sprint("c", i)), random.NormFloat64()
	}
	for _, format := range []table.Format{table.CSV, table.Parquet} {
		b.Run(format.String(), func(b *testing.B) {
			for b.Loop() {
				w, err := table.NewWriter(io.Discard, columns, table.WriteOptions{Format: format})
				must(b, err)
				for range rows {
					w.Numbers(values...)
					must(b, w.EndRow())
				}
				must(b, w.Close())
			}
			b.ReportMetric(rows*width*float64(b.N)/b.Elapsed().Seconds()/1e6, "Mcells/s")
		})
	}
}
