// Package sampling draws a bounded sample of tracks, and assigns tracks to folds.
package sampling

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
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// A Piece is a stretch of a track that a fit treats as a track of its own.
type Piece struct {
	Points     []track.Point
	Covariates []track.Covariate
}

// Slice returns the piece with only Points[first:end].
func (p Piece) Slice(first, end int) Piece { return Piece{p.Points[first:end], p.Covariates} }

// Extend adds the next piece, which starts at the last point. The piece must own its memory, as a Clone does.
func (p *Piece) Extend(next Piece) {
	p.Points = append(p.Points, next.Points[1:]...)
	for i := range p.Covariates {
		p.Covariates[i].Readings = append(p.Covariates[i].Readings, next.Covariates[i].Readings...)
	}
}

// Clone copies the points, and only the readings that hold for them.
func (p Piece) Clone() Piece {
	t := track.Track{Points: p.Points, Covariates: p.Covariates}.Slice(0, len(p.Points))
	for i := range t.Covariates {
		t.Covariates[i].Readings = slices.Clone(t.Covariates[i].Readings)
	}
	return Piece{slices.Clone(t.Points), t.Covariates}
}

// MaxPiece is in steps. A cut costs one step its past.
const MaxPiece = 512

// PieceOf is the whole of a track.
func PieceOf(t track.Track) Piece { return Piece{t.Points, t.Covariates} }

// Cut yields even pieces of at most that many steps, which share their end points.
func (p Piece) Cut(steps int) iter.Seq[Piece] {
	return func(yield func(Piece) bool) {
		total := len(p.Points) - 1
		count := (total + steps - 1) / steps
		for i := range count {
			if !yield(p.Slice(i*total/count, (i+1)*total/count+1)) {
				return
			}
		}
	}
}

// AsTracks makes a track of each piece.
func AsTracks(pieces []Piece) *track.Set {
	set := &track.Set{Tracks: make([]track.Track, len(pieces))}
	for i, piece := range pieces {
		set.Tracks[i] = track.Track{Points: piece.Points, Covariates: piece.Covariates}
	}
	return set
}

// A Sample is a bounded share of a source's pieces, in a random order that depends on the seed and
// the ids, and not on the order of the tracks.
type Sample struct {
	Frame  track.Frame
	Pieces []Piece
	// Origins has an entry for each piece.
	Origins []Origin
	// Fingerprint is of the whole source.
	Fingerprint
}

// An Origin says where a piece came from.
type Origin struct {
	// Rank is the draw that placed the piece, and Track the Digest of its track.
	Rank, Track uint64
	// First and Last are whether the piece is that of its track.
	First, Last bool
}

// A Fingerprint tells some tracks from any others.
type Fingerprint struct {
	// Digest is the sum of the tracks' own, and Steps counts their pairs of consecutive points.
	Digest uint64
	Steps  int
}

// Matches stops reading once the tracks are too many.
func (f Fingerprint) Matches(ctx context.Context, tracks track.Source) (bool, error) {
	var seen Fingerprint
	for t, err := range tracks.All(ctx) {
		if err != nil {
			return false, err
		}
		seen.Digest += Digest(t)
		seen.Steps += max(len(t.Points)-1, 0)
		if seen.Steps > f.Steps {
			break
		}
	}
	return seen == f, nil
}

// Digest tells a track from others, by its id and every point.
func Digest(t track.Track) uint64 {
	return (Hash(t.ID) | 1) * (uint64(crc32.ChecksumIEEE(raw.Bytes(t.Points))) + 1)
}

// Hash keys a track's random draws by its id.
func Hash(id string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(id)) // a hash never fails
	return hash.Sum64()
}

// maxSteps bounds a Sample.
const maxSteps = 1 << 17

