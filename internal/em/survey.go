package em

import (
	"errors"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/plane"
	"github.com/covary-go/covary/track"
)

// Reasons why tracks cannot be fitted.
var (
	ErrNoSteps = errors.New("there are no steps to learn from: a step is two points of one track, no further apart in time than the longest gap")
	ErrStill   = errors.New("every track is standing still, so there is no motion to learn")
	ErrScale   = errors.New("the positions or times are too large or too small to compute with")
)

// gapIntervals is how many median intervals split a track, unless the user says otherwise.
const gapIntervals = 10

// Survey finds a sample's scales. A maxGap of zero asks for the default.
func Survey(sample *Sample, maxGap float64) (*Scene, error) {
	var intervals []float64
	var places []plane.Vec
	for _, piece := range sample.Pieces {
		for i, p := range piece[1:] {
			if elapsed := p.T - piece[i].T; maxGap == 0 || elapsed <= maxGap {
				intervals, places = append(intervals, elapsed), append(places, p.Place())
			}
		}
	}
	if len(intervals) == 0 {
		return nil, ErrNoSteps
	}
	s := &Scene{Frame: sample.Frame, Chart: track.NewChart(sample.Frame, places), MaxGap: maxGap}
	s.Interval = quantile(intervals, 0.5)
	if maxGap == 0 {
		s.MaxGap = gapIntervals * s.Interval * (1 + 1e-3)
	}
	if err := s.surveySpeeds(sample); err != nil {
		return nil, err
	}
	s.surveyPlaces(sample)
	return s, s.Validate()
}

// Validate checks that the scales are positive numbers.
func (s *Scene) Validate() error {
	for _, scale := range []float64{s.Interval, s.MaxGap, s.Unit, s.Floor, s.Wide, s.TopSpeed, s.High.Sub(s.Low).Norm()} {
		if !(scale > 1e-100 && scale < 1e100) {
			return ErrScale
		}
	}
	return nil
}

// quantile sorts values.
func quantile(values []float64, p float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(p*float64(len(values)-1))]
}

func (s *Scene) surveySpeeds(sample *Sample) error {
	// A speed is sustained if two steps in a row both have it, and get somewhere. Neither a wild
	// point nor a jump does that.
	var speeds, sustained []float64
	for _, piece := range sample.Pieces {
		var last plane.Vec
		for i, p := range piece[1:] {
			vector, _ := s.Chart.Displacement(piece[i].Place(), p.Place())
			elapsed := p.T - piece[i].T
			velocity := vector.Scale(1 / max(elapsed/s.Interval, 1))
			if elapsed > s.MaxGap {
				velocity = plane.Vec{}
			} else if speed := vector.Norm() / s.Intervals(elapsed); speed > 0 {
				speeds = append(speeds, speed)
			}
			if both := min(velocity.Norm(), last.Norm(), velocity.Add(last).Norm()/2); both > 0 {
				sustained = append(sustained, both)
			}
			last = velocity
		}
	}
	if len(speeds) == 0 {
		return ErrStill
	}
	s.Unit = quantile(speeds, 0.8)
	s.Wide = math.Pow(max(1, quantile(sustained, 0.98)/s.Unit/2), 2)
	s.TopSpeed = max(10, 5*quantile(sustained, 0.999)/s.Unit)
	return nil
}

func (s *Scene) surveyPlaces(sample *Sample) {
	var xs, ys, dx, dy []float64
	var step Step
	anywhere, steps, uneven := (&Scene{High: plane.Vec{X: 1}}).Grid(2), 0, 0
	for _, piece := range sample.Pieces {
		var c Cursor
		for i, p := range piece {
			before := c.Place
			move := s.Advance(&c, &anywhere, p, &step)
			if !move.Stepped || move.Fault {
				continue
			}
			if steps++; math.Abs(step.Intervals-1) > 0.01 {
				uneven++
			}
			// A receiver with no fix repeats one far-off place, so standing still sets no extent.
			if step.Velocity == (plane.Vec{}) {
				continue
			}
			from := s.Chart.In(piece[i-1].Place())
			if !move.First {
				from = before
			}
			xs, ys = append(xs, from.X, c.Place.X), append(ys, from.Y, c.Place.Y)
			dx, dy = append(dx, math.Abs(p.X-piece[i-1].X)), append(dy, math.Abs(p.Y-piece[i-1].Y))
		}
	}
	s.Uneven = uneven > steps/1000
	s.Low.X, s.High.X = extent(xs)
	s.Low.Y, s.High.Y = extent(ys)
	unit := s.Chart.Unit(s.Chart.Out(s.Low.Toward(s.High, 0.5)))
	lattice := min(resolution(dx)*unit.X, resolution(dy)*unit.Y) / s.Unit
	s.Floor = max(1e-6, lattice*lattice/12)
}

// extent is the range of values, less any stragglers that lie well beyond the rest.
func extent(values []float64) (low, high float64) {
	if len(values) == 0 {
		return 0, 0
	}
	low, high = quantile(values, 0.002), quantile(values, 0.998)
	margin := (high - low) / 10
	if margin == 0 {
		return values[0], values[len(values)-1]
	}
	first, _ := slices.BinarySearch(values, low-margin)
	end, _ := slices.BinarySearch(values, high+margin)
	return values[first], values[end-1]
}

// resolution is the spacing of the lattice that distances lie on, or zero if they lie on none.
func resolution(distances []float64) float64 {
	const examined = 40 // of the smallest distinct values
	rounding := 1e-6 * quantile(distances, 0.9)
	var gaps []float64
	last := 0.0
	for _, d := range distances {
		if d-last > rounding && len(gaps) < examined {
			gaps, last = append(gaps, d-last), d
		}
	}
	if len(gaps) < 2 {
		return 0
	}
	spacing, whole := quantile(gaps, 0.25), 0
	for _, gap := range gaps {
		if multiple := math.Round(gap / spacing); multiple > 0 && math.Abs(gap/spacing-multiple) < 0.05 {
			whole++
		}
	}
	if whole < len(gaps)*4/5 || whole < 2 {
		return 0
	}
	return spacing
}
