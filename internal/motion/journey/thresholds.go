package journey

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/stats"
)

// Thresholds say what a stop is, in the input's units or metres.
type Thresholds struct {
	// Size is how far a usual moving track ranges, and Speed how fast it goes.
	Size, Speed float64
	// A stop is a stay within Radius of its centre for Dwell or more. One of LongStop ends a trip anywhere.
	Radius, Dwell, LongStop float64
}

// IsValid reports whether they are numbers to compute with.
func (t Thresholds) IsValid() bool {
	return min(t.Size, t.Speed, t.Radius, t.Dwell, t.LongStop) > 1e-120 && max(t.Size, t.Speed, t.Radius, t.Dwell, t.LongStop) < 1e120
}

func estimateThresholds(scales *model.Scales, stretches []Stretch) Thresholds {
	const (
		// A track that crosses the circle of a stop in less than its dwell has a fifth of the usual speed or more.
		radiiInSize, radiiInDwell = 100, 10
		// Nothing at rest on the globe ranges further than a ship at anchor, in metres.
		widestOnGlobe = 1000
		// Cars wait at a light for several times as long as they take to cross a camera's view. Where the
		// unit of time is known, no such wait takes ten minutes.
		crossingsInLongStop, longestWait = 6, 600
	)
	size, speed := usualMotion(scales, stretches)
	radius := size / radiiInSize
	if scales.Frame.Geographic {
		radius = min(radius, widestOnGlobe)
	}
	radius = max(radius, scales.LeastSize()*scales.Unit)
	dwell := max(radiiInDwell*radius/speed, 1.9*scales.Interval)
	long := crossingsInLongStop * size / speed
	if scales.Frame.Dated {
		long = min(long, longestWait)
	}
	return Thresholds{Size: size, Speed: speed, Radius: radius, Dwell: dwell, LongStop: max(long, dwell)}
}

// usualMotion gives the median diagonal of a moving stretch's bounding box, and the median speed by
// distance. Tracks at rest have no say, however many they are.
func usualMotion(scales *model.Scales, stretches []Stretch) (size, speed float64) {
	var diagonals, speeds, distances []float64
	for _, s := range stretches {
		low, high := scales.High, scales.Low
		for step := range scales.ValidSteps(s.Points) {
			for _, p := range [...]plane.Vec{step.Place, step.To} {
				p = plane.Vec{X: min(max(p.X, scales.Low.X), scales.High.X), Y: min(max(p.Y, scales.Low.Y), scales.High.Y)}
				low = plane.Vec{X: min(low.X, p.X), Y: min(low.Y, p.Y)}
				high = plane.Vec{X: max(high.X, p.X), Y: max(high.Y, p.Y)}
			}
			distance := step.Velocity.Norm() * step.Intervals
			speeds = append(speeds, distance/max(step.Intervals, 0.5)*scales.Speed())
			distances = append(distances, distance)
		}
		if low.X <= high.X && low.Y <= high.Y {
			unit := scales.Chart.Unit(low.Toward(high, 0.5))
			diagonals = append(diagonals, math.Hypot((high.X-low.X)*unit.X, (high.Y-low.Y)*unit.Y))
		}
	}
	// The median by length says which stretches move, and those then count alike.
	least := weightedMedian(diagonals, slices.Clone(diagonals), scales.Unit) / 10
	moving := slices.DeleteFunc(diagonals, func(diagonal float64) bool { return diagonal < least })
	return max(stats.LowerQuantile(moving, 0.5), least), weightedMedian(speeds, distances, scales.Speed())
}

// weightedMedian gives otherwise where nothing has weight.
func weightedMedian(values, weights []float64, otherwise float64) float64 {
	total := floats.Sum(weights)
	if !(total > 0) {
		return otherwise
	}
	return stats.SelectWeighted(values, weights, total/2)
}
