package kernel

import (
	"math"
	"slices"
	"unsafe"

	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/simd"
)

// locate returns a path's cell, and leaves in the block the way across it.
func (b *pathBlock) locate(i, columns int) int {
	column, row := int(b[slot.PathCell][i]), int(b[slot.PathCell+1][i])
	b[slot.PathCell][i] -= float32(column)
	b[slot.PathCell+1][i] -= float32(row)
	return row*columns + column
}

// rowAt is the place in the transitions of the row that follows a state, at a node.
func (t *PathTables) rowAt(s *pathState, node int) int {
	return ((s.member*t.shape.nodes+node)*(t.shape.fields+1) + s.field) * t.shape.width
}

// enter puts a path in a field, and loads that.
func (p *Paths) enter(emission *pathEmission, block *pathBlock, i int, s *pathState, field int) {
	index := s.member*p.shape.fields + field
	s.field, s.nodes = field, index*p.shape.nodes
	constants := withHeading(p.spec.Heading, slot.PathHeadingCoefficient, slot.Path) - slot.PathAutoregression
	for c, constant := range emission.fields[index][:constants] {
		block[slot.PathAutoregression+c][i] = constant
	}
}

// drawFields makes each path's transition, loads its field if that changed, and finds its cell.
func (p *Paths) drawFields(emission *pathEmission, choices []Choice) {
	k, stale := p.spec.Fields, p.loaded != emission
	columns, stays := p.spec.Grid.Columns, p.stays
	for b := range p.blocks {
		block := &p.blocks[b]
		states := (*[BlockPaths]pathState)(p.states[b*BlockPaths:])
		choices := (*[BlockPaths]Choice)(choices[b*BlockPaths:])
		cells := (*[BlockPaths]int32)(p.cells[b*BlockPaths:])
		for i := range BlockPaths {
			s, cell := &states[i], block.locate(i, columns)
			// The sign bits pick a corner with its bilinear weight, and with no branch.
			east, north := choices[i].East-block[slot.PathCell][i], choices[i].North-block[slot.PathCell+1][i]
			corner := cell + int(math.Float32bits(east)>>31) + columns*int(math.Float32bits(north)>>31)
			if stale || choices[i].Field >= stays[s.nodes+corner] {
				p.enter(emission, block, i, s, model.Categorical(p.transitions[p.rowAt(s, corner):][:k], choices[i].Field, min(s.field, k-1)))
			}
			cells[i] = int32(s.nodes + cell)
		}
	}
}

// findEffects sets those of a step's covariates, which all paths share. With none there is one row, of ones.
func (p *Paths) findEffects(step *model.Step) {
	width, origins := p.shape.width, p.spec.Origins()
	p.effects = p.effects[:0]
	for range max(len(p.members)*origins, 1) * width {
		p.effects = append(p.effects, 1)
	}
	for i, m := range p.members {
		for origin := range origins {
			for k := range m.Fields {
				p.effects[(i*origins+origin)*width+k] = float32(m.EffectOn(step, origin, k))
			}
		}
	}
}

// drawTiltedFields is drawFields where the transitions are tilted.
func (p *Paths) drawTiltedFields(emission *pathEmission, choices []Choice) {
	width, stale := p.shape.width, p.loaded != emission
	east := (p.shape.fields + 1) * width
	north := east * p.shape.columns
	p.tilted = slices.Grow(p.tilted[:0], BlockPaths*width)[:BlockPaths*width]
	switching := p.unswitched
	if p.spec.Switching && p.clock.Steps > 0 {
		switching = p.switching
		pathSwitchingTerms(simd.Best, p.flat(), p.shared[:], len(p.blocks))
	}
	for b := range p.blocks {
		block := &p.blocks[b]
		states := (*[BlockPaths]pathState)(p.states[b*BlockPaths:])
		cells := (*[BlockPaths]int32)(p.cells[b*BlockPaths:])
		var rows, members, origins [BlockPaths]int32
		for i := range BlockPaths {
			cell := block.locate(i, p.shape.columns)
			row := p.rowAt(&states[i], cell)
			_ = p.transitions[row:][north+east+width-1] // the kernel trusts it
			cells[i], rows[i] = int32(cell), int32(row)
			members[i] = int32(states[i].member * slot.Switchings * width)
			if p.spec.Design != nil {
				origins[i] = int32((states[i].member*p.spec.Origins() + p.spec.OriginOf(states[i].field)) * width)
			}
		}
		var totals [BlockPaths]float32
		flat := unsafe.Slice(&block[0][0], slot.Path*BlockPaths)
		pathTransitions(p.shape.backend, p.tilted, totals[:], flat, p.transitions, rows[:], switching, members[:], p.effects, origins[:], east, north, width)
		for i, choice := range choices[b*BlockPaths:][:BlockPaths] {
			s := &states[i]
			if field := model.Categorical(p.tilted[i*width:][:p.shape.fields], choice.Field*totals[i], min(s.field, p.shape.fields-1)); stale || field != s.field {
				p.enter(emission, block, i, s, field)
			}
			cells[i] += int32(s.nodes)
		}
	}
}
