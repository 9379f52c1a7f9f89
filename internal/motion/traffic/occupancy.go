package traffic

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg/plane"
)

// A Step joins two places of the projection, and has a probability of following each field.
type Step struct {
	From, To      plane.Vec
	Probabilities []float64
}

// minPass is the share of a pass that a step counts for, even if it goes nowhere.
const minPass = 0.02

// countSteps spreads each step along its length. It leaves out jumps across the map.
func (m *Map) countSteps(steps iter.Seq[Step], weights []float64) {
	for step := range steps {
		length := step.To.Sub(step.From).Norm()
		crossed := length / m.Lattice.Spacing.X
		samples := math.Ceil(min(max(crossed, 1), 16))
		for i := 0.5; i < samples && length < Side/4; i++ {
			p := step.From.Toward(step.To, i/samples)
			if !m.holds(p) {
				continue
			}
			first, basis := m.Lattice.Locate(p)
			for k, probability := range step.Probabilities {
				if f := m.Fields[k]; probability > 0.05 {
					for c, n := range m.Lattice.Corners(first) {
						weight := weights[k] * probability * basis[c] / samples
						f.Steps[n] += weight
						f.Passes[n] += weight * min(max(crossed, minPass), samples)
					}
				}
			}
		}
	}
}

// countFitted shares out the steps that the model was fitted to in each cell, by the fields' support.
func (m *Map) countFitted(model *Model) {
	moments := make([]Moments, len(m.Fields))
	for n := range m.Steps {
		p := m.Lattice.Place(n)
		support := 0.0
		for k, f := range m.Fields {
			moments[k] = m.At(f, p)
			support += moments[k].Support
		}
		onChart := m.ToChart(p)
		if support == 0 || !m.grid.Contains(onChart) {
			continue
		}
		density := support / (m.grid.Spacing.X * m.grid.Spacing.Y)
		if model.Counts != nil {
			density = interpolate(&model.Bins, model.Counts, onChart) / (model.Bins.Spacing.X * model.Bins.Spacing.Y)
		}
		span := m.ToChart(p.Add(m.Lattice.Spacing)).Sub(onChart)
		for k, f := range m.Fields {
			f.Steps[n] = density * math.Abs(span.X*span.Y) * moments[k].Support / support
			f.Passes[n] = f.Steps[n] * max(minPass, moments[k].Velocity.Norm()*model.Interval/m.Length(p)/m.Lattice.Spacing.X)
		}
	}
}

// smoothCounts also clears the cells of which the model knows nothing, and totals the rest.
func (m *Map) smoothCounts() {
	for _, f := range m.Fields {
		m.blur(f.Steps)
		m.blur(f.Passes)
		for n, steps := range f.Steps {
			if steps > 0 && m.At(f, m.Lattice.Place(n)).Support < 0.5 {
				f.Steps[n], f.Passes[n] = 0, 0
			}
		}
		floats.Add(m.Steps, f.Steps)
		f.Threshold, f.Peak = densityLevel(f.Passes, 0.88), densityLevel(f.Passes, 0.15)
	}
}

// blur spreads each cell over its neighbours, with weights of 1, 2 and 1 along each axis.
func (m *Map) blur(values []float64) {
	columns := m.Lattice.Columns
	old := slices.Clone(values)
	for n := range values {
		row := n - n%columns
		values[n] = (old[max(n-1, row)] + 2*old[n] + old[min(n+1, row+columns-1)]) / 4
	}
	copy(old, values)
	for n := range values {
		values[n] = (old[max(n-columns, n%columns)] + 2*old[n] + old[min(n+columns, len(old)-columns+n%columns)]) / 4
	}
}

// densityLevel bounds a highest density region: a share of the values' sum lies at or above it.
func densityLevel(values []float64, share float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	left := share * floats.Sum(sorted)
	for _, x := range slices.Backward(sorted) {
		left -= x
		if left <= 0 && x > 0 {
			return x
		}
	}
	return math.SmallestNonzeroFloat64
}
