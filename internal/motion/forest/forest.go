// Package forest is a quantile regression forest (Meinshausen) of extremely randomised trees (Geurts, Ernst
// and Wehenkel). Given some features it draws the outcomes of like examples. It keeps no example: like
// outcomes are clustered, and a leaf names the medians of a few clusters.
package forest

import (
	"iter"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
)

// An Outcome is one or more pairs of numbers. A forest keeps them to the nearest whole number.
type Outcome []plane.Vec

// A Forest never changes, and is safe to share.
type Forest struct {
	// Evidence is how many examples it stands for, less those that were forgotten.
	Evidence float64
	ranges   []valueRange
	// nodes has each tree's in breadth-first order, from its root.
	nodes []node
	roots []int32
	// codes has a number of slots for each leaf, each with an index of outcomes.
	slots    int
	codes    []uint16
	outcomes []Outcome
}

// Limits on a forest's size.
const (
	MaxTrees    = 32
	MaxFeatures = 32
	maxOutcomes = 1 << 15
)

// A node sends a level over its threshold to the node after next, and any other to next. In a leaf, next
// is the index of its first code.
type node struct {
	threshold uint16
	feature   uint8
	next      int32
}

const leafFeature = 0xff

// leaf is the one of a tree in which some levels fall, as the index of its first code.
func (f *Forest) leaf(root int32, levels []uint16) int {
	n := &f.nodes[root]
	for n.feature != leafFeature {
		next := n.next
		if levels[n.feature] > n.threshold {
			next++
		}
		n = &f.nodes[next]
	}
	return int(n.next)
}

// Draw appends the outcomes that some trees give for some features. They are equally likely, and must not
// be changed.
func (f *Forest) Draw(dst []Outcome, trees Subset, features []float64) []Outcome {
	var room [MaxFeatures]uint16
	levels := appendLevels(room[:0], f.ranges, features)
	for tree, root := range f.roots {
		if !trees.has(tree) {
			continue
		}
		for _, code := range f.codes[f.leaf(root, levels):][:f.slots] {
			dst = append(dst, f.outcomes[code])
		}
	}
	return dst
}

// Outcomes yields all that Draw can give.
func (f *Forest) Outcomes() iter.Seq[Outcome] { return slices.Values(f.outcomes) }

// A Subset is some of a forest's trees, as bits.
type Subset uint32

// Whole has every tree.
const Whole Subset = 1<<MaxTrees - 1

func (s Subset) has(tree int) bool { return s>>tree&1 != 0 }

// Folds is how many the examples are divided into.
const Folds = 5

// OutOfBag has the trees that are grown without a fold. Each ten trees leave out every pair of folds in
// turn, so one forest serves both to predict and to cross-validate.
func OutOfBag(fold int) (trees Subset) {
	for tree := range MaxTrees {
		first := tree % Folds
		second := (first + 1 + tree/Folds%2) % Folds
		if fold == first || fold == second {
			trees |= 1 << tree
		}
	}
	return trees
}
