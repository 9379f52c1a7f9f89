package forest

import (
	"math"
	"math/bits"

	"github.com/covary-go/covary/internal/stats"
)

// A table has a row for each example, to grow trees on.
type table struct {
	// levels has the width of features for each row.
	width   int
	levels  []uint16
	targets []target
	// paths has a bit for each row's path, by its number modulo 64.
	paths []uint64
}

func pathBit(s Source) uint64 { return 1 << (s.Path % 64) }

// A split has no gain if none was found.
type split struct {
	feature   uint8
	threshold uint16
	gain      float32
}

// maxJudged is the most rows that a node's splits are judged on. A set of them is the bits of a word.
const maxJudged = 64

// fewestPaths is how many a split leaves on each side, so that no leaf or cluster is of one track alone.
const fewestPaths = 3

// A splitter chooses the splits of one tree.
type splitter struct {
	*table
	rng *stats.Stream
	// These are of the rows that are being judged.
	judged    int
	columns   [MaxFeatures][maxJudged]uint16
	pathBits  [maxJudged]uint64
	residuals [maxJudged]target
	mean      target
}

// choose takes the best of some random splits. Most features may be constant, so a node of many rows goes on
// trying for a while until it has one.
func (s *splitter) choose(rows []int32) (best split) {
	const tries, mostTries = 12, 200
	if !s.gather(rows) {
		return best
	}
	for try := 0; try < tries || best.gain == 0 && try < min(len(rows), mostTries); try++ {
		// A threshold between two rows is not drawn out to a wild one, as a uniform one would be.
		draw := s.rng.Uint64()
		feature := under(s.width, draw)
		column := s.columns[feature][:s.judged]
		a, b := int(column[under(s.judged, draw>>16)]), int(column[under(s.judged, draw>>32)])
		threshold := min(a, b) + under(max(a, b)-min(a, b), draw>>48)
		var high uint64
		for i, level := range column {
			high |= uint64(threshold-int(level)) >> 63 << (i & (maxJudged - 1))
		}
		gain := s.gain(high)
		if gain > best.gain {
			best = split{uint8(feature), uint16(threshold), gain}
		}
	}
	best.gain *= float32(len(rows)) / float32(s.judged)
	return best
}

// under is a number under n, or zero, from the lowest 16 of some random bits.
func under(n int, random uint64) int { return n * int(uint16(random)) >> 16 }

// gather takes evenly spaced rows, and reports whether they have the paths to be split. Their residuals from
// the mean are shrunk to the root of their size, so that squares are distances, which medians minimise.
func (s *splitter) gather(rows []int32) bool {
	s.judged = min(len(rows), maxJudged)
	stride := max(len(rows), maxJudged)
	var paths uint64
	for i := range s.judged {
		s.pathBits[i] = s.paths[rows[i*stride/maxJudged]]
		paths |= s.pathBits[i]
	}
	if bits.OnesCount64(paths) <= fewestPaths {
		return false
	}
	var sum target
	for i := range s.judged {
		row := int(rows[i*stride/maxJudged])
		s.residuals[i] = s.targets[row]
		sum.add(&s.residuals[i])
		for feature, level := range s.levels[row*s.width:][:s.width] {
			s.columns[feature][i] = level
		}
	}
	share := 1 / float32(s.judged)
	s.mean = target{}
	for i := range s.judged {
		residual, square := &s.residuals[i], float32(1e-30)
		for j := range residual {
			residual[j] -= share * sum[j]
			square += residual[j] * residual[j]
		}
		factor := 1 / root(root(square))
		for j := range residual {
			residual[j] *= factor
			s.mean[j] += share * residual[j]
		}
	}
	return true
}

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func (t *target) add(u *target) {
	*t = target{t[0] + u[0], t[1] + u[1], t[2] + u[2], t[3] + u[3], t[4] + u[4], t[5] + u[5], t[6] + u[6], t[7] + u[7]}
}

// gain is the fall in the residuals' sum of squares when a set of the judged rows is split from the rest:
// |S|² n / (k (n - k)), for the sum S of k centred residuals out of n. It is zero if a side is too small.
func (s *splitter) gain(side uint64) float32 {
	n, k := s.judged, bits.OnesCount64(side)
	other := ^side & (1<<n - 1)
	if 2*k > n {
		side, other = other, side
		k = n - k
	}
	if !s.hasPaths(side) || !s.hasPaths(other) {
		return 0
	}
	var sums target
	for ; side != 0; side &= side - 1 {
		sums.add(&s.residuals[bits.TrailingZeros64(side)&(maxJudged-1)])
	}
	var square float32
	for j, sum := range sums {
		sum -= float32(k) * s.mean[j]
		square += sum * sum
	}
	return square * float32(n) / float32(k*(n-k))
}

func (s *splitter) hasPaths(side uint64) bool {
	for paths := uint64(0); side != 0; side &= side - 1 {
		paths |= s.pathBits[bits.TrailingZeros64(side)&(maxJudged-1)]
		if bits.OnesCount64(paths) >= fewestPaths {
			return true
		}
	}
	return false
}

// partition moves the rows that are not over the threshold to the front, and counts them. Lomuto's scheme
// needs no branch.
func (t *table) partition(rows []int32, at split) (low int) {
	levels, width := t.levels[at.feature:], t.width
	for i, row := range rows {
		rows[i], rows[low] = rows[low], row
		low += int(uint32(int(levels[int(row)*width])-int(at.threshold)-1) >> 31)
	}
	return low
}
