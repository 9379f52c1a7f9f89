package infer

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/track"
)

// A Score describes the step that ends at a point.
type Score struct {
	model.Move
	// Point is the index among those given.
	Point int
	// LogDensity is of the position, in the input's units, averaged as a density over the members.
	LogDensity float64
	// FlowLogDensity is the same under the best member's flow, for a first step or if the Filter has WithFlow.
	FlowLogDensity float64
	// Velocity is the step's, and Recent that of the track as it set out on it, in the model's units.
	Velocity, Recent plane.Vec
	LogInterval      float64
}

// Unbroken counts the steps that follow the first with no gap or fault.
func Unbroken(scores []Score) int {
	for i := range scores {
		if scores[i].Fault || i > 0 && scores[i].First {
			return max(i-1, 0)
		}
	}
	return len(scores) - 1
}

// A Filter is one thread's space for the forward recursion of an Ensemble.
type Filter struct {
	*Ensemble
	WithFlow bool
	builder  kernel.Builder[float64]
	batch    kernel.Batch[float64]
	chain    kernel.Chain[float64]
	// scores has an entry for each step of the batch, and last is the latest of them that is no fault.
	scores           []Score
	last             int32
	sequence, faults []int32
	logs             []float64
}

var logTwoPi = math.Log(2 * math.Pi)

// window bounds the points that a Filter lays out at once.
const window = 1024

// Advance takes a track's next points, and appends the score of each step to dst.
func (f *Filter) Advance(dst []Score, state *State, points []track.Point) []Score {
	members := len(f.Members)
	dst = slices.Grow(dst, len(points))
	for first := 0; first < len(points); first += window {
		f.load(&state.Cursor, points, first)
		f.logs = slices.Grow(f.logs[:0], members*len(f.scores))[:members*len(f.scores)]
		for m := range members {
			logs := f.logDensities(state, m)
			for i := range f.scores {
				f.logs[i*members+m] = logs[f.builder.Row(i)]
			}
		}
		var flow []float64
		if f.WithFlow && f.Members[0].Autoregressive {
			flow = f.logDensities(state, members)
		}
		for i := range f.scores {
			score := &f.scores[i]
			constant := score.LogDensity
			score.LogDensity += logMeanExp(f.logs[i*members:][:members])
			switch {
			case flow != nil:
				score.FlowLogDensity = constant + flow[f.builder.Row(i)]
			case score.First && f.Members[0].Autoregressive: // which the flow emits
				score.FlowLogDensity = constant + f.logs[i*members]
			default:
				score.FlowLogDensity = score.LogDensity
			}
		}
		dst = append(dst, f.scores...)
	}
	return dst
}

// Absorb takes a track's next points as Advance does, without scoring them or following the flow.
// It returns the state.
func (f *Filter) Absorb(state *State, points []track.Point) *State {
	for first := 0; first < len(points); first += window {
		f.load(&state.Cursor, points, first)
		for m := range f.Members {
			f.emit(state, m)
			f.forward(state, m)
		}
	}
	return state
}

// logDensities filters the batch. The result is by row, and lasts until the next call.
func (f *Filter) logDensities(state *State, member int) []float64 {
	f.emit(state, member)
	f.forward(state, member)
	return f.chain.LogDensities()
}

func logMeanExp(logs []float64) float64 {
	if len(logs) == 1 {
		return logs[0]
	}
	top, sum := slices.Max(logs), 0.0
	for _, log := range logs {
		sum += math.Exp(log - top)
	}
	return top + math.Log(sum/float64(len(logs)))
}

// load makes the batch of the steps that end at a window of points.
func (f *Filter) load(c *model.Cursor, points []track.Point, first int) {
	f.reset()
	f.addSteps(c, points, first, window)
	f.build()
}

func (f *Filter) reset() {
	f.builder.Reset(&f.Members[0].Spec, 0)
	f.scores, f.last = f.scores[:0], kernel.EarlierStep
	f.sequence, f.faults = f.sequence[:0], f.faults[:0]
}

// addSteps takes at most count points. Each score starts as the constant and the Jacobian that make a
// density of velocity one of position.
func (f *Filter) addSteps(c *model.Cursor, points []track.Point, first, count int) {
	constant := -logTwoPi - f.logArea
	var step model.Step
	for i := first; i < min(first+count, len(points)); i++ {
		move := f.Scales.Advance(c, &f.Members[0].Spec, points[i], &step)
		if !move.Stepped {
			continue
		}
		if move.First {
			f.last = kernel.NoStep
		}
		index := f.builder.Add(&step, f.last)
		f.scores = append(f.scores, Score{
			Move: move, Point: i, LogDensity: constant - 2*step.LogInterval(),
			Velocity: step.Velocity, Recent: step.Recent, LogInterval: step.LogInterval(),
		})
		switch {
		case move.First:
		case move.Fault:
			f.faults = append(f.faults, index)
		default:
			f.sequence = append(f.sequence, index)
		}
		if !move.Fault {
			f.last = index
		}
	}
}

func (f *Filter) build() {
	// Faults go last, so that on the way back the real successor of a step overrules them.
	f.sequence = append(f.sequence, f.faults...)
	f.builder.Build(&f.batch, f.sequence)
}

func (f *Filter) emit(state *State, member int) {
	f.chain.Emit(f.member(member), &f.batch)
	copy(f.chain.Earlier(), f.filtered(state, member))
}

func (f *Filter) forward(state *State, member int) {
	f.chain.Forward()
	if f.last >= 0 {
		copy(f.filtered(state, member), f.chain.Filtered(f.builder.Row(int(f.last))))
	}
}
