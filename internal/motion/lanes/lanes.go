// Package lanes finds where traffic keeps to lanes, as in a canal or on a road, and maps them.
package lanes

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
)

// A Mask has a cell about each node of a fine grid, and square blocks of cells. It never changes.
type Mask struct {
	grid, blocks grid.Grid
	// side is that of a cell, in the input's units.
	side float64
	// confined has the blocks where traffic keeps to lanes, and lanes those of their cells that are in one.
	confined, lanes bitSet
}

// cellsInStep is how many span a usual step, unless the scene would then have over maxCells along a side.
const cellsInStep, maxCells = 6, 1024

// blockSide is in cells.
const blockSide = 16

// gridOf also gives the side of a cell.
func gridOf(s *model.Scales) (g grid.Grid, side float64) {
	unit, span := s.Chart.Unit(s.Low.Toward(s.High, 0.5)), s.High.Sub(s.Low)
	longer := max(span.X*unit.X, span.Y*unit.Y)
	cells := max(min(math.Ceil(cellsInStep*longer/s.Unit), maxCells), 1)
	return s.Grid(1 + int(cells)), longer / cells
}

// newMask has no lanes.
func newMask(s *model.Scales) *Mask {
	m := new(Mask)
	m.grid, m.side = gridOf(s)
	m.blocks = grid.Grid{Columns: (m.grid.Columns-1)/blockSide + 1, Rows: (m.grid.Rows-1)/blockSide + 1}
	m.confined, m.lanes = newBitSet(m.blocks.Nodes()), newBitSet(m.grid.Nodes())
	return m
}

func (m *Mask) blockOf(cell int) int {
	return cell/m.grid.Columns/blockSide*m.blocks.Columns + cell%m.grid.Columns/blockSide
}

// positionOf is in cells, from the first node.
func (m *Mask) positionOf(place plane.Vec) plane.Vec {
	return plane.Vec{X: (place.X - m.grid.Origin.X) / m.grid.Spacing.X, Y: (place.Y - m.grid.Origin.Y) / m.grid.Spacing.Y}
}

// cellAt is false off the grid.
func (m *Mask) cellAt(position plane.Vec) (cell int, isInside bool) {
	column, row := position.X+0.5, position.Y+0.5
	if !(column >= 0 && column < float64(m.grid.Columns) && row >= 0 && row < float64(m.grid.Rows)) {
		return 0, false
	}
	return int(row)*m.grid.Columns + int(column), true
}

// Nearest is the nearest place in a lane, for a place on the chart where traffic keeps to them, if there is one
// within a distance in the input's units. Otherwise, and for a nil mask, it is the place itself.
func (m *Mask) Nearest(place plane.Vec, within float64) plane.Vec {
	if m == nil {
		return place
	}
	position := m.positionOf(place)
	if cell, isInside := m.cellAt(position); !isInside || m.lanes.has(cell) || !m.confined.has(m.blockOf(cell)) {
		return place
	}
	node, reach := plane.Vec{X: math.Round(position.X), Y: math.Round(position.Y)}, within/m.side
	for _, offset := range nearbyCells() {
		if offset.Dot(offset) > reach*reach {
			break
		}
		other := node.Add(offset)
		if cell, isInside := m.cellAt(other); isInside && m.lanes.has(cell) {
			const inside = 0.4 // of a cell, from its middle
			move := position.Sub(other)
			move = other.Add(plane.Vec{X: min(max(move.X, -inside), inside), Y: min(max(move.Y, -inside), inside)}).Sub(position)
			return place.Add(plane.Vec{X: move.X * m.grid.Spacing.X, Y: move.Y * m.grid.Spacing.Y})
		}
	}
	return place
}

// IsAstray reports whether a place lies where traffic keeps to lanes, and neither in one nor next to one.
func (m *Mask) IsAstray(place plane.Vec) bool {
	if m == nil {
		return false
	}
	cell, isInside := m.cellAt(m.positionOf(place))
	if !isInside || !m.confined.has(m.blockOf(cell)) {
		return false
	}
	for neighbour := range m.grid.Around(cell) {
		if m.lanes.has(neighbour) {
			return false
		}
	}
	return true
}

// nearbyCells lists the offsets of those within a block and a half, the nearest first.
var nearbyCells = sync.OnceValue(func() (offsets []plane.Vec) {
	const radius = 3 * blockSide / 2
	for y := -radius; y <= radius; y++ {
		for x := -radius; x <= radius; x++ {
			if x*x+y*y <= radius*radius {
				offsets = append(offsets, plane.Vec{X: float64(x), Y: float64(y)})
			}
		}
	}
	slices.SortStableFunc(offsets, func(a, b plane.Vec) int { return cmp.Compare(a.Dot(a), b.Dot(b)) })
	return offsets
})

// Packed is a mask as a model file has it: runs of blocks and of cells, along rows from the south-west.
type Packed struct {
	Confined []byte `json:"confined"`
	Lanes    []byte `json:"cells"`
}

// Pack is nil for a nil mask.
func (m *Mask) Pack() *Packed {
	if m == nil {
		return nil
	}
	return &Packed{m.confined.runs(), m.lanes.runs()}
}

var errMisfit = errors.New("its lanes do not suit its extent")

// Unpack is the inverse of Pack, for the same scales.
func (p *Packed) Unpack(s *model.Scales) (*Mask, error) {
	if p == nil {
		return nil, nil
	}
	if g, _ := gridOf(s); max(g.Columns, g.Rows) > maxCells+1 {
		return nil, errMisfit
	}
	m := newMask(s)
	if !m.confined.addRuns(p.Confined) || !m.lanes.addRuns(p.Lanes) {
		return nil, errMisfit
	}
	return m, nil
}
