package motion

import (
	"cmp"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/track"
)

// A Map is the flow at the nodes of the grid: what is known of a step from its place alone.
type Map struct {
	Frame track.Frame
	// Each layer's nodes run from the south-west, along Rows rows of Columns.
	Columns, Rows int
	// Fields has the busiest first, or the slowest state.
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
	// Error is the sampling covariance of U and V, which allows for autocorrelation along tracks. It is
	// NaN without data, and for a single field, which another fit need not find again.
	Error Covariance
	// Support is the steps that the node was fitted to.
	Support float64
	// Stay is the probability that a step keeps the field of the one before.
	Stay float64
}

// HasData reports whether at least half a step supports the node. Without, it shows only the prior.
func (n *Node) HasData() bool { return n.Support >= leastSupport }

const leastSupport = 0.5

// EddyEnergy is the kinetic energy of the velocity about its mean, per unit of mass: half the trace
// of the covariance.
func (n *Node) EddyEnergy() float64 { return plane.Sym(n.Covariance).Trace() / 2 }

// Map returns the best member's flow.
func (m *Model) Map() *Map {
	best := cmp.Or(m.mapped, m.best)
	result := &Map{Frame: m.Frame(), Columns: best.Grid.Columns, Rows: best.Grid.Rows, All: Layer{Share: 1}}
	shares := best.Shares()
	for k, share := range shares {
		layer := Layer{Share: share}
		for n := range best.Grid.Nodes() {
			node := m.node(n, best.FieldAt(m.scales, k, n), plane.Sym(unknownCovariance()))
			node.Stay = best.Stay(n, k)
			layer.Nodes = append(layer.Nodes, node)
		}
		result.Fields = append(result.Fields, layer)
	}
	for n := range best.Grid.Nodes() {
		all, stay := best.MixtureAt(m.scales, n, shares)
		meanError := plane.Sym(unknownCovariance())
		if best.DesignEffect != nil && all.Count >= leastSupport {
			meanError = best.DesignEffect.MeanError(n, all)
		}
		node := m.node(n, all, meanError)
		node.Stay = stay
		result.All.Nodes = append(result.All.Nodes, node)
	}
	return result
}

// node converts what is known at a node to the input's units.
func (m *Model) node(n int, flow model.Moments, meanError plane.Sym) Node {
	onChart, speed := m.best.Grid.Place(n), m.scales.Speed()
	compass, place := m.scales.Chart.Compass(onChart), m.scales.Chart.Out(onChart)
	flow = flow.Convert(speed, compass)
	return Node{
		X: place.X, Y: place.Y, U: flow.Mean.X, V: flow.Mean.Y, Support: flow.Count,
		Covariance: Covariance(flow.Covariance), Error: Covariance(meanError.Scale(speed * speed).Turn(compass)),
	}
}
