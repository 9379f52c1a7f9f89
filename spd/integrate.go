package spd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// stepTolerance is the error allowed in one step along a geodesic, as a distance.
	stepTolerance = 1e-11
	// maxNoise is the rounding error past which a point is too near singular to go on from.
	maxNoise = 1e-3
	// maxColumns makes the highest order of extrapolation 14.
	maxColumns = 7
)

// An integrator follows geodesics within a graph by Gragg, Bulirsch and Stoer's method: midpoint
// steps, extrapolated to a step of zero. A state is a point's entries and then a velocity's, so the
// zeros are never computed, and cannot drift.
type integrator struct {
	here, trial                   *cone // based at a step's start, and at its inner points
	slope, first, previous, inner []float64
	columns                       [maxColumns][]float64
}

func newIntegrator(g *Graph) (*integrator, error) {
	here, err := newCone(g)
	if err != nil {
		return nil, err
	}
	trial, err := newCone(g)
	state := func() []float64 { return make([]float64, 2*len(here.cells)) }
	in := &integrator{here: here, trial: trial, slope: state(), first: state(), previous: state(), inner: state()}
	for i := range in.columns {
		in.columns[i] = state()
	}
	return in, err
}

// follow returns the point and the velocity at time s on the geodesic that has them at time 0.
func (in *integrator) follow(ctx context.Context, point, velocity []float64, s float64) (end, endVelocity []float64, err error) {
	n := len(point)
	state := slices.Concat(point, velocity)
	if !in.here.moveTo(point) {
		return nil, nil, ErrRange
	}
	speed := in.here.norm(velocity)
	if !finite(speed) {
		return nil, nil, ErrRange
	}
	if speed == 0 {
		return state[:n], state[n:], nil
	}
	scale := math.Copysign(speed, s) // time is measured in length from here on
	floats.Scale(1/scale, state[n:])
	for left, h := s*scale, 1.0; left > 0; {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		if in.here.noise > maxNoise || h < 1e-4 {
			return nil, nil, ErrRange
		}
		even := left / math.Ceil(left/h)
		columns := in.step(state, even)
		if columns == 0 {
			h = even / 2
			continue
		}
		left -= even
		if !in.here.moveTo(state[:n]) {
			return nil, nil, ErrRange
		}
		if columns < maxColumns-1 {
			h = min(2, 1.5*h)
		}
	}
	floats.Scale(scale, state[n:])
	return state[:n], state[n:], nil
}

// step advances the state by h and returns the number of columns of extrapolation that this took,
// or leaves it alone and returns zero if h is too long.
func (in *integrator) step(state []float64, h float64) int {
	n := len(state) / 2
	differentiate(in.first, state, in.here)
	for k := range maxColumns {
		estimate := in.midpoint(state, h, 2*(k+1))
		if estimate == nil {
			return 0
		}
		// Neville's scheme in the square of the step, on displacements from the state.
		correction := in.slope
		for j := range k {
			ratio := float64(k+1) / float64(k-j)
			floats.SubTo(correction, estimate, in.columns[j])
			floats.Scale(1/(ratio*ratio-1), correction)
			copy(in.columns[j], estimate)
			floats.Add(estimate, correction)
		}
		copy(in.columns[k], estimate)
		if k > 0 && in.here.norm(correction[:n])+in.here.norm(correction[n:]) <= max(stepTolerance, in.here.noise) {
			floats.Add(state, estimate)
			return k + 1
		}
	}
	return 0
}

// midpoint returns the displacement over h by the given number of midpoint steps, or nil if they
// leave the cone.
func (in *integrator) midpoint(state []float64, h float64, steps int) []float64 {
	h /= float64(steps)
	previous, current := in.previous, in.inner
	clear(previous)
	floats.ScaleTo(current, h, in.first)
	for range steps - 1 {
		floats.AddTo(in.slope, state, current)
		if !in.trial.moveTo(in.slope[:len(state)/2]) {
			return nil
		}
		differentiate(in.slope, in.slope, in.trial)
		floats.AddScaled(previous, 2*h, in.slope)
		previous, current = current, previous
	}
	return current
}

// differentiate sets dst, which may be state, to the rate of change of a state at c's base.
func differentiate(dst, state []float64, c *cone) {
	n := len(state) / 2
	copy(dst[:n], state[n:])
	c.accelerate(dst[n:], dst[:n])
}