// Draw reads the source once, and keeps the pieces of the lowest random ranks (bottom-k sampling).
func Draw(ctx context.Context, source track.Source, seed uint64) (*Sample, error) {
	sample := &Sample{Frame: source.Frame()}
	steps, cutoff := 0, uint64(math.MaxUint64)
	var ranks rand.PCG
	for t, err := range source.All(ctx) {
		if err != nil {
			return nil, err
		}
		ranks.Seed(seed, Hash(t.ID))
		digest := Digest(t)
		sample.Digest += digest
		for piece := range PieceOf(t).Cut(MaxPiece) {
			sample.Steps += len(piece.Points) - 1
			rank := ranks.Uint64()
			if rank <= cutoff {
				last := &piece.Points[len(piece.Points)-1] == &t.Points[len(t.Points)-1]
				sample.add(piece.Clone(), Origin{rank, digest, &piece.Points[0] == &t.Points[0], last})
				steps += len(piece.Points) - 1
			}
			if steps > 2*maxSteps {
				steps = sample.trim()
				cutoff = sample.Origins[len(sample.Origins)-1].Rank
			}
		}
	}
	sample.trim()
	return sample, nil
}

// Whole is the sample that has all the pieces, each as a track.
func Whole(pieces []Piece) *Sample {
	sample := &Sample{Fingerprint: Fingerprint{Steps: StepsIn(pieces)}}
	for i, piece := range pieces {
		sample.add(piece, Origin{Track: uint64(i), First: true, Last: true})
	}
	return sample
}

func (s *Sample) add(piece Piece, origin Origin) {
	s.Pieces = append(s.Pieces, piece)
	s.Origins = append(s.Origins, origin)
}

// Join makes s the sample of its own tracks and of other's, which had the same seed.
func (s *Sample) Join(other *Sample) {
	s.Frame = other.Frame
	s.Fingerprint = Fingerprint{s.Digest + other.Digest, s.Steps + other.Steps}
	for i, piece := range other.Pieces {
		s.add(piece, other.Origins[i])
	}
	s.trim()
}

// trim keeps the pieces of the lowest ranks, in order, and returns their steps.
func (s *Sample) trim() (steps int) {
	pieces, origins := s.Pieces, s.Origins
	s.Pieces, s.Origins = nil, nil
	for _, i := range stats.Argsort(len(pieces), func(i int) uint64 { return origins[i].Rank }) {
		s.add(pieces[i], origins[i])
		steps += len(pieces[i].Points) - 1
		if steps >= maxSteps {
			break
		}
	}
	return steps
}

// Leading returns the first pieces, up to about that many steps.
func (s *Sample) Leading(limit int) *Sample {
	part, count := *s, 0
	for steps := 0; count < len(s.Pieces) && steps < limit; count++ {
		steps += len(s.Pieces[count].Points) - 1
	}
	part.Pieces, part.Origins = s.Pieces[:count], s.Origins[:count]
	return &part
}

// Tracks groups the pieces by their tracks, in the order in which those first come.
func (s *Sample) Tracks() []Track {
	tracks, _ := s.TracksWithDigests()
	return tracks
}

// TracksWithDigests is Tracks, with the Digest of each.
func (s *Sample) TracksWithDigests() (tracks []Track, digests []uint64) {
	indices := make(map[uint64]int, len(s.Pieces))
	for i, piece := range s.Pieces {
		digest := s.Origins[i].Track
		if _, known := indices[digest]; !known {
			indices[digest] = len(tracks)
			tracks, digests = append(tracks, nil), append(digests, digest)
		}
		tracks[indices[digest]] = append(tracks[indices[digest]], piece)
	}
	for _, t := range tracks {
		slices.SortStableFunc(t, func(a, b Piece) int { return cmp.Compare(a.Points[0].T, b.Points[0].T) })
	}
	return tracks, digests
}

// Weight is how many of the source's steps each of the sample's stands for.
func (s *Sample) Weight() float64 { return float64(s.Steps) / float64(max(StepsIn(s.Pieces), 1)) }
