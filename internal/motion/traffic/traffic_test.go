package traffic

import (
	"math"
	"testing"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
)

// testMap has four fields on a square about the origin: a stream, a ring of radius 10, a channel that
// is used both ways, and a mooring. A down of 1 runs y down the map, and -1 up.
func testMap(down float64) *Map {
	model := &Model{Shares: []float64{0.4, 0.3, 0.2, 0.1}, Weights: []float64{1, 1, 1, 1}, Nodes: make([][]Moments, 4), Interval: 1}
	model.Grid = grid.Grid{Origin: plane.Vec{X: -20, Y: -20}, Spacing: plane.Vec{X: 1, Y: 1}, Columns: 41, Rows: 41}
	for n := range model.Grid.Nodes() {
		p := model.Grid.Place(n)
		for k, node := range []Moments{
			{Velocity: Unit(plane.Vec{X: -1, Y: -1}), Support: 1},
			{Velocity: Unit(p).Turn(plane.Vec{Y: 1}).Scale(1.5), Support: max(0, 3-math.Abs(p.Norm()-10))},
			{Covariance: channel.Scale(2).Outer(), Support: 1},
			{Support: 1},
		} {
			node.Covariance = node.Covariance.Add(plane.Diagonal(1e-4))
			model.Nodes[k] = append(model.Nodes[k], node)
		}
	}
	return NewMap(Projection{Origin: plane.Vec{X: -20, Y: -20 * down}, Scale: plane.Vec{X: 25, Y: 25 * down}, W: Side, H: Side}, model, nil)
}

var channel = Unit(plane.Vec{X: 2, Y: 1})

func TestFieldsAreDescribedAsDrawn(t *testing.T) {
	speeds := []float64{1, 1.5, 2, 0.014}
	for down, ways := range map[float64][]string{
		-1: {"south-west", "anticlockwise", "both ways", "nearly still"},
		1:  {"up and left", "clockwise", "both ways", "nearly still"},
	} {
		for k, f := range testMap(down).Fields {
			if f.Way != ways[k] || !(math.Abs(f.Speed-speeds[k]) <= 0.01) {
				t.Errorf("with down %v, field %d is %+v, want %s at %v", down, k, f.Description, ways[k], speeds[k])
			}
		}
	}
}

func TestRoutesFollowTheirFieldAndStayWithItsData(t *testing.T) {
	m := testMap(-1)
	var found [4]int
	for _, r := range m.Routes(Busiest(m.Fields, 1), 19, false) {
		found[r.Field.Number]++
		for i, p := range r.Points[1:] {
			from := m.ToChart(r.Points[i])
			way := Unit(m.ToChart(p).Sub(from))
			follows := []bool{
				way.Dot(plane.Vec{X: -1, Y: -1}) >= 1.41,
				way.Dot(Unit(from).Turn(plane.Vec{Y: 1})) >= 0.99 && math.Abs(from.Norm()-10) <= 3,
				math.Abs(way.Dot(channel)) >= 0.999,
				false,
			}
			if !follows[r.Field.Number] || r.TwoWay != (r.Field.Number == 2) {
				t.Fatalf("a route of field %d heads %v from %v", r.Field.Number, way, from)
			}
		}
	}
	if min(found[0], found[1], found[2]) < 2 {
		t.Errorf("the fields have %v routes", found)
	}
}
