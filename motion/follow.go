package motion

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/track"
)

// Reasons why a Follower refuses a point. It goes on as if the point had not come.
var (
	// ErrOutOfOrder occurs when a point is no later than the last of its track.
	ErrOutOfOrder = errors.New("the point is out of order")
	// ErrBadPoint occurs when a point is not finite, or is off the globe.
	ErrBadPoint = errors.New("the point is not a time and a place")
)

// FollowOptions are the settings of Follow. The zero value of each is its default.
type FollowOptions struct {
	// Forecast asks for a forecast from every point, if it has Steps or a Horizon.
	Forecast ForecastOptions
	// MaxTracks bounds the tracks that are kept; past it, those silent for longest go.
	MaxTracks int
}

// DefaultMaxTracks is the default of FollowOptions.MaxTracks.
const DefaultMaxTracks = 250_000

// A Follower scores the points of many tracks as they arrive, in any mixture. It is for one goroutine,
// but any number of them may share a Model.
//
// It forgets a track that has fallen silent, once nearly all the others have moved on by more than
// the model's longest gap. The track's next point would have started it afresh anyway.
type Follower struct {
	judge     *judge
	cone      *cone
	schedule  schedule
	maxTracks int
	tracks    map[string]*followed
	// points counts those taken, and swept is that count at the last search for ended tracks.
	points, swept, nextSweep int

	space  workspace
	scores []em.Score
	times  []float64
	sight  Sighting
}

type followed struct {
	em.State
	// heard is the count of points at its latest.
	heard int
	// stragglers counts the points in a row that came long before its last.
	stragglers int
}

// A Sighting is what a Follower makes of a point.
type Sighting struct {
	// StepScore equals the step's in Model.Score, but for rounding. For a track's first point, and the
	// first after a gap, there is no step: Stepped is false, and the scores are NaN.
	StepScore
	Stepped bool
	// Fields has each field's probability, as Model.Label gives with the method Filter. It is empty
	// until the track has a sound step.
	Fields []float64
	// Predictions equal those of Model.Forecast for the track so far.
	Predictions []Prediction
}

// sweepPoints is the fewest points between two searches for ended tracks.
const sweepPoints = 4096

// Follow returns a follower with no tracks.
func (m *Model) Follow(o FollowOptions) (*Follower, error) {
	s, err := m.schedule(&o.Forecast)
	if err != nil {
		return nil, err
	}
	if o.MaxTracks < 0 {
		return nil, errors.New("the most tracks to follow must be positive")
	}
	f := &Follower{judge: m.judge(), schedule: s, maxTracks: cmp.Or(o.MaxTracks, DefaultMaxTracks), tracks: map[string]*followed{}, nextSweep: sweepPoints}
	if f.space.Ensemble = m.ensemble(); o.Forecast.Steps > 0 || o.Forecast.Horizon > 0 {
		f.cone = m.newCone(s.steps, s.parts, s.paths, o.Forecast.Seed)
	}
	return f, nil
}

// Tracks is how many tracks are held.
func (f *Follower) Tracks() int { return len(f.tracks) }

// Last is the time of a track's latest point, if the track is held.
func (f *Follower) Last(id string) (time float64, held bool) {
	if t := f.tracks[id]; t != nil {
		return t.LastTime(), true
	}
	return 0, false
}

// Add takes a track's next point. The result lasts until the next call.
func (f *Follower) Add(id string, p track.Point) (*Sighting, error) {
	t, err := f.admit(id, p)
	if err != nil {
		return nil, err
	}
	f.scores = f.space.Advance(f.scores[:0], &t.State, []track.Point{p})
	s := &f.sight
	s.StepScore, s.Stepped, s.Fields = StepScore{T: p.T, LogDensity: math.NaN(), Percentile: math.NaN()}, len(f.scores) > 0, s.Fields[:0]
	if s.Stepped {
		s.StepScore = f.judge.step(&f.scores[0], p.T)
	}
	if t.Steps > 0 {
		s.Fields = append(s.Fields, t.Beliefs[:f.judge.Fields()]...)
	}
	if f.cone != nil {
		f.times = f.schedule.times(f.times[:0], p.T)
		s.Predictions = f.cone.predict(s.Predictions[:0], &t.State, f.times, &f.space.cloud)
	}
	f.points++
	if t.heard = f.points; f.points >= f.nextSweep || len(f.tracks) > f.maxTracks {
		f.sweep()
	}
	return s, nil
}

// admit finds or starts the track that a point may join.
func (f *Follower) admit(id string, p track.Point) (*followed, error) {
	// One wild time, or a clock that is reset, must not silence a track for ever.
	const mostStragglers = 2
	scene := f.judge.scene
	if !(math.Abs(p.T)+math.Abs(p.X)+math.Abs(p.Y) <= math.MaxFloat64) || scene.Frame.Geographic && math.Abs(p.Y) > 90 {
		return nil, fmt.Errorf("track %q: %w", id, ErrBadPoint)
	}
	t := f.tracks[id]
	switch {
	case t == nil:
		t = new(followed)
		f.tracks[strings.Clone(id)] = t
	case p.T > t.LastTime():
		t.stragglers = 0
	case t.LastTime()-p.T <= scene.MaxGap:
		return nil, fmt.Errorf("track %q: %w", id, ErrOutOfOrder)
	case t.stragglers < mostStragglers:
		t.stragglers++
		return nil, fmt.Errorf("track %q: %w", id, ErrOutOfOrder)
	default:
		*t = followed{}
	}
	return t, nil
}

// sweep forgets the tracks that have ended. Its cost is spread over as many points as there are tracks.
func (f *Follower) sweep() {
	var times []float64
	heard := make([]int, 0, len(f.tracks))
	for _, t := range f.tracks {
		if heard = append(heard, t.heard); t.heard > f.swept {
			times = append(times, t.LastTime())
		}
	}
	// The time of the stream is that of its laggards, but for a few, whose clocks may be wrong.
	slices.Sort(times)
	ended, crowdedOut := times[len(times)/20]-f.judge.scene.MaxGap, 0
	if len(heard) > f.maxTracks {
		slices.Sort(heard)
		crowdedOut = heard[f.maxTracks/8]
	}
	for id, t := range f.tracks {
		if t.heard <= crowdedOut || t.heard <= f.swept && t.LastTime() < ended {
			delete(f.tracks, id)
		}
	}
	f.swept, f.nextSweep = f.points, f.points+max(sweepPoints, len(f.tracks))
}
