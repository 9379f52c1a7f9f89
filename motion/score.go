package motion

import (
	"context"
	"iter"

	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/track"
)

// A StepScore describes the step that ends at a time.
type StepScore struct {
	T float64
	// LogDensity is of the position, given the track's earlier points, per squared unit of length.
	LogDensity float64
	// Fault is whether the step is too fast to be real.
	Fault bool
}

// A TrackScore has a step for each point but the track's first, and the first after a gap.
type TrackScore struct {
	Track track.Track
	Steps []StepScore
	// LogDensity is the mean over the steps, and NaN if there are none.
	LogDensity float64
}

// ScoreOptions are the settings of Score.
type ScoreOptions struct{ Threads int }

// Score yields each track's scores, in order.
func (m *Model) Score(ctx context.Context, tracks track.Source, o ScoreOptions) iter.Seq2[TrackScore, error] {
	return eachTrack(ctx, m, tracks, o.Threads, 4, func(f *em.Filter, t track.Track) TrackScore {
		scores := f.Advance(make([]em.Score, 0, len(t.Points)), new(em.State), t.Points)
		result := TrackScore{Track: t, Steps: make([]StepScore, len(scores))}
		for i, s := range scores {
			result.Steps[i] = StepScore{t.Points[s.Point].T, s.LogDensity, s.Fault}
			result.LogDensity += s.LogDensity
		}
		result.LogDensity /= float64(len(scores))
		return result
	})
}
