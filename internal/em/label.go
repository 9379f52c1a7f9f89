package em

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/lane/slot"
	"github.com/covary-go/covary/track"
)

// Smoothing looks ahead to the end of a window, and then this many points more. The chain has
// forgotten long before.
const labelWindow, lookAhead = 1 << 14, 1 << 11

// Probabilities calls use, in order, with each step's point and the best member's probability of
// each field: given the whole track if smooth, and else given the steps so far. A fault is no evidence.
func (f *Filter) Probabilities(points []track.Point, smooth bool, use func(point int, probabilities []float64)) {
	best := f.members[0]
	p := make([]float64, best.Fields)
	var state State
	for first := 0; first < len(points); first += labelWindow {
		end := min(first+labelWindow, len(points))
		ahead := State{state.Cursor, slices.Clone(state.Beliefs)}
		f.emitEvidence(&state, points, first, end)
		f.filter(&state, 0)
		if smooth {
			if end < len(points) {
				f.emitEvidence(&ahead, points, first, min(end+lookAhead, len(points)))
				f.filter(&ahead, 0)
			}
			f.smooth.Do(best.addBackward)
			f.chain.Backward(best.backward, f.batch.Heads)
		}
		for i, score := range f.scores {
			if row := int(f.staged.rows[i]); score.Point < end {
				floats.MulTo(p, f.chain.Belief(row), f.chain.Hindsight(row))
				floats.Scale(1/floats.Sum(p), p)
				use(score.Point, p)
			}
		}
	}
}

// emitEvidence stages points for the best member, with even densities for the faults.
func (f *Filter) emitEvidence(state *State, points []track.Point, first, end int) {
	f.stage(&state.Cursor, points, first, end)
	f.emit(state, 0)
	for i, score := range f.scores {
		if density := f.chain.Density(int(f.staged.rows[i])); score.Fault {
			for k := range density {
				density[k] = 1
			}
		}
	}
}

// Viterbi returns the best member's likeliest field for each step, taken together. A fault keeps
// the field of the step before it.
func (f *Filter) Viterbi(points []track.Point) []int {
	best := f.members[0]
	k := best.Fields
	var (
		state State
		// origins has, for each step and field, the likeliest field of the step before.
		origins             []uint8
		scores, next, mixed = make([]float64, k), make([]float64, k), make([]float64, k)
	)
	for first := 0; first < len(points); first += window {
		f.emitEvidence(&state, points, first, min(first+window, len(points)))
		for i, score := range f.scores {
			row := int(f.staged.rows[i])
			origins = slices.Grow(origins, k)[:len(origins)+k]
			origin := origins[len(origins)-k:]
			extend := func(state int, weight float64, from int) {
				best.MixSwitching(mixed, f.batch.Node(row), (*[slot.Corners]float64)(f.batch.Record(row)[slot.Basis:]), state)
				for j, p := range mixed {
					if weight*p > next[j] {
						next[j], origin[j] = weight*p, uint8(from)
					}
				}
			}
			clear(next)
			switch {
			case score.First:
				extend(k, 1, floats.MaxIdx(scores))
			case score.Fault:
				for j := range origin {
					next[j], origin[j] = scores[j], uint8(j)
				}
			default:
				for from, weight := range scores {
					// No probability is over one, so a state this far behind can lead nowhere.
					if weight > slices.Min(next) {
						extend(from, weight, from)
					}
				}
			}
			floats.MulTo(scores, next, f.chain.Density(row))
			floats.Scale(1/slices.Max(scores), scores)
		}
	}
	path, field := make([]int, len(origins)/k), floats.MaxIdx(scores)
	for t := len(path) - 1; t >= 0; t-- {
		path[t], field = field, int(origins[t*k+field])
	}
	return path
}

// MixSwitching sets dst to the probability of each field after a state, at a place in a cell.
func (m *Member) MixSwitching(dst []float64, node int, basis *[slot.Corners]float64, state int) {
	clear(dst)
	for c, corner := range m.Grid.Corners(node) {
		floats.AddScaled(dst, basis[c], m.SwitchRow(corner, state))
	}
}
