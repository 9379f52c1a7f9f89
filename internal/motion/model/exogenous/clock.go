package exogenous

import (
	"fmt"
	"math"
	"time"

	"github.com/covary-go/covary/internal/zones"
)

// A Clock gives local time: solar time, or that of a Zone, or that of an Offset in seconds east of UTC.
type Clock struct {
	Solar  bool   `json:"solar,omitempty"`
	Zone   string `json:"zone,omitempty"`
	Offset int    `json:"offset,omitempty"`
}

const day, year = 86400, 365.2425 * 86400

// days is the local time since 1970.
func (c Clock) days(t, longitude float64) float64 {
	switch {
	case c.Solar:
		return t/day + math.Remainder(longitude, 360)/360
	case c.Zone != "":
		t += float64(zones.OffsetOf(time.Unix(int64(t), 0).In(zones.Named(c.Zone))))
	}
	return (t + float64(c.Offset)) / day
}

// ParseClock takes the name of a zone, or an offset such as +02:00. With neither, time is solar on the globe, and otherwise UTC.
func ParseClock(zone string, geographic bool) (Clock, error) {
	if zone == "" {
		return Clock{Solar: geographic}, nil
	}
	if t, err := time.Parse("-07:00", zone); err == nil {
		return Clock{Offset: zones.OffsetOf(t)}, nil
	}
	if zone == "Local" || zones.Named(zone) == nil { // a model must mean the same on every machine
		return Clock{}, fmt.Errorf("the time zone %q is unknown: give a name such as Europe/Lisbon, or an offset such as +02:00", zone)
	}
	return Clock{Zone: zone}, nil
}
