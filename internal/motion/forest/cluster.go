package forest

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
)

// cluster is vector quantisation, by a tree whose features are the targets themselves. It returns the median
// of each of at most that many clusters, and the cluster of each row.
func cluster(outcomes Outcomes, targets []target, paths []uint64, most int) (medians []Outcome, codes []uint16) {
	t := &table{width: len(target{}), targets: targets, paths: paths}
	values, rows := make([]float64, 0, t.width*len(targets)), make([]int32, len(targets))
	for row := range targets {
		rows[row] = int32(row)
		for _, value := range &targets[row] {
			values = append(values, float64(value))
		}
	}
	t.levels = appendLevels(nil, rangesOf(values, t.width), values)
	s := &splitter{table: t, rng: stats.NewStream(0)}
	codes = make([]uint16, len(targets))
	for _, b := range s.grow(rows, most) {
		if b.low != nil {
			continue
		}
		for _, row := range b.rows {
			codes[row] = uint16(len(medians))
		}
		medians = append(medians, medianOf(outcomes, b.rows))
	}
	return medians, codes
}

// medianOf is that of each pair, over a few of the rows, for as long as most of those last.
func medianOf(outcomes Outcomes, rows []int32) (median Outcome) {
	const enough, iterations = 7, 4
	few := make([]int, min(len(rows), enough))
	for i := range few {
		few[i] = int(rows[i*len(rows)/len(few)])
	}
	pairs := make([]plane.Vec, 0, len(few))
	for lasting := few; 2*len(lasting) > len(few); {
		pairs = pairs[:0]
		for _, row := range lasting {
			pairs = append(pairs, bounded(outcomes.At(row, len(median))))
		}
		pair := stats.SpatialMedian(pairs, iterations)
		median = append(median, plane.Vec{X: math.Round(pair.X), Y: math.Round(pair.Y)})
		lasting = slices.DeleteFunc(lasting, func(row int) bool { return outcomes.Len(row) == len(median) })
	}
	return median
}
