package stats

import "github.com/covary-go/covary/internal/linalg/plane"

// SpatialMedian is the point whose distances from some others have the least sum, by that many of
// Weiszfeld's iterations from their mean. There must be some.
func SpatialMedian(points []plane.Vec, iterations int) (median plane.Vec) {
	for _, p := range points {
		median = median.Add(p)
	}
	median = median.Scale(1 / float64(len(points)))
	for range iterations {
		var sum plane.Vec
		total := 0.0
		for _, p := range points {
			offset := p.Sub(median)
			weight := 1 / (offset.Norm() + 1e-12)
			sum = sum.Add(offset.Scale(weight))
			total += weight
		}
		median = median.Add(sum.Scale(1 / total))
	}
	return median
}
