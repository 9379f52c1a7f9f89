package em

import (
	"cmp"
	"context"
	"hash/crc32"
	"hash/fnv"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/covary-go/covary/internal/raw"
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
	// Ranks holds the draw that placed each piece.
	Ranks []uint64
	// Digest tells the source from others. It covers every point.
	Digest uint64
}

// sampleSteps bounds a Sample.
const sampleSteps = 1 << 17

// Draw reads the source once.
func Draw(ctx context.Context, source track.Source, seed uint64) (*Sample, error) {
	sample, steps, cutoff := &Sample{Frame: source.Frame()}, 0, uint64(math.MaxUint64)
	var ranks rand.PCG
	for t, err := range source.All(ctx) {
		if err != nil {
			return nil, err
		}
		ranks.Seed(seed, Hash(t.ID))
		sample.Digest += (Hash(t.ID) | 1) * (uint64(crc32.ChecksumIEEE(raw.Bytes(t.Points))) + 1)
		for piece := range Pieces(t.Points, longestPiece) {
			sample.Steps += len(piece) - 1
			if rank := ranks.Uint64(); rank <= cutoff {
				sample.Pieces, sample.Ranks = append(sample.Pieces, slices.Clone(piece)), append(sample.Ranks, rank)
				steps += len(piece) - 1
			}
			if steps > 2*sampleSteps {
				steps = sample.trim()
				cutoff = sample.Ranks[len(sample.Ranks)-1]
			}
		}
	}
	sample.trim()
	return sample, nil
}

// Join makes s the sample of its own tracks and of other's, which had the same seed.
func (s *Sample) Join(other *Sample) {
	s.Frame, s.Steps, s.Digest = other.Frame, s.Steps+other.Steps, s.Digest+other.Digest
	s.Pieces, s.Ranks = append(s.Pieces, other.Pieces...), append(s.Ranks, other.Ranks...)
	s.trim()
}

// trim keeps the pieces of the lowest ranks, in order, and returns their steps.
func (s *Sample) trim() (steps int) {
	pieces, ranks, order := s.Pieces, s.Ranks, make([]int, len(s.Ranks))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	s.Pieces, s.Ranks = nil, nil
	for _, i := range order {
		s.Pieces, s.Ranks = append(s.Pieces, pieces[i]), append(s.Ranks, ranks[i])
		if steps += len(pieces[i]) - 1; steps >= sampleSteps {
			break
		}
	}
	return steps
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
