// Package traffic infers how a motion model's fields are used: where each carries traffic, the routes
// that it takes, and whether it runs straight, circles, goes both ways or stands still.
package traffic

import (
	"iter"
	"math"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
)

// Moments describe a field at a place, in the input's units.
type Moments struct {
	Velocity   plane.Vec
	Covariance plane.Sym
	// Stay is the probability that a step keeps the field, and Support the steps that it was fitted to.
	Stay, Support float64
}

// Spread is the root mean square of a velocity's departure from the mean.
func (m *Moments) Spread() float64 { return math.Sqrt(m.Covariance.Trace()) }

// Directed reports whether most steps go roughly the way of the mean.
func (m *Moments) Directed() bool { return m.Velocity.Norm() > 0.7*m.Spread() }

// direction is the unit vector that a route follows, or zero if none does. Where the mean is lost in a
// long ellipse, as in a channel that is used both ways, it is the ellipse's axis, nearest to ahead.
func (m *Moments) direction(twoWay bool, ahead plane.Vec) plane.Vec {
	large, small := m.Covariance.Eigenvalues()
	switch {
	case !twoWay && m.Directed():
		return Unit(m.Velocity)
	case twoWay && !m.Directed() && large > 3*small:
		sin, cos := math.Sincos(m.Covariance.Angle())
		axis := plane.Vec{X: cos, Y: sin}
		return axis.Scale(math.Copysign(1, ahead.Dot(axis)))
	}
	return plane.Vec{}
}

// Unit returns the direction of v, or zero if it has none.
func Unit(v plane.Vec) plane.Vec {
	if norm := v.Norm(); norm > 0 {
		return v.Scale(1 / norm)
	}
	return plane.Vec{}
}

// A Model is what is needed of a motion model. Its grids lie on the chart.
type Model struct {
	Grid grid.Grid
	// Nodes has each field's moments on the Grid, to the east and north, and Shares its share of all steps.
	Nodes  [][]Moments
	Shares []float64
	// Weights says how much a labelled step of each field counts. They are one, except in a map at given covariates.
	Weights []float64
	// Counts, which may be nil, is a histogram of the fitted steps, with a bin about each node of Bins.
	Counts []float64
	Bins   grid.Grid
	// Interval is the usual duration of a step.
	Interval float64
}

// A Map is a model's traffic in the cells of a projection.
type Map struct {
	Projection
	// Lattice has a node amid each cell. It is finer than the model's grid.
	Lattice grid.Grid
	Fields  []*Field
	// Steps counts those of every field in each cell.
	Steps []float64
	grid  grid.Grid
}

// A Field is one of the model's fields, with where and how it is used.
type Field struct {
	Number int
	Share  float64
	Description
	// In each cell, Steps counts those taken, and Passes the tracks that go through. A moored ship has
	// many steps and few passes.
	Steps, Passes []float64
	// The cells whose passes reach Threshold hold 88% of them, and those that reach Peak 15%.
	Threshold, Peak float64
	// nodes are along the projection's axes.
	nodes []Moments
}

// NewMap finds where each field is used: from some steps or, if they are nil, from the model's counts.
func NewMap(p Projection, model *Model, steps iter.Seq[Step]) *Map {
	m := &Map{Projection: p, Lattice: p.lattice(len(model.Nodes)), grid: model.Grid}
	cells := m.Lattice.Nodes()
	m.Steps = make([]float64, cells)
	for k, nodes := range model.Nodes {
		f := &Field{Number: k, Share: model.Shares[k], Steps: make([]float64, cells), Passes: make([]float64, cells)}
		for n, node := range nodes {
			back := p.Chart.Compass(m.grid.Place(n)).Mirror()
			node.Velocity = p.Orient(node.Velocity.Turn(back))
			node.Covariance = node.Covariance.Turn(back)
			node.Covariance.XY = p.Orient(plane.Vec{Y: node.Covariance.XY}).Y
			f.nodes = append(f.nodes, node)
		}
		m.Fields = append(m.Fields, f)
	}
	if steps != nil {
		m.countSteps(steps, model.Weights)
	} else {
		m.countFitted(model)
	}
	m.smoothCounts()
	m.describeFields()
	return m
}

// At interpolates a field as the model does. The result is along the projection's axes.
func (m *Map) At(f *Field, p plane.Vec) (at Moments) {
	first, basis := m.grid.Locate(m.ToChart(p))
	for c, n := range m.grid.Corners(first) {
		node, w := &f.nodes[n], basis[c]
		at.Velocity = at.Velocity.Add(node.Velocity.Scale(w))
		at.Covariance = at.Covariance.Add(node.Covariance.Scale(w))
		at.Stay += w * node.Stay
		at.Support += w * node.Support
	}
	return at
}

// Average gives the mean of a quantity over the fields, weighted by their steps in each cell.
func (m *Map) Average(quantity func(*Moments) float64) []float64 {
	values := make([]float64, len(m.Steps))
	for n := range values {
		total := 0.0
		for _, f := range m.Fields {
			at := m.At(f, m.Lattice.Place(n))
			weight := f.Steps[n] + 1e-9*f.Share
			values[n] += weight * quantity(&at)
			total += weight
		}
		values[n] /= total
	}
	return values
}

// Interpolate takes values on the lattice to a place.
func (m *Map) Interpolate(values []float64, p plane.Vec) float64 {
	return interpolate(&m.Lattice, values, p)
}

func interpolate(g *grid.Grid, values []float64, p plane.Vec) (value float64) {
	first, basis := g.Locate(p)
	for c, n := range g.Corners(first) {
		value += basis[c] * values[n]
	}
	return value
}
