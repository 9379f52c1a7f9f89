package journey

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
)

// A Cell is a position that is rounded to half a radius, and counted in those.
type Cell struct{ X, Y float32 }

// MaxCell bounds a cell's coordinates, so that they are whole numbers in single precision.
const MaxCell = 1 << 23

func (t Thresholds) pitch() float64 { return t.Radius / 2 }

func (t Thresholds) cellOf(p plane.Vec) Cell {
	round := func(x float64) float32 { return float32(int(math.Round(min(max(x/t.pitch(), -MaxCell), MaxCell)))) }
	return Cell{round(p.X), round(p.Y)}
}

func (t Thresholds) centreOf(c Cell) plane.Vec {
	return plane.Vec{X: float64(c.X), Y: float64(c.Y)}.Scale(t.pitch())
}

func (c Cell) bits() uint64 { return uint64(math.Float32bits(c.X))<<32 | uint64(math.Float32bits(c.Y)) }

// An Event is a stop, or a point at which a moving track begins or ends.
type Event struct {
	Cell Cell
	Kind EventKind
	// Typical is whether many of the tracks that came there had an event there.
	Typical bool
	// Dwells is a stop's duration, as a multiple of the dwell.
	Dwells float32
}

// An EventKind says what happened at an event.
type EventKind uint8

// The kinds of event.
const (
	Start EventKind = iota
	End
	// Wait is a stop after which the track went on its way, and Turn one after which it went back.
	Wait
	Turn
	// Mooring is a stop that lasted for as long as its track was seen.
	Mooring
)

func (e Event) isStop() bool { return e.Kind >= Wait }

func stopsIn(events []Event) []Event {
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return !e.isStop() })
}

func (t Thresholds) isLong(e Event) bool { return float64(e.Dwells)*t.Dwell >= t.LongStop }

func (e Event) key(salt uint64) uint64 {
	return stats.Hash(salt, e.Cell.bits(), uint64(e.Kind), uint64(math.Float32bits(e.Dwells)))
}

// inUnits is an amount as a multiple of a unit, within the range of single precision.
func inUnits(amount, unit float64) float32 { return float32(min(amount/unit, 1e30)) }

func (t Thresholds) eventOf(s Stop) Event {
	return Event{Cell: t.cellOf(s.Centre), Kind: Wait, Dwells: inUnits(s.Duration, t.Dwell)}
}

func (c *Cutter) events(s Stretch) (events []Event) {
	stops, trips := c.Cut(s.Points)
	last := len(s.Points) - 1
	// A track that begins or ends in a stop has one event there, not two.
	inStop := make(map[int]bool, 2*len(stops))
	for i, stop := range stops {
		inStop[stop.First], inStop[stop.Last] = true, true
		before, after := 0, last
		if i > 0 {
			before = stops[i-1].Last
		}
		if i+1 < len(stops) {
			after = stops[i+1].First
		}
		from := c.bearing(s, stop.Centre, stop.First, before)
		to := c.bearing(s, stop.Centre, stop.Last, after)
		event := c.eventOf(stop)
		if stop.First == 0 && stop.Last == last {
			event.Kind = Mooring
		} else if from.Dot(to) > 0.3*from.Norm()*to.Norm() {
			event.Kind = Turn
		}
		events = append(events, event)
	}
	for _, t := range trips {
		if t.OpenStart && !inStop[t.First] && c.breaksOff(s, t.First-1) {
			events = append(events, Event{Cell: c.cellOf(c.Flat(s.Points[t.First])), Kind: Start})
		}
		if t.OpenEnd && !inStop[t.Last] && c.breaksOff(s, t.Last) {
			events = append(events, Event{Cell: c.cellOf(c.Flat(s.Points[t.Last])), Kind: End})
		}
	}
	return events
}

// breaksOff reports whether a track is really absent between an index and the next. It is not where the sample
// cut it, nor where it went on through a gap at a fair speed.
func (c *Cutter) breaksOff(s Stretch, i int) bool {
	switch {
	case i < 0:
		return !s.CutStart
	case i == len(s.Points)-1:
		return !s.CutEnd
	}
	from, to := s.Points[i], s.Points[i+1]
	return c.scales.Offset(from, to).Norm() < c.Speed/4*(to.T-from.T)
}

func (t Thresholds) positions(events []Event) []plane.Vec {
	positions := make([]plane.Vec, len(events))
	for i, e := range events {
		positions[i] = t.centreOf(e.Cell)
	}
	return positions
}

// bearing leads from a stop to the first point that is well clear of it, from one index as far as another.
// It is zero if the indices are the same.
func (c *Cutter) bearing(s Stretch, centre plane.Vec, from, to int) (offset plane.Vec) {
	step := 1
	if to < from {
		step = -1
	}
	for i := from; i != to && offset.Norm() < c.Size/10; i += step {
		offset = c.Flat(s.Points[i+step]).Sub(centre)
	}
	return offset
}
