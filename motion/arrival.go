package motion

import (
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/covary-go/covary/internal/motion/arrival"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/track"
)

// ErrNoArrivals occurs when a model is asked for arrivals, and too few of its tracks were seen to arrive.
var ErrNoArrivals = fmt.Errorf("the model has no arrivals: they need %d trips that end before the recording does, so refit it to more tracks, "+
	"or to thinned ones if a large file's trips have hundreds of points", arrival.FewestTrips)

// ArrivalOptions are the settings of Arrivals. The zero value of each is its default.
type ArrivalOptions struct {
	Threads int
}

// An Arrival says where and when a track's present trip will end. A track that is in a stop which ended a
// trip has arrived: it is at its end, with a probability of one and no time remaining.
type Arrival struct {
	// X and Y, or longitude and latitude, have the least expected distance from the end. While two
	// destinations are about as likely, they may lie between them.
	X, Y float64
	// Destination names the likeliest place. It is empty if the trip is likelier to end at none, and
	// Probability is then of that.
	Destination string
	Probability float64
	// Remaining is the median time from the track's last point. RemainingLow and RemainingHigh bound it for
	// 90% of held-out trips.
	Remaining, RemainingLow, RemainingHigh float64
}

// A TrackArrival is a track's, from its last point. If it has no point, the numbers are NaN.
type TrackArrival struct {
	Track track.Track
	Arrival
}

// Arrivals yields that of each track, in order. Its error is ErrNoJourneys or ErrNoArrivals for a model that
// has not learned them.
func (m *Model) Arrivals(ctx context.Context, tracks track.Source, o ArrivalOptions) iter.Seq2[TrackArrival, error] {
	const overhead = 16
	estimator, err := m.arrivalEstimator()
	if err != nil {
		return seq.Of[TrackArrival](nil, err)
	}
	return eachTrack(ctx, m, tracks, o.Threads, overhead, func(w *workspace, t track.Track) TrackArrival {
		if len(t.Points) == 0 {
			none := math.NaN()
			return TrackArrival{t, Arrival{none, none, "", none, none, none, none}}
		}
		var s arrival.State
		for _, p := range t.Points {
			estimator.Take(&s, p, t.Covariates)
		}
		return TrackArrival{t, arrivalOf(estimator, &w.arrival, &s)}
	})
}

func (m *Model) arrivalEstimator() (*arrival.Estimator, error) {
	switch {
	case m.journeys == nil:
		return nil, ErrNoJourneys
	case m.contents.Arrivals == nil:
		return nil, ErrNoArrivals
	}
	return m.arrivals(), nil
}

func arrivalOf(e *arrival.Estimator, w *arrival.Workspace, s *arrival.State) Arrival {
	found := e.Estimate(w, s)
	end := e.Position(found.End)
	return Arrival{end.X, end.Y, e.PlaceName(found.Place), found.Probability, found.Remaining, found.Low, found.High}
}
