package season_test

import (
	"slices"
	"testing"
	"time"

	"github.com/covary-go/covary/internal/series/season"
)

// tradingTimes returns every fifth minute from 9:30 to 15:55 on weekdays.
func tradingTimes(weeks int) (times []float64) {
	for minutes := 0; minutes < weeks*7*1440; minutes += 5 {
		date := time.Date(2024, 1, 1, 0, minutes, 0, 0, time.UTC)
		if day := date.Weekday(); day != time.Saturday && day != time.Sunday && minutes%1440 >= 570 && minutes%1440 < 960 {
			times = append(times, season.WallClock(date))
		}
	}
	return times
}

func TestAClockLearnsNightsAndWeekends(t *testing.T) {
	const day = 78 // rows
	times := tradingTimes(5)
	var clock season.Clock
	for n, now := range times[:4*5*day] {
		clock.Add(now)
		if next := clock.Next(now); n > 6*day && next != times[n+1] {
			t.Fatalf("after row %d it expects one in %v s, want %v", n, next-now, times[n+1]-now)
		}
	}
	holiday := times[4*5*day:][:day+1]
	if got := slices.Collect(clock.Skipped(holiday[0], holiday[day])); !slices.Equal(got, holiday[:day]) {
		t.Errorf("a holiday skips %d rows, want %d", len(got), day)
	}
	if got := slices.Collect(clock.Skipped(holiday[0], holiday[0]+1e9)); len(got) > 201 {
		t.Errorf("thirty years skip %d rows", len(got))
	}
}

func TestGridsFollowALastingChangeOfStep(t *testing.T) {
	var clock season.Clock
	now := 0.0
	for _, c := range []struct {
		step    float64
		slots   [2]int
		changes int
	}{{1, [2]int{288, 336}, 1}, {60, [2]int{288, 336}, 0}, {3600, [2]int{24, 168}, 1}, {86400, [2]int{0, 7}, 1}, {7 * 86400, [2]int{}, 1}} {
		changes := 0
		for range 45 {
			now += c.step
			if clock.Add(now) {
				changes++
			}
		}
		if grids := clock.Grids(); [2]int{grids[0].Slots, grids[1].Slots} != c.slots || changes != c.changes {
			t.Errorf("a step of %v gives %v after %d changes, want %v after %d", c.step, grids, changes, c.slots, c.changes)
		}
	}
}
