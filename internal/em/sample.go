package em

import (
	"cmp"
	"context"
	"hash/fnv"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/covary-go/covary/track"
)

// A Piece is a stretch of a track that a fit treats as a track of its own.
type Piece []track.Point

// longestPiece is in steps. A cut costs one step its memory.
const longestPiece = 512

// Pieces cuts a track into even pieces of at most that many steps, which share their end points.
func Pieces(points []track.Point, steps int) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		total := len(points) - 1
		count := (total + steps - 1) / steps
		for i := range count {
			if !yield(points[i*total/count : (i+1)*total/count+1]) {
				return
			}
		}
	}
}

// A Sample is a bounded share of a source's pieces, in a random order that depends on the seed and
// the ids, and not on the order of the tracks.
type Sample struct {
	Frame  track.Frame
	Pieces []Piece
	// Steps counts the source's pairs of consecutive points, sampled or not.
	Steps int
}

// sampleSteps bounds a Sample.
const sampleSteps = 1 << 17

// Draw reads the source once.
func Draw(ctx context.Context, source track.Source, seed uint64) (*Sample, error) {
	type ranked struct {
		rank  uint64
		piece Piece
	}
	var kept []ranked
	sample, steps, cutoff := &Sample{Frame: source.Frame()}, 0, uint64(math.MaxUint64)
	trim := func() {
		slices.SortFunc(kept, func(a, b ranked) int { return cmp.Compare(a.rank, b.rank) })
		steps = 0
		for i, r := range kept {
			if steps += len(r.piece) - 1; steps >= sampleSteps {
				kept, cutoff = kept[:i+1], r.rank
				break
			}
		}
	}
	var ranks rand.PCG
	for t, err := range source.All(ctx) {
		if err != nil {
			return nil, err
		}
		ranks.Seed(seed, Hash(t.ID))
		for piece := range Pieces(t.Points, longestPiece) {
			sample.Steps += len(piece) - 1
			if rank := ranks.Uint64(); rank <= cutoff {
				kept, steps = append(kept, ranked{rank, slices.Clone(piece)}), steps+len(piece)-1
			}
			if steps > 2*sampleSteps {
				trim()
			}
		}
	}
	trim()
	for _, r := range kept {
		sample.Pieces = append(sample.Pieces, r.piece)
	}
	return sample, nil
}

// Hash keys a track's random draws by its id.
func Hash(id string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(id)) // a hash never fails
	return hash.Sum64()
}

// leading returns the first pieces, up to about that many steps, and how many steps they hold.
func leading(pieces []Piece, limit int) (taken []Piece, steps int) {
	for i, piece := range pieces {
		if steps >= limit {
			return pieces[:i], steps
		}
		steps += len(piece) - 1
	}
	return pieces, steps
}
