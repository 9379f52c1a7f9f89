package table

import (
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // not every system has the zones
)

// summerZones stand for the common rules of summer time.
var summerZones = []string{
	"America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "America/Anchorage", "America/Halifax",
	"America/Mexico_City", "America/Sao_Paulo", "America/Santiago", "Europe/London", "Europe/Berlin", "Europe/Helsinki",
	"Asia/Jerusalem", "Africa/Cairo", "Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland",
}

var loadedZones sync.Map

// zoneNamed returns nil for a name that is unknown.
func zoneNamed(name string) *time.Location {
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, _ := time.LoadLocation(name)
	loadedZones.Store(name, zone)
	return zone
}

// Local turns seconds since 1970 into a time in the zone in which the format prints.
func (f TimeFormat) Local(t float64) time.Time {
	if f.Zone != "" {
		if zone := zoneNamed(f.Zone); zone != nil {
			return Instant(t).In(zone)
		}
	}
	if f.Offset != 0 {
		return Instant(t).In(time.FixedZone("", f.Offset))
	}
	return Instant(t)
}

// withZone gives a format the zone that explains its cells' offsets, if they change. Failing that it
// takes the most easterly, so that no midnight is printed as the evening before.
func (f TimeFormat) withZone(cells []string) TimeFormat {
	if !strings.Contains(f.Layout, "07") {
		return f
	}
	var instants []time.Time
	for _, cell := range spread(cells, 100) {
		if instant, err := time.ParseInLocation(f.Layout, cell, time.UTC); err == nil {
			instants = append(instants, instant)
		}
	}
	if instants == nil {
		return f
	}
	explains := func(name string) bool {
		zone := zoneNamed(name)
		return zone != nil && !slices.ContainsFunc(instants, func(t time.Time) bool { return offsetOf(t.In(zone)) != offsetOf(t) })
	}
	if f.Zone != "" && explains(f.Zone) {
		return f
	}
	f.Zone = ""
	byOffset := func(a, b time.Time) int { return offsetOf(a) - offsetOf(b) }
	if f.Offset = offsetOf(slices.MaxFunc(instants, byOffset)); f.Offset == offsetOf(slices.MinFunc(instants, byOffset)) {
		return f
	}
	if at := slices.IndexFunc(summerZones, explains); at >= 0 {
		f.Zone = summerZones[at]
	}
	return f
}

func offsetOf(t time.Time) int {
	_, offset := t.Zone()
	return offset
}
