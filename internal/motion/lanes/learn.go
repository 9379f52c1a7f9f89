package lanes

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
)

// fewestInLane is how many pieces of tracks must cross a cell of a lane.
const fewestInLane = 3

// traffic is that of some pieces of tracks on a mask's cells.
type traffic struct {
	*Mask
	// crossings counts the pieces that pass through each cell, and fixes those that have a point in it.
	crossings, fixes []int32
}

func newTraffic(s *model.Scales, pieces []sampling.Piece) *traffic {
	// A longer step may cut a corner, so only its end counts.
	const longestStep = 2 * cellsInStep
	t := &traffic{Mask: newMask(s)}
	crossings, fixes := newTally(t.grid.Nodes()), newTally(t.grid.Nodes())
	for i, piece := range pieces {
		for step := range s.ValidSteps(piece.Points) {
			from, to := t.positionOf(step.Place), t.positionOf(step.To)
			parts := math.Ceil(to.Sub(from).Norm())
			if parts > longestStep {
				parts = 1
			}
			for part := 1.0; part <= parts; part++ {
				if cell, isInside := t.cellAt(from.Toward(to, part/parts)); isInside {
					crossings.add(cell, i)
				}
			}
			if cell, isInside := t.cellAt(to); isInside {
				fixes.add(cell, i)
			}
		}
	}
	t.crossings, t.fixes = crossings.counts, fixes.counts
	return t
}

// A tally counts each piece once in a cell. The pieces must come in turn.
type tally struct{ counts, latest []int32 }

func newTally(cells int) tally { return tally{make([]int32, cells), make([]int32, cells)} }

func (t tally) add(cell, piece int) {
	if t.latest[cell] != int32(piece+1) {
		t.latest[cell] = int32(piece + 1)
		t.counts[cell]++
	}
}

// confine marks each block where nearly all the fixes in it and around it lie in or next to cells that are
// lanes without them. That is the leave-one-out chance that a new track keeps to the lanes.
func (t *traffic) confine() {
	const fewestFixes, leastByLanes = 50, 0.9
	all, byLanes := make([]int, t.blocks.Nodes()), make([]int, t.blocks.Nodes())
	for cell, count := range t.fixes {
		if count == 0 {
			continue
		}
		isByLane := false
		for neighbour := range t.grid.Around(cell) {
			isByLane = isByLane || t.crossings[neighbour] > fewestInLane
		}
		for block := range t.blocks.Around(t.blockOf(cell)) {
			all[block] += int(count)
			if isByLane {
				byLanes[block] += int(count)
			}
		}
	}
	for block, count := range all {
		if count >= fewestFixes && float64(byLanes[block]) >= leastByLanes*float64(count) {
			t.confined.add(block)
		}
	}
}

// withLanes adds the busy cells of the confined blocks to the mask, and returns it.
func (t *traffic) withLanes() *Mask {
	for cell, count := range t.crossings {
		if count >= fewestInLane && t.confined.has(t.blockOf(cell)) {
			t.lanes.add(cell)
		}
	}
	return t.Mask
}

// Learn is nil if traffic keeps to lanes nowhere.
func Learn(s *model.Scales, pieces []sampling.Piece) *Mask {
	t := newTraffic(s, pieces)
	t.confine()
	if slices.Max(t.confined.words) == 0 {
		return nil
	}
	return t.withLanes()
}

// Update returns a mask that has the lanes of new tracks too. The mask may be nil.
func (m *Mask) Update(s *model.Scales, pieces []sampling.Piece) *Mask {
	if m == nil {
		return nil
	}
	t := newTraffic(s, pieces)
	t.confined = m.confined
	copy(t.lanes.words, m.lanes.words)
	return t.withLanes()
}
