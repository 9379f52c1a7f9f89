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
	isLast := make(map[*track.Point]bool, len(sample.Pieces))
	// A sample does not say which piece is a track's first. A short one is a whole track. A long last one is taken
	// for the whole only where few tracks are in several pieces.
	isLong := func(piece sampling.Piece) bool { return 2*(len(piece.Points)-1) >= sampling.MaxPiece }
	var notLast, longLast int
	for i, piece := range sample.Pieces {
		isLast[&piece.Points[0]] = sample.Origins[i].Last
		if !sample.Origins[i].Last {
			notLast++
		} else if isLong(piece) {
			longLast++
		}
	}
	fewAreCut := 10*notLast < longLast
	complete := sampling.StepsIn(sample.Pieces) == sample.Steps
	for number, pieces := range sample.Tracks() {
		for i, piece := range pieces {
			last := isLast[&piece.Points[0]]
			if i > 0 && pieces[i-1].Points[len(pieces[i-1].Points)-1] == piece.Points[0] {
				s := &all[len(all)-1]
				s.Extend(piece)
				s.CutEnd = !last
				continue
			}
			first := i == 0 && (complete || !isLong(piece) || last && fewAreCut)
			all = append(all, Stretch{Piece: piece.Clone(), Track: number, CutStart: !first, CutEnd: !last})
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
