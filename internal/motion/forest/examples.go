package forest

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
)

// A Design is what a forest learns, and its size.
type Design struct {
	Features int
	// Parts are what splits and clusters tell outcomes apart by.
	Parts [parts]Part
	// A tree has at most Leaves, each with Slots of the forest's Clusters.
	Trees, Leaves, Slots, Clusters int
}

const parts = 4

// A Part is the pair of an outcome with an index, or its last if it is shorter, times a weight.
type Part struct {
	Index  int
	Weight float64
}

// A target is the parts of an outcome.
type target [2 * parts]float32

func (d *Design) targetOf(outcomes Outcomes, row int) (t target) {
	last := outcomes.Len(row) - 1
	for i, part := range d.Parts {
		if part.Weight != 0 {
			pair := bounded(outcomes.At(row, min(part.Index, last))).Scale(part.Weight)
			t[2*i], t[2*i+1] = float32(pair.X), float32(pair.Y)
		}
	}
	return t
}

// largest bounds the numbers of an outcome, either way.
const largest = 1 << 40

func bounded(v plane.Vec) plane.Vec {
	if !(math.Abs(v.X)+math.Abs(v.Y) <= largest) {
		return plane.Vec{}
	}
	return v
}

// Outcomes give those of examples a pair at a time, since few of them are ever needed whole.
type Outcomes interface {
	// Len is at least one.
	Len(row int) int
	At(row, index int) plane.Vec
}

// A List is Outcomes that are at hand.
type List []Outcome

// Len is that of an outcome.
func (l List) Len(row int) int { return len(l[row]) }

// At is a pair of an outcome.
func (l List) At(row, index int) plane.Vec { return l[row][index] }

// A Source says where an example came from.
type Source struct {
	// Fold is under Folds. Path numbers the stretch of a track that the example is a point of.
	Fold, Path int
	// Kept is, for an update, the share of the old evidence that still counts where the example is.
	Kept float64
}

// Examples are what a forest learns from.
type Examples struct {
	Outcomes
	// Features has those of each example in turn.
	Features []float64
	Sources  []Source
	// Weight is how many each stands for.
	Weight float64
}

// FillsFolds reports whether every fold has an example.
func (e *Examples) FillsFolds() bool {
	var counts [Folds]int
	for _, source := range e.Sources {
		counts[source.Fold]++
	}
	return slices.Min(counts[:]) > 0
}

func (e *Examples) evidence() float64 { return e.Weight * float64(len(e.Sources)) }

// A valueRange maps a feature's values onto the levels of 16 bits that trees compare.
type valueRange struct{ low, scale float64 }

// rangesOf reaches some way beyond nearly all the values of each feature, which follow one another in rows.
func rangesOf(rows []float64, width int) []valueRange {
	const enough, tail, margin = 2000, 0.002, 1
	ranges, stride := make([]valueRange, width), width*(1+len(rows)/width/enough)
	var values []float64
	for feature := range ranges {
		values = values[:0]
		for i := feature; i < len(rows); i += stride {
			values = append(values, rows[i])
		}
		low, high := stats.LowerQuantile(values, tail), stats.LowerQuantile(values, 1-tail)
		if span := high - low; span > 1e-200 && span < 1e200 {
			ranges[feature] = valueRange{low - margin*span, math.MaxUint16 / (span * (1 + 2*margin))}
		}
	}
	return ranges
}

func appendLevels(dst []uint16, ranges []valueRange, rows []float64) []uint16 {
	dst = slices.Grow(dst, len(rows))
	for ; len(rows) > 0; rows = rows[len(ranges):] {
		for feature, r := range ranges {
			level := (rows[feature] - r.low) * r.scale
			if !(level > 0) {
				level = 0
			}
			dst = append(dst, uint16(min(level, math.MaxUint16)))
		}
	}
	return dst
}
