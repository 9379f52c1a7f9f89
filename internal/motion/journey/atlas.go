// Package journey cuts tracks into stops and trips, and learns a scene's places and routes from them.
package journey

import (
	"slices"

	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
)

// None is the index of no place, or of no route.
const None = -1

// Limits on what an Atlas holds.
const (
	MaxEvents = 6000
	MaxTrips  = 2000
	MaxPlaces = 200
	MaxRoutes = 80
)

// An Atlas is what a scene's journeys have in common. It never changes.
type Atlas struct {
	Thresholds
	// Places and Routes have the busiest first.
	Places []Place
	Routes []Route
	Basis  Basis
	Ranks  Ranks
	// Events and Trips are what the rest was learned from.
	Events Reservoir[Event]
	Trips  Reservoir[TripSummary]
}

// Learn makes the atlas of a sample.
func Learn(scales *model.Scales, sample *sampling.Sample) *Atlas {
	empty := Atlas{Thresholds: estimateThresholds(scales, Stretches(sample))}
	return empty.Update(scales, sample, 0)
}

// Update returns the atlas of a new sample and of a share of the old evidence. The thresholds stay, and the
// places and the routes are found and numbered afresh.
func (old *Atlas) Update(scales *model.Scales, sample *sampling.Sample, keep float64) *Atlas {
	a := &Atlas{Thresholds: old.Thresholds}
	cutter := NewCutter(scales, a)
	stretches := Stretches(sample)
	events := Reservoir[Event]{Weight: sample.Weight()}
	var stoppers [][]Event
	for _, s := range stretches {
		own := cutter.events(s)
		events.Items = append(events.Items, own...)
		if slices.ContainsFunc(own, Event.isStop) {
			stoppers = append(stoppers, stopsIn(own))
		}
	}
	cutter.markTypical(events.Items, stretches)
	a.Events = pool(old.Events, keep, events, MaxEvents)
	a.Places = cutter.findPlaces()

	// The places say which short stops end a trip, so the tracks are cut again.
	trips, paths := Reservoir[TripSummary]{Weight: sample.Weight()}, map[TripSummary]path{}
	for _, s := range stretches {
		for _, trip := range cutter.WholeTrips(s) {
			p := cutter.pathOf(s.Points, trip)
			if cutter.isStray(p) {
				continue
			}
			summary := cutter.summaryOf(p, trip, s.Points[trip.Last].T-s.Points[trip.First].T)
			trips.Items = append(trips.Items, summary)
			paths[summary] = p
		}
	}
	a.Trips = pool(old.Trips, keep, trips, MaxTrips)
	cutter.findRoutes(paths, old.Routes)

	stopping := float64(len(stoppers)+1) / float64(len(stretches)+2) // Laplace's rule of succession
	oldShare := keep * old.Events.Total() / max(keep*old.Events.Total()+events.Total(), 1)
	a.Ranks = NewMatcher(cutter).rank(stoppers, stopping+oldShare*(old.Ranks.Stopping-stopping))
	return a
}
