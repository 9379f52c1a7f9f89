package motion

import (
	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/internal/plane"
	"github.com/covary-go/covary/track"
)

// A Map is the flow at the nodes of the grid: what is known of a step from its place alone.
type Map struct {
	Frame track.Frame
	// Each layer's nodes run from the south-west, along Rows rows of Columns.
	Columns, Rows int
	// Fields has the busiest first.
	Fields []Layer
	// All mixes the fields by how much each is used at each node.
	All Layer
}

// A Layer is the map of one field, or of all traffic.
type Layer struct {
	// Share is of all steps.
	Share float64
	Nodes []Node
}

// A Node is the flow at a place.
type Node struct {
	X, Y float64
	// U and V are the mean velocity, per unit of time, and Covariance is about it.
	U, V       float64
	Covariance Covariance
	// Support is the steps that the node was fitted to.
	Support float64
	// Stay is the probability that a step keeps the field of the one before.
	Stay float64
}

// HasData reports whether at least half a step supports the node. Without, it shows only the prior.
func (n *Node) HasData() bool { return n.Support >= 0.5 }

// Map returns the best member's flow.
func (m *Model) Map() *Map {
	best := m.members[0]
	result := &Map{Frame: m.Frame(), Columns: best.Grid.Columns, Rows: best.Grid.Rows, All: Layer{Share: 1}}
	shares := make([]float64, best.Fields)
	for k, support := range best.Support {
		shares[k] = floats.Sum(support) + 1e-300
	}
	floats.Scale(1/floats.Sum(shares), shares)
	for k, field := range best.Map() {
		layer := Layer{Share: shares[k]}
		for n := range field.Mean {
			node := m.node(&field, n)
			node.Support, node.Stay = best.Support[k][n], best.SwitchRow(n, k)[k]
			layer.Nodes = append(layer.Nodes, node)
		}
		result.Fields = append(result.Fields, layer)
	}
	for n := range best.Grid.Nodes() {
		result.All.Nodes = append(result.All.Nodes, mixNodes(result.Fields, n))
	}
	return result
}

// node converts a field's law at a node to the input's units.
func (m *Model) node(field *em.Field, n int) Node {
	form, speed := &m.file.Form, m.scene.Unit/m.scene.Interval
	onChart := form.Grid.Place(n)
	mean, scale := field.At(&form.Grid, m.scene.StepFrom(&form.Grid, onChart))
	compass, place := m.scene.Chart.Compass(onChart), m.scene.Chart.Out(onChart)
	mean = mean.Scale(speed).Turn(compass)
	return Node{X: place.X, Y: place.Y, U: mean.X, V: mean.Y, Covariance: Covariance(scale.Scale(field.Inflation() * speed * speed).Turn(compass))}
}

// mixNodes weighs the fields by their support, and by their shares where there is none.
func mixNodes(fields []Layer, n int) Node {
	var (
		mean            plane.Vec
		within, between plane.Sym
		total           float64
	)
	mixed := Node{X: fields[0].Nodes[n].X, Y: fields[0].Nodes[n].Y}
	for _, layer := range fields {
		node := &layer.Nodes[n]
		weight := node.Support + 1e-3*layer.Share
		total += weight
		f, offset := weight/total, plane.Vec{X: node.U, Y: node.V}.Sub(mean)
		mean, within = mean.Add(offset.Scale(f)), within.Toward(plane.Sym(node.Covariance), f)
		between = between.Add(offset.Outer().Scale(f)).Scale(1 - f)
		mixed.Support, mixed.Stay = mixed.Support+node.Support, mixed.Stay+f*(node.Stay-mixed.Stay)
	}
	mixed.U, mixed.V, mixed.Covariance = mean.X, mean.Y, Covariance(within.Add(between))
	return mixed
}
