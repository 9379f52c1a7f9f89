package journey

import (
	"slices"

	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/track"
)

// A Stretch is as much of a track as a sample has without a break.
type Stretch struct {
	sampling.Piece
	// Track indexes the sample's Tracks.
	Track int
	// CutStart and CutEnd are whether the track goes on beyond the stretch.
	CutStart, CutEnd bool
}

// Stretches joins the pieces of a sample that follow one another.
func Stretches(sample *sampling.Sample) (all []Stretch) {
	origins := make(map[*track.Point]sampling.Origin, len(sample.Pieces))
	for i, piece := range sample.Pieces {
		origins[&piece.Points[0]] = sample.Origins[i]
	}
	for number, pieces := range sample.Tracks() {
		for i, piece := range pieces {
			origin := origins[&piece.Points[0]]
			if i > 0 && pieces[i-1].Points[len(pieces[i-1].Points)-1] == piece.Points[0] {
				s := &all[len(all)-1]
				s.Extend(piece)
				s.CutEnd = !origin.Last
				continue
			}
			all = append(all, Stretch{Piece: piece.Clone(), Track: number, CutStart: !origin.First, CutEnd: !origin.Last})
		}
	}
	return all
}

// WholeTrips lists the trips of a stretch, less those that the sample cut short.
func (c *Cutter) WholeTrips(s Stretch) []Trip {
	_, trips := c.Cut(s.Points)
	return slices.DeleteFunc(trips, func(t Trip) bool {
		return s.CutStart && t.First == 0 || s.CutEnd && t.Last == len(s.Points)-1
	})
}
