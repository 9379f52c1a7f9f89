package model

import (
	"errors"
	"iter"
	"math"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/sphere"
	"github.com/covary-go/covary/track"
)

// Scales make every constant of the model relative to the data.
type Scales struct {
	Frame track.Frame
	Chart sphere.Chart
	// Interval is the median time between points, and the unit of time.
	Interval float64
	// MaxGap is the longest time between points that does not split a track.
	MaxGap float64
	// Uneven is whether intervals vary.
	Uneven bool
	// Unit is the unit of length: the 80th percentile of the distances moved in an Interval.
	Unit float64
	// Floor is the least variance of a step, and Diffuse the prior variance where nothing has been.
	Floor, Diffuse float64
	// MaxSpeed is the speed over which a step is a fault in the data.
	MaxSpeed float64
	// Low and High are the corners of the extent, on the chart.
	Low, High plane.Vec
}

// RestingSpeed is the speed under which a track counts as at rest.
const RestingSpeed = 0.15

// Reasons why tracks cannot be fitted.
var (
	ErrNoSteps = errors.New("there are no steps to learn from: a step is two points of one track, no further apart in time than the longest gap")
	ErrStill   = errors.New("every track is standing still, so there is no motion to learn")
	ErrScale   = errors.New("the positions or times are too large or too small to compute with")
)

// Validate checks that the scales are positive numbers.
func (s *Scales) Validate() error {
	for _, scale := range []float64{s.Interval, s.MaxGap, s.Unit, s.Floor, s.Diffuse, s.MaxSpeed, s.High.Sub(s.Low).Norm()} {
		if !(scale > 1e-100 && scale < 1e100) {
			return ErrScale
		}
	}
	return nil
}

// Grid covers the extent with that many nodes along its longer side.
func (s *Scales) Grid(nodes int) grid.Grid {
	unit := s.Chart.Unit(s.Low.Toward(s.High, 0.5))
	g := grid.Cover(s.Low, s.High, unit.X/unit.Y, nodes)
	if s.Chart.Geographic { // a narrow extent is widened to a cell, which could take it off the globe
		g.Confine(plane.Vec{X: 180, Y: 90})
	}
	return g
}

// Speed is the unit of velocity, in the input's units.
func (s *Scales) Speed() float64 { return s.Unit / s.Interval }

// LogArea is the logarithm of the area, in the input's units, of a unit of velocity squared.
func (s *Scales) LogArea() float64 { return 2 * math.Log(s.Unit) }

// LeastSize is feature.LeastSize, for a step of one interval.
func (s *Scales) LeastSize() float64 { return feature.LeastSize(s.Floor) }

// Intervals converts a time to the model's unit. Rounding in the input's times does not count.
func (s *Scales) Intervals(elapsed float64) float64 {
	if tau := elapsed / s.Interval; math.Abs(tau-1) > 1e-3 {
		return max(tau, 1e-6)
	}
	return 1
}

// Ticks yields the ends of even steps from one time to another, each as near to an Interval as at
// most that many steps allow.
func (s *Scales) Ticks(from, to float64, most int) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		steps := min(math.Round((to-from)/s.Interval), float64(most))
		for i := 1.0; i < steps; i++ {
			if !yield(from + (to-from)*i/steps) {
				return
			}
		}
		yield(to)
	}
}

// PlaceOf is a point without its time.
func PlaceOf(p track.Point) plane.Vec { return plane.Vec{X: p.X, Y: p.Y} }

// Point is a place on the chart and a time, as the input has them.
func (s *Scales) Point(onChart plane.Vec, time float64) track.Point {
	place := s.Chart.Out(onChart)
	return track.Point{T: time, X: place.X, Y: place.Y}
}

// Offset is the vector from one point to another, east and north for degrees.
func (s *Scales) Offset(from, to track.Point) plane.Vec {
	vector, _ := s.Chart.Displacement(PlaceOf(from), PlaceOf(to))
	return vector
}
