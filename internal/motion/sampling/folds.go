package sampling

import (
	"slices"

	"github.com/covary-go/covary/internal/stats"
)

// Steps along a track are autocorrelated, so whatever is held out is held out by whole tracks.

// FoldCount is how many folds a cross-validation has.
const FoldCount = 5

// A Track is those pieces of one track that a sample has, in the order of time.
type Track []Piece

// StepsIn counts the pairs of consecutive points.
func StepsIn(pieces []Piece) (steps int) {
	for _, piece := range pieces {
		steps += len(piece.Points) - 1
	}
	return steps
}

// Join lists the pieces of the tracks.
func Join(tracks []Track) []Piece { return slices.Concat(tracks...) }

// Folds are disjoint sets of tracks.
type Folds [][]Track

// NewFolds splits tracks into at most that many folds, none empty, with steps as even as whole tracks
// allow. Only a track with over half of all the steps is cut, into one unbroken block for each fold,
// since without it there would be too little left to fit.
func NewFolds(tracks []Track, count int) Folds {
	total := StepsIn(Join(tracks))
	var units []Track
	for _, t := range tracks {
		if 2*StepsIn(t) > total {
			units = append(units, t.blocks(count)...)
		} else {
			units = append(units, t)
		}
	}
	folds, _ := AssignFolds(units, count)
	return slices.DeleteFunc(folds, func(fold []Track) bool { return fold == nil })
}

// AssignFolds gives each whole track, from the longest down, to the fold that has least so far. It also
// returns the fold of each.
func AssignFolds(tracks []Track, count int) (Folds, []int) {
	sizes := make([]int, len(tracks))
	for i, t := range tracks {
		sizes[i] = StepsIn(t)
	}
	assigned, loads := make([]int, len(tracks)), make([]int, count)
	for _, i := range stats.Argsort(len(sizes), func(i int) int { return -sizes[i] }) {
		assigned[i] = slices.Index(loads, slices.Min(loads))
		loads[assigned[i]] += sizes[i]
	}
	folds := make(Folds, count)
	for i, fold := range assigned {
		folds[fold] = append(folds[fold], tracks[i])
	}
	return folds, assigned
}

// AllBut joins every fold but one.
func (f Folds) AllBut(fold int) []Track {
	return slices.Concat(slices.Concat(f[:fold]...), slices.Concat(f[fold+1:]...))
}

// FoldOfID gives a track its fold by its id alone, for tracks that are streamed and never all at hand.
func FoldOfID(id string) int { return int(Hash(id) % FoldCount) }

// blocks cuts a track into at most that many even runs of time, which share their end points.
func (t Track) blocks(count int) []Track {
	const shortest = 4 // steps
	total := StepsIn(t)
	count = max(min(count, total/shortest), 1)
	blocks := make([]Track, count)
	before := 0
	for _, piece := range t {
		for b := range blocks {
			first := max(b*total/count-before, 0)
			last := min((b+1)*total/count-before, len(piece.Points)-1)
			if first < last {
				blocks[b] = append(blocks[b], piece.Slice(first, last+1))
			}
		}
		before += len(piece.Points) - 1
	}
	return blocks
}
