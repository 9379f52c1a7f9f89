package season_test

import (
	"slices"
	"testing"
	"time"

	"github.com/covary-go/covary/internal/series/season"
	"github.com/covary-go/covary/internal/testkit"
)

func TestPhasesFollowTheCalendar(t *testing.T) {
	for _, zone := range []*time.Location{time.UTC, time.FixedZone("", -5*3600), time.FixedZone("", 19800)} {
		for hours := 0; hours < 900_000; hours += 997 {
			date := time.Date(1931, 3, 1, hours, 0, 0, 0, zone)
			clock, day := season.WallClock(date), (int(date.Weekday())+6)%7
			testkit.Near(t, "the daily phase", season.Daily.Phase(clock), float64(date.Hour())/24, 1e-9)
			if got, want := season.Weekly.Slot(clock, 168), 24*day+date.Hour(); got != want {
				t.Fatalf("%v is in hour %d of the week, want %d", date, got, want)
			}
		}
	}
}

func TestSupportedCycles(t *testing.T) {
	const hour, day = 3600, 86400
	for _, c := range []struct {
		step, span float64
		want       []season.Cycle
	}{
		{1, 3 * hour, nil},
		{hour, 47 * hour, []season.Cycle{season.Daily}},
		{hour, 30 * day, []season.Cycle{season.Daily, season.Weekly}},
		{day, 30 * day, []season.Cycle{season.Weekly}},
		{7 * day, 700 * day, nil},
		{0, 30 * day, nil},
	} {
		if got := season.Supported(c.step, c.span); !slices.Equal(got, c.want) {
			t.Errorf("a step of %v over %v supports %v, want %v", c.step, c.span, got, c.want)
		}
	}
}
