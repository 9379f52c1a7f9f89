package motion

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/motion/anomaly"
	"github.com/covary-go/covary/internal/motion/calibrate"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// A StepScore describes the step that ends at a time.
type StepScore struct {
	T float64
	// LogDensity is of the position, given the track's earlier points, per squared unit of length.
	LogDensity float64
	// Percentile, from 0 to 100, is the share of held-out steps that were less of a surprise, allowing
	// for the track's speed and the step's interval.
	Percentile float64
	// Fault is whether the step is too fast to be real.
	Fault bool
}

// A TrackScore has a step for each point but the track's first, and the first after a gap. Its
// numbers are NaN if there are none.
type TrackScore struct {
	Track track.Track
	Steps []StepScore
	// LogDensity is the mean over the steps.
	LogDensity float64
	// Percentile, from 0 to 100, is the share of held-out tracks that were less odd, allowing for
	// their lengths. Oddness is its log odds, which still orders tracks where it rounds to 100.
	Percentile, Oddness float64
	Reason              Reason
	// Worst is the few steps that show the track at its oddest, or the whole of the stop or the trip that is to blame.
	Worst Stretch
}

// A Stretch is the points of a track from the index First to the index Last.
type Stretch struct{ First, Last int }

// ScoreOptions are the settings of Score.
type ScoreOptions struct {
	Threads int
	// PartOf, if set, is the whole of which the tracks are a part. They get the scores that they have there.
	PartOf track.Source
}

// Score yields each track's scores, in order. If the tracks are the very ones that the model was
// fitted to, each is ranked by a refit without it, which takes nearly as long as the fit did.
func (m *Model) Score(ctx context.Context, tracks track.Source, o ScoreOptions) iter.Seq2[TrackScore, error] {
	return seq.Generate(func(emit func(TrackScore) error) error {
		whole := tracks
		if o.PartOf != nil {
			whole = o.PartOf
		}
		refits, err := calibrate.NewCrossFit(ctx, m.contents, whole, o.Threads)
		if err != nil {
			return err
		}
		matcher := journey.NewMatcher(m.journeys)
		score := func(w *workspace, t track.Track) TrackScore { return m.score(w, t, refits.Without(t), matcher) }
		return seq.Each(eachTrack(ctx, m, tracks, o.Threads, 4, score), emit)
	})
}

// Oddest returns the scores of the n oddest tracks that have a step, the oddest first.
func (m *Model) Oddest(ctx context.Context, tracks track.Source, n int, o ScoreOptions) ([]TrackScore, error) {
	if n < 1 {
		return nil, errors.New("the number of tracks to list must be positive")
	}
	var oddest []TrackScore
	trim := func() {
		slices.SortStableFunc(oddest, func(a, b TrackScore) int { return cmp.Compare(b.Oddness, a.Oddness) })
		oddest = oddest[:min(n, len(oddest))]
	}
	for score, err := range m.Score(ctx, tracks, o) {
		if err != nil {
			return nil, err
		}
		if len(score.Steps) > 0 {
			oddest = append(oddest, score)
		}
		if len(oddest)/2 > n {
			trim()
		}
	}
	trim()
	return oddest, nil
}

// An OddTrack is a track that has steps, with what the model expected of it.
type OddTrack struct {
	Score TrackScore
	// Expected is a forecast from the track's points up to the first of its worst stretch.
	Expected []Prediction
}

// ForecastOddest is Oddest, with a forecast for each track from where its worst stretch begins.
func (m *Model) ForecastOddest(ctx context.Context, tracks track.Source, n int, o ScoreOptions) ([]OddTrack, error) {
	const history = 200 // points, beyond which the past no longer tells on a forecast
	scores, err := m.Oddest(ctx, tracks, n, o)
	if err != nil {
		return nil, err
	}
	before := &track.Set{Units: tracks.Frame()}
	for _, score := range scores {
		first := score.Worst.First
		before.Tracks = append(before.Tracks, score.Track.Slice(max(0, first-history), first+1))
	}
	var oddest []OddTrack
	for ahead, err := range m.Forecast(ctx, AssumeUnits(before), ForecastOptions{Threads: o.Threads}) {
		if err != nil {
			return nil, err
		}
		oddest = append(oddest, OddTrack{scores[len(oddest)], ahead.Predictions})
	}
	return oddest, nil
}

func (m *Model) score(w *workspace, t track.Track, refit anomaly.OutOfFold, matcher *journey.Matcher) TrackScore {
	s := TrackScore{Track: t, Steps: make([]StepScore, 0, len(t.Points))}
	found := m.scorer().Score(&w.anomaly, &w.Filter, t, refit, func(time, logDensity, percentile float64, fault bool) {
		s.Steps = append(s.Steps, StepScore{time, logDensity, percentile, fault})
		s.LogDensity += logDensity
	})
	if len(s.Steps) == 0 {
		return TrackScore{Track: t, LogDensity: math.NaN(), Percentile: math.NaN(), Oddness: math.NaN()}
	}
	s.LogDensity /= float64(len(s.Steps))
	verdict := anomaly.Judge(matcher, t.Points, found.Oddness)
	s.Oddness, s.Percentile = verdict.Oddness, 100*stats.Share(verdict.Oddness)
	if s.Percentile >= ReasonPercentile {
		s.Reason = reasonFor(m.scorer(), verdict, found, t.Points)
	}
	s.Worst = Stretch{found.Worst[0].Point - 1, found.Worst[len(found.Worst)-1].Point}
	if verdict.Blame != anomaly.Steps && s.Reason != DataFault {
		s.Worst = Stretch{verdict.First, verdict.Last}
	}
	return s
}
