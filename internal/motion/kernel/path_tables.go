package kernel

import (
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model"
)

// BlockPaths divides the number of any Paths.
const BlockPaths = slot.BlockPaths

// A pathRow has a number for each path of a block.
type pathRow [BlockPaths]float32

// Draws are the randomness of one step of every path.
type Draws struct {
	noise   [][slot.Draw]pathRow
	choices []Choice
}

// A Choice is the uniform numbers that choose a path's node, and then its field.
type Choice struct{ East, North, Field float32 }

// NewDraws has room for that many paths, which must fill whole blocks.
func NewDraws(paths int) Draws {
	return Draws{make([][slot.Draw]pathRow, paths/BlockPaths), make([]Choice, paths)}
}

// Set gives a path its choice, and its noise as in a model.Draw.
func (d *Draws) Set(path int, choice Choice, exponential float64, direction plane.Vec) {
	block, i := &d.noise[path/BlockPaths], path%BlockPaths
	block[slot.DrawDirection][i], block[slot.DrawDirection+1][i] = float32(direction.X), float32(direction.Y)
	block[slot.DrawExponential][i] = float32(exponential)
	d.choices[path] = choice
}

// PathTables are members of one spec, as Paths read them. They are safe to share.
type PathTables struct {
	scales         *model.Scales
	spec           *model.Spec
	members        []*model.Member
	initial, later pathEmission
	shape          shape
	// transitions is by member, and then as a member's, with rows of the shape's width. stays is its
	// diagonal, by member, field and node. switching has a table of coefficients for each member, and unswitched as many zeros.
	transitions, stays, switching, unswitched []float32
}

// A pathEmission holds an emission of every member, by member and then field.
type pathEmission struct {
	nodes  [][slot.PathNodeRoom]float32 // and then by node
	fields [][slot.Path - slot.PathAutoregression]float32
}

// NewPathTables lays the members out.
func NewPathTables(scales *model.Scales, members []*Packed[float64]) *PathTables {
	t := &PathTables{scales: scales, spec: &members[0].Spec, shape: newShape[float32](&members[0].Spec)}
	for _, m := range members {
		t.members = append(t.members, m.Member)
		t.initial.add(m.Initial)
		t.later.add(m.Emission)
		for k := range m.Fields {
			for node := range m.Grid.Nodes() {
				t.stays = append(t.stays, float32(m.TransitionRow(node, k)[k]))
			}
		}
		for row := range slices.Chunk(m.Transition, m.Fields) {
			for _, p := range row {
				t.transitions = append(t.transitions, float32(p))
			}
			t.transitions = append(t.transitions, make([]float32, t.shape.width-m.Fields)...)
		}
		t.switching = append(t.switching, switchingTable[float32](t.shape, m.Emission).values...)
	}
	t.unswitched = make([]float32, len(t.switching))
	return t
}

// add relies on a path's slots being in the order of an Emission's.
func (e *pathEmission) add(emission model.Emission) {
	for k := range emission {
		for n := range emission[k].Mean {
			var node [slot.PathNodeRoom]float32
			for i, v := range nodeSlots(&emission[k], n) {
				node[i] = float32(v)
			}
			e.nodes = append(e.nodes, node)
		}
		var field [slot.Path - slot.PathAutoregression]float32
		slots := fieldSlots(&emission[k])
		for i := range field {
			field[i] = float32(slots[i])
		}
		e.fields = append(e.fields, field)
	}
}
