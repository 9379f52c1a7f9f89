package motion

import (
	"context"
	"fmt"
	"slices"

	"github.com/covary-go/covary/track"
)

// Accepts reports tracks of another kind than the model's.
func (m *Model) Accepts(frame track.Frame) error {
	// Dates are seconds, as plain numbers may be, so only the places can be told to differ.
	if frame.Geographic != m.scene.Frame.Geographic {
		return fmt.Errorf("the model was fitted to tracks in %s, but these are in %s", placeKind(m.scene.Frame), placeKind(frame))
	}
	return nil
}

func placeKind(frame track.Frame) string {
	if frame.Geographic {
		return "degrees of longitude and latitude"
	}
	return "x and y"
}

// Suitability says how tracks differ from those that a model was fitted to.
type Suitability struct {
	// Outside counts those of the Tracks that lie mostly off the grid, where the law at its edge applies.
	Outside, Tracks int
	// Interval is about the median time between their points, and zero if none has two.
	Interval float64
}

// Suitability looks at a few points of each track.
func (m *Model) Suitability(tracks []track.Track) Suitability {
	s, _ := m.SuitabilityOf(context.Background(), &track.Set{Tracks: tracks}) // a set fails only if cancelled
	return s
}

// SuitabilityOf is Suitability for tracks that need not be in memory.
func (m *Model) SuitabilityOf(ctx context.Context, tracks track.Source) (s Suitability, err error) {
	const pointsATrack, mostIntervals = 16, 1 << 14
	var intervals []float64
	for t, err := range tracks.All(ctx) {
		if err != nil {
			return s, err
		}
		s.Tracks++
		outside := 0
		for i := 0; i < len(t.Points); i += 1 + len(t.Points)/pointsATrack {
			if m.file.Form.Grid.Contains(m.scene.Chart.In(t.Points[i].Place())) {
				outside--
			} else {
				outside++
			}
			if i > 0 && len(intervals) < mostIntervals {
				intervals = append(intervals, t.Points[i].T-t.Points[i-1].T)
			}
		}
		if outside > 0 {
			s.Outside++
		}
	}
	if slices.Sort(intervals); len(intervals) > 0 {
		s.Interval = intervals[len(intervals)/2]
	}
	return s, nil
}

// WithMaxGap returns the same model, but for the longest time that does not split a track.
func (m *Model) WithMaxGap(gap float64) *Model {
	file := *m.file
	file.Scene.MaxGap = gap
	return newModel(&file, m.members)
}
