package infer

import (
	"iter"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/track"
)

// Smoothing looks ahead to the end of a window, and then this many points more. The chain has
// forgotten long before.
const labelWindow, lookAhead = 1 << 14, 1 << 11

// Probabilities yields, in order, each step's point and the best member's probability of each field:
// given the whole track if smooth, and else given the steps so far. A fault is no evidence.
func (f *Filter) Probabilities(points []track.Point, covariates []track.Covariate, smooth bool) iter.Seq2[int, []float64] {
	return func(yield func(int, []float64) bool) { f.yieldProbabilities(points, covariates, smooth, yield) }
}

func (f *Filter) yieldProbabilities(points []track.Point, covariates []track.Covariate, smooth bool, yield func(int, []float64) bool) {
	p := make([]float64, f.Members[0].Fields)
	state := NewState(covariates)
	for first := 0; first < len(points); first += labelWindow {
		f.reset()
		f.addSteps(&state.Cursor, points, first, labelWindow)
		steps := len(f.scores)
		if smooth {
			ahead, last := state.Cursor, f.last
			f.addSteps(&ahead, points, first+labelWindow, lookAhead)
			f.last = last // the next window goes on from this one's end
		}
		f.build()
		f.emitEvidence(state)
		f.forward(state, 0)
		if smooth {
			f.chain.Backward()
		}
		for i, score := range f.scores[:steps] {
			row := f.builder.Row(i)
			floats.MulTo(p, f.chain.Filtered(row), f.chain.BackwardMessage(row))
			floats.Scale(1/floats.Sum(p), p)
			if !yield(score.Point, p) {
				return
			}
		}
	}
}

// emitEvidence emits the batch for the best member, with even densities for the faults.
func (f *Filter) emitEvidence(state *State) {
	f.emit(state, 0)
	for i, score := range f.scores {
		if density := f.chain.Density(f.builder.Row(i)); score.Fault {
			for k := range density {
				density[k] = 1
			}
		}
	}
}

// Viterbi returns the best member's likeliest field for each step, taken together. A fault keeps
// the field of the step before it.
func (f *Filter) Viterbi(points []track.Point, covariates []track.Covariate) []int {
	k := f.Members[0].Fields
	state := NewState(covariates)
	// origins has, for each step and field, the likeliest field of the step before.
	origins, scores := make([]uint8, 0, k*len(points)), make([]float64, k)
	for first := 0; first < len(points); first += window {
		f.load(&state.Cursor, points, first)
		f.emitEvidence(state)
		for i, score := range f.scores {
			row, next := f.builder.Row(i), scores
			switch {
			case score.First:
				next, _ = f.chain.Viterbi(row, []float64{1})
				last := uint8(floats.MaxIdx(scores))
				for range k {
					origins = append(origins, last)
				}
			case score.Fault:
				for j := range k {
					origins = append(origins, uint8(j))
				}
			default:
				var from []float64
				next, from = f.chain.Viterbi(row, scores)
				for _, field := range from {
					origins = append(origins, uint8(field))
				}
			}
			floats.MulTo(scores, next, f.chain.Density(row))
			floats.Scale(1/floats.Max(scores), scores)
		}
	}
	path, field := make([]int, len(origins)/k), floats.MaxIdx(scores)
	for t := len(path) - 1; t >= 0; t-- {
		path[t] = field
		field = int(origins[t*k+field])
	}
	return path
}
