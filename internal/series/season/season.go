// Package season finds the daily and weekly cycles that the times of rows can show, and a time's phase in them.
//
// Times are seconds since 1970 by the wall clock, so that a phase keeps its hour through summer time.
package season

import (
	"math"
	"time"
)

// A Cycle is a period of the calendar, in seconds.
type Cycle float64

// The cycles.
const (
	Daily  Cycle = 24 * 60 * 60
	Weekly Cycle = 7 * Daily
)

// Cycles lists them, shortest first.
var Cycles = [...]Cycle{Daily, Weekly}

// firstMonday is 5 January 1970.
const firstMonday = 4 * float64(Daily)

// WallClock returns the seconds since 1970 that a clock in t's zone shows.
func WallClock(t time.Time) float64 {
	_, offset := t.Zone()
	return float64(t.Unix()+int64(offset)) + float64(t.Nanosecond())/1e9
}

// Phase is the share of the cycle that has passed at time t, in [0, 1). Days begin at midnight, and weeks on Monday.
func (c Cycle) Phase(t float64) float64 {
	turns := (t - firstMonday) / float64(c)
	return min(turns-math.Floor(turns), 1-0x1p-53)
}

// Slot is the one that holds time t, of so many equal parts of the cycle.
func (c Cycle) Slot(t float64, slots int) int {
	// A time on an edge must not fall short of it by rounding.
	return int(uint(c.Phase(t)*float64(slots)+1e-6) % uint(slots))
}

// Resolved reports whether rows that are usually step seconds apart come at least twice in the cycle.
func (c Cycle) Resolved(step float64) bool { return step > 0 && step <= float64(c)/2 }

// Supported returns the cycles that rows resolve, and that come round at least twice in their span
// of seconds. A cycle that was seen once cannot be told from a drift.
func Supported(step, span float64) (cycles []Cycle) {
	for _, c := range Cycles {
		if c.Resolved(step) && span+step >= 2*float64(c) {
			cycles = append(cycles, c)
		}
	}
	return cycles
}
