// Package journey cuts tracks into stops and trips, and learns a scene's places and routes from them.
package journey

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/stats"
)

// None is the index of no place, or of no route.
const None = -1

// Limits on what an Atlas holds.
const (
	MaxEvents = 6000
	MaxTrips  = 2000
	MaxPlaces = 200
)

// An Atlas is what a scene's journeys have in common. It never changes.
type Atlas struct {
	Thresholds
	// Places has the busiest first.
	Places []Place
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
	for _, s := range stretches {
		events.Items = append(events.Items, cutter.events(s)...)
	}
	a.Events = pool(old.Events, keep, events, MaxEvents)
	a.Places = cutter.findPlaces(old, events.Items, stretches)
	// The places say which short stops end a trip.
	trips := Reservoir[TripSummary]{Weight: sample.Weight()}
	for _, s := range stretches {
		for _, trip := range cutter.WholeTrips(s) {
			trips.Items = append(trips.Items, cutter.Summarise(s.Points, trip))
		}
	}
	a.Trips = pool(old.Trips, keep, trips, MaxTrips)
	return a
}

// A Reservoir is a bounded sample, in an order that says nothing of tracks or of time.
type Reservoir[T keyed] struct {
	Items []T
	// Weight is how many each item stands for.
	Weight float64
}

// A keyed value has a hash of its contents.
type keyed interface{ key(salt uint64) uint64 }

// pool joins a share of one reservoir to another. Each is thinned to the weight that they will have in common.
func pool[T keyed](old Reservoir[T], keep float64, added Reservoir[T], limit int) Reservoir[T] {
	old.Weight *= keep
	total := old.Weight*float64(len(old.Items)) + added.Weight*float64(len(added.Items))
	pooled := Reservoir[T]{Weight: max(old.Weight, added.Weight, total/float64(limit), 1)}
	// With one order for every update, the items that survived once would always survive.
	salt := math.Float64bits(total)
	for _, r := range []Reservoir[T]{old, added} {
		count := int(math.Round(float64(len(r.Items)) * r.Weight / pooled.Weight))
		pooled.Items = append(pooled.Items, shuffled(r.Items, salt)[:count]...)
	}
	pooled.Items = shuffled(pooled.Items, salt+1)
	pooled.Items = slices.Clip(pooled.Items[:min(len(pooled.Items), limit)])
	return pooled
}

func shuffled[T keyed](items []T, salt uint64) []T {
	keys := make([]uint64, len(items))
	for i, item := range items {
		keys[i] = item.key(salt)
	}
	ordered := make([]T, len(items))
	for i, from := range stats.Argsort(len(items), func(i int) uint64 { return keys[i] }) {
		ordered[i] = items[from]
	}
	return ordered
}
