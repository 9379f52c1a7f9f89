package motion

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/covary-go/covary/internal/motion/anomaly"
	"github.com/covary-go/covary/internal/motion/arrival"
	"github.com/covary-go/covary/internal/motion/feed"
	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/track"
)

// Reasons why a Follower refuses a point. It goes on as if the point had not come.
var (
	// ErrOutOfOrder occurs when a point is no later than the last of its track.
	ErrOutOfOrder = feed.ErrOutOfOrder
	// ErrBadPoint occurs when a point is not finite, or is off the globe.
	ErrBadPoint = feed.ErrBadPoint
)

// FollowOptions are the settings of Follow. The zero value of each is its default.
type FollowOptions struct {
	// Forecast asks for a forecast from every point, if it has Steps, a Horizon or Alternatives.
	Forecast ForecastOptions
	// Arrival asks where and when each point's trip will end.
	Arrival bool
	// MaxTracks bounds the tracks that are kept; past it, the overdue go, and then the newest.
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
	model      *Model
	scorer     *anomaly.Scorer
	forecaster *forecast.Forecaster
	clusterer  *forecast.Clusterer
	arrivals   *arrival.Estimator
	schedule   schedule
	tracks     *feed.Tracks

	// covariates each have one reading, that of the latest point.
	covariates []track.Covariate
	space      workspace
	scores     []infer.Score
	times      []float64
	sight      Sighting
	arrival    Arrival
}

// A Sighting is what a Follower makes of a point.
type Sighting struct {
	// StepScore equals the step's in Model.Score, but for rounding. For a track's first point, and the
	// first after a gap, there is no step: Stepped is false, and the scores are NaN.
	StepScore
	Stepped bool
	// Fields has each field's probability, as Model.Label gives with the method Filter. It is empty
	// until the track has a step that is no fault.
	Fields []float64
	// Predictions equal those of Model.Forecast for the track so far.
	Predictions []Prediction
	// Alternatives, if any were asked for, equal those of Model.Alternatives.
	Alternatives []Alternative
	// Arrival, if it was asked for, equals that of Model.Arrivals.
	Arrival *Arrival
}

// Follow returns a follower with no tracks.
func (m *Model) Follow(o FollowOptions) (*Follower, error) {
	s, err := m.schedule(&o.Forecast)
	if err != nil {
		return nil, err
	}
	if o.MaxTracks < 0 {
		return nil, errors.New("the most tracks to follow must be positive")
	}
	f := &Follower{model: m, scorer: m.scorer(), schedule: s, tracks: feed.New(m.scales, cmp.Or(o.MaxTracks, DefaultMaxTracks))}
	f.space.Ensemble = m.ensemble()
	for _, name := range m.CovariateColumns() {
		f.covariates = append(f.covariates, track.Covariate{Name: name, Readings: make([]track.Reading, 1)})
	}
	if o.Arrival {
		f.arrivals, err = m.arrivalEstimator()
		if err != nil {
			return nil, err
		}
	}
	switch {
	case o.Forecast.Alternatives != 0:
		_, f.clusterer, err = m.clusterer(o.Forecast)
		if err != nil {
			return nil, err
		}
		f.forecaster = f.clusterer.Forecaster
	case o.Forecast.Steps > 0 || o.Forecast.Horizon > 0:
		f.forecaster = m.forecaster(s, s.paths, o.Forecast.Seed)
	}
	return f, nil
}

// Tracks is how many tracks are held.
func (f *Follower) Tracks() int { return len(f.tracks.ByID) }

// Evicted counts the times that a track which had not ended was forgotten, for want of room.
func (f *Follower) Evicted() int { return f.tracks.Evicted }

// Suitability is Model.Suitability for some recent points of a few tracks. Add refuses no point for
// its units, since a few cannot show them, so call this now and then.
func (f *Follower) Suitability() Suitability { return f.model.Suitability(f.tracks.Sample) }

// Last is the time of a track's latest point, if the track is held.
func (f *Follower) Last(id string) (time float64, held bool) {
	if t := f.tracks.ByID[id]; t != nil {
		return t.LastTime(), true
	}
	return 0, false
}

// Add takes a track's next point, with a reading for each of the model's CovariateColumns, whose times are
// not used. The result lasts until the next call.
func (f *Follower) Add(id string, p track.Point, readings ...track.Reading) (*Sighting, error) {
	if len(readings) != len(f.covariates) {
		return nil, fmt.Errorf("track %q: the point has %d readings, and the model's covariate columns are %q", id, len(readings), f.model.CovariateColumns())
	}
	t, err := f.tracks.Admit(id, p)
	if err != nil {
		return nil, fmt.Errorf("track %q: %w", id, err)
	}
	for i, reading := range readings {
		reading.T = p.T
		f.covariates[i].Readings[0] = reading
	}
	t.Covariates = f.covariates
	f.scores = f.space.Advance(f.scores[:0], &t.State, []track.Point{p})
	s := &f.sight
	*s = Sighting{StepScore{T: p.T, LogDensity: math.NaN(), Percentile: math.NaN()}, len(f.scores) > 0, s.Fields[:0], s.Predictions[:0], s.Alternatives[:0], nil}
	if s.Stepped {
		s.StepScore = StepScore{p.T, f.scores[0].LogDensity, f.scorer.Percentile(&f.scores[0]), f.scores[0].Fault}
	}
	if t.Steps > 0 {
		s.Fields = append(s.Fields, t.Filtered[:f.model.Fields()]...)
	}
	if f.forecaster != nil {
		f.times = f.schedule.times(f.times[:0], p.T)
		s.Predictions = appendPredictions(s.Predictions, f.forecaster.Predict(&f.space.forecast, &t.State, f.times))
	}
	if f.clusterer != nil {
		s.Alternatives = appendAlternatives(s.Alternatives, f.clusterer.Alternatives(&f.space.forecast, &t.State, f.times))
	}
	if f.arrivals != nil {
		if t.Trip == nil {
			t.Trip = new(arrival.State)
		}
		f.arrivals.Take(t.Trip, p, f.covariates)
		f.arrival = arrivalOf(f.arrivals, &f.space.arrival, t.Trip)
		s.Arrival = &f.arrival
	}
	f.tracks.Heard(t)
	return s, nil
}
