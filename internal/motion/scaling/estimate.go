// Package scaling estimates the scales of some tracks, robustly, and tells whether others share them.
package scaling

import (
	"cmp"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/sphere"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// gapIntervals is how many median intervals split a track, unless the user says otherwise.
const gapIntervals = 10

// Estimate finds a sample's scales, on which strays have no say. A maxGap of zero asks for the default.
func Estimate(sample *sampling.Sample, maxGap float64) (*model.Scales, error) {
	s, err := estimateUnits(sample.Frame, sample.Pieces, maxGap)
	if err != nil {
		return nil, err
	}
	tracks := sample.Tracks()
	kept := withoutStrays(s, tracks)
	pieces := sampling.Join(kept)
	if len(kept) < len(tracks) {
		s, err = estimateUnits(sample.Frame, pieces, maxGap)
		if err != nil {
			return nil, err
		}
	}
	estimateExtent(s, pieces)
	estimateFloor(s, pieces)
	return s, s.Validate()
}

// estimateUnits finds the chart, and the scales of time and speed.
func estimateUnits(frame track.Frame, pieces []sampling.Piece, maxGap float64) (*model.Scales, error) {
	var intervals []float64
	var places []plane.Vec
	for _, piece := range pieces {
		for i, p := range piece.Points[1:] {
			if elapsed := p.T - piece.Points[i].T; maxGap == 0 || elapsed <= maxGap {
				intervals, places = append(intervals, elapsed), append(places, model.PlaceOf(p))
			}
		}
	}
	if len(intervals) == 0 {
		return nil, model.ErrNoSteps
	}
	s := &model.Scales{Frame: frame, Chart: sphere.NewChart(frame.Geographic, places), Interval: stats.LowerQuantile(intervals, 0.5)}
	s.MaxGap = cmp.Or(maxGap, gapIntervals*s.Interval*(1+1e-3))
	return s, estimateSpeeds(s, pieces)
}

func estimateSpeeds(s *model.Scales, pieces []sampling.Piece) error {
	// A step is taken to last at least this many intervals, or its error of position would pass for speed.
	const briefest = 0.5
	// A speed is sustained if two steps in a row both have it, and get somewhere. Neither a wild
	// point nor a jump does that.
	var speeds, sustained []float64
	for _, piece := range pieces {
		var last plane.Vec
		for i, p := range piece.Points[1:] {
			vector, elapsed := s.Offset(piece.Points[i], p), p.T-piece.Points[i].T
			velocity := vector.Scale(1 / max(elapsed/s.Interval, 1))
			if elapsed > s.MaxGap {
				velocity = plane.Vec{}
			} else if speed := vector.Norm() / max(s.Intervals(elapsed), briefest); speed > 0 {
				speeds = append(speeds, speed)
			}
			if both := min(velocity.Norm(), last.Norm(), velocity.Add(last).Norm()/2); both > 0 {
				sustained = append(sustained, both)
			}
			last = velocity
		}
	}
	if len(speeds) == 0 {
		return model.ErrStill
	}
	// Where nearly all is jitter, the real motion must still be within the range of single precision.
	const widestRange = 1000
	fastest := stats.LowerQuantile(sustained, 0.999)
	s.Unit = max(stats.LowerQuantile(speeds, 0.8), fastest/widestRange)
	s.Diffuse = math.Pow(max(1, stats.LowerQuantile(sustained, 0.98)/s.Unit/2), 2)
	s.MaxSpeed = max(10, 5*fastest/s.Unit)
	return nil
}

// estimateExtent also finds whether the intervals vary. A receiver with no fix repeats one far-off
// place, so standing still sets no extent.
func estimateExtent(s *model.Scales, pieces []sampling.Piece) {
	var xs, ys []float64
	var steps, uneven int
	for _, piece := range pieces {
		for step := range s.ValidSteps(piece.Points) {
			steps++
			if math.Abs(step.Intervals-1) > 0.01 {
				uneven++
			}
			if step.Moved() {
				xs, ys = append(xs, step.Place.X, step.To.X), append(ys, step.Place.Y, step.To.Y)
			}
		}
	}
	s.Uneven = uneven > steps/1000
	s.Low.X, s.High.X = trimmedRange(xs)
	s.Low.Y, s.High.Y = trimmedRange(ys)
}

// trimmedRange is that of the values, less any outliers that lie well beyond the rest.
func trimmedRange(values []float64) (low, high float64) {
	if len(values) == 0 {
		return 0, 0
	}
	low, high = stats.LowerQuantile(values, 0.002), stats.LowerQuantile(values, 0.998)
	margin := (high - low) / 10
	if margin == 0 {
		return values[0], values[len(values)-1]
	}
	first, _ := slices.BinarySearch(values, low-margin)
	end, _ := slices.BinarySearch(values, high+margin)
	return values[first], values[end-1]
}
