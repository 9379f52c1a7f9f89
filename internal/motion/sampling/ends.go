package sampling

import (
	"math"

	"github.com/covary-go/covary/track"
)

// Ends is the set of points at which tracks really end. It leaves out the cuts between pieces, and
// tracks whose next point was not due before the recording stopped, which are censored. The points are
// the sample's own, so any slice of a piece finds them. The interval is the median one.
func (s *Sample) Ends(interval float64) map[*track.Point]bool {
	// A point is overdue after this many of its track's mean intervals.
	const overdue = 2
	stop := math.Inf(-1)
	for _, piece := range s.Pieces {
		stop = max(stop, piece.Points[len(piece.Points)-1].T)
	}
	ends := make(map[*track.Point]bool)
	for i, piece := range s.Pieces {
		last := &piece.Points[len(piece.Points)-1]
		pace := max((last.T-piece.Points[0].T)/float64(len(piece.Points)-1), interval)
		if s.Origins[i].Last && last.T+overdue*pace <= stop {
			ends[last] = true
		}
	}
	return ends
}
