package motion

import (
	"context"
	"iter"

	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// JourneyOptions are the settings of Trips and Stops.
type JourneyOptions struct{ Threads int }

// NoRoute is the route of a trip that is on none.
const NoRoute = journey.None

// A Trip is a stretch of a track between long stops, stops at terminals, gaps or the track's ends.
type Trip struct {
	Stretch
	// Route indexes Journeys.Routes. Probability is that route's against the others, and NaN for NoRoute.
	Route       int
	Probability float64
	// Origin and Destination name the places of its own ends, or are empty.
	Origin, Destination string
	Length              float64
}

// TrackTrips are those of a track, in order. A track that stays where it is has none.
type TrackTrips struct {
	Track track.Track
	Trips []Trip
}

// Trips yields each track's trips, in order.
func (m *Model) Trips(ctx context.Context, tracks track.Source, o JourneyOptions) iter.Seq2[TrackTrips, error] {
	matcher := journey.NewMatcher(m.journeys)
	if matcher == nil {
		return seq.Of[TrackTrips](nil, ErrNoJourneys)
	}
	placeOf := func(p track.Point) string { return matcher.PlaceName(matcher.PlaceAt(matcher.Flat(p))) }
	return eachTrack(ctx, m, tracks, o.Threads, 4, func(_ *workspace, t track.Track) TrackTrips {
		found := TrackTrips{Track: t}
		_, trips := matcher.Cut(t.Points)
		for _, trip := range trips {
			summary := matcher.Summarise(t.Points, trip)
			route, probability := matcher.RouteOf(&summary.Outline)
			found.Trips = append(found.Trips, Trip{
				Stretch: Stretch{trip.First, trip.Last}, Route: route, Probability: probability,
				Origin: placeOf(t.Points[trip.First]), Destination: placeOf(t.Points[trip.Last]),
				Length: sixDigits(float64(summary.Radii) * matcher.Radius),
			})
		}
		return found
	})
}

// A Stop is a stretch of a track that stays in one spot, as Journeys defines it.
type Stop struct {
	Stretch
	Duration float64
	// Position is the mean of its points, and Place names the place that holds that, or is empty.
	Position
	Place string
	// Percentile, from 0 to 100, is the share of the model's stops that were less unusual, for where they were and how long.
	Percentile float64
}

// TrackStops are those of a track, in order.
type TrackStops struct {
	Track track.Track
	Stops []Stop
}

// Stops yields each track's stops, in order.
func (m *Model) Stops(ctx context.Context, tracks track.Source, o JourneyOptions) iter.Seq2[TrackStops, error] {
	matcher := journey.NewMatcher(m.journeys)
	if matcher == nil {
		return seq.Of[TrackStops](nil, ErrNoJourneys)
	}
	return eachTrack(ctx, m, tracks, o.Threads, 4, func(_ *workspace, t track.Track) TrackStops {
		found := TrackStops{Track: t}
		stops, _ := matcher.Cut(t.Points)
		ranks := matcher.StopRanks(stops)
		for i, stop := range stops {
			found.Stops = append(found.Stops, Stop{
				Stretch: Stretch{stop.First, stop.Last}, Duration: stop.Duration, Position: Position(matcher.Position(stop.Centre)),
				Place: matcher.PlaceName(matcher.PlaceAt(stop.Centre)), Percentile: 100 * stats.Share(ranks[i]),
			})
		}
		return found
	})
}
