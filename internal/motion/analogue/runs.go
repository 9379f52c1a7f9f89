package analogue

import (
	"iter"

	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/track"
)

// A run is the ends of steps that follow one another, on the chart, and the track's history at each.
type run struct {
	points    []track.Point
	histories []model.History
}

// unbrokenRuns cuts a track at its gaps and jumps, and passes over wild points. The histories last until
// the next run.
func unbrokenRuns(s *model.Scales, d *exogenous.Design, piece sampling.Piece) iter.Seq[*run] {
	return func(yield func(*run) bool) {
		var r run
		cursor := model.Cursor{Covariates: piece.Covariates}
		var step model.Step
		anywhere := &model.Spec{Grid: s.Grid(2), Design: d}
		for _, p := range piece.Points {
			move := s.Advance(&cursor, anywhere, p, &step)
			if move.Fault || cursor.Steps == 0 {
				continue
			}
			if move.First {
				if !yield(&r) {
					return
				}
				r = run{histories: r.histories[:0]}
			}
			r.points = append(r.points, track.Point{T: p.T, X: cursor.Place.X, Y: cursor.Place.Y})
			r.histories = append(r.histories, cursor.History)
		}
		yield(&r)
	}
}
