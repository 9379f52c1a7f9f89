// Package feed holds the states of the tracks in a live feed, in bounded memory.
package feed

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/covary-go/covary/internal/motion/arrival"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/track"
)

// Reasons why a point is refused.
var (
	ErrOutOfOrder = errors.New("the point is out of order")
	ErrBadPoint   = errors.New("the point is not a time and a place")
)

// Tracks are those that are being followed.
type Tracks struct {
	ByID map[string]*Track
	// Evicted counts the times that a track which had not ended was forgotten, for want of room.
	Evicted int
	// Sample has some recent points of a few tracks.
	Sample []track.Track

	scales *model.Scales
	limit  int
	// points counts those taken, and swept is that count at the last search for ended tracks.
	points, swept, nextSweep int
	// sampled has the index in Sample of each of its tracks, and sampleAge counts the points since it was begun.
	sampled   map[string]int
	sampleAge int
}

// A Track is one of them.
type Track struct {
	infer.State
	// Trip is nil unless arrivals are asked for.
	Trip *arrival.State
	// started and heard are the counts of points at its first and its latest, and wait is the most that
	// have come between two of its own.
	started, heard, wait int
	// stragglers counts the points in a row that came long before its last.
	stragglers int
}

// sweepPoints is the fewest points between two searches for ended tracks.
const sweepPoints = 4096

// New holds no tracks, and at most that many.
func New(scales *model.Scales, limit int) *Tracks {
	return &Tracks{ByID: map[string]*Track{}, scales: scales, limit: limit, nextSweep: sweepPoints}
}

// Admit finds or starts the track that a point may join.
func (f *Tracks) Admit(id string, p track.Point) (*Track, error) {
	// One wild time, or a clock that is reset, must not silence a track for ever.
	const maxStragglers = 2
	if !(math.Abs(p.T)+math.Abs(p.X)+math.Abs(p.Y) <= math.MaxFloat64) || f.scales.Frame.Geographic && math.Abs(p.Y) > 90 {
		return nil, ErrBadPoint
	}
	t := f.ByID[id]
	switch {
	case t == nil:
		t = new(Track)
		f.ByID[strings.Clone(id)] = t
	case p.T > t.LastTime():
		t.stragglers = 0
	case t.LastTime()-p.T <= f.scales.MaxGap:
		return nil, ErrOutOfOrder
	case t.stragglers < maxStragglers:
		t.stragglers++
		return nil, ErrOutOfOrder
	default:
		*t = Track{}
	}
	f.sample(id, p)
	return t, nil
}

// Heard follows Admit, once the track's state has taken the point. It may forget other tracks.
func (f *Tracks) Heard(t *Track) {
	f.points++
	if t.heard == 0 {
		t.started = f.points
	} else {
		t.wait = max(t.wait, f.points-t.heard)
	}
	t.heard = f.points
	crowded := len(f.ByID) > f.limit
	if crowded || f.points >= f.nextSweep {
		f.sweep()
	}
	if crowded {
		f.evict()
	}
}

// sweep forgets the tracks that have ended. Its cost is spread over as many points as there are tracks.
func (f *Tracks) sweep() {
	var times []float64
	for _, t := range f.ByID {
		if t.heard > f.swept {
			times = append(times, t.LastTime())
		}
	}
	// The time of the stream is that of its laggards, but for a few, whose clocks may be wrong.
	slices.Sort(times)
	ended := times[len(times)/20] - f.scales.MaxGap
	maps.DeleteFunc(f.ByID, func(_ string, t *Track) bool { return t.heard <= f.swept && t.LastTime() < ended })
	f.swept, f.nextSweep = f.points, f.points+max(sweepPoints, len(f.ByID))
}

// evict frees a share of the room, so that its cost is spread. Overdue tracks go first, and then the
// newest. Tracks report in turn, so dropping the least recently heard would drop each just before its
// next point, and none would ever have a step.
func (f *Tracks) evict() {
	const freedShare = 16
	excess := len(f.ByID) - (f.limit - f.limit/freedShare)
	if excess <= 0 {
		return
	}
	// No two tracks have the same priority, and the lowest go.
	priority := func(t *Track) int {
		switch silence := f.points - t.heard; {
		case silence == 0:
			return math.MaxInt
		case silence > 2*cmp.Or(t.wait, 4*f.limit):
			return -silence
		}
		return f.points - t.started
	}
	priorities := make([]int, 0, len(f.ByID))
	for _, t := range f.ByID {
		priorities = append(priorities, priority(t))
	}
	slices.Sort(priorities)
	maps.DeleteFunc(f.ByID, func(_ string, t *Track) bool { return priority(t) < priorities[excess] })
	f.Evicted += excess
}

// sample keeps the points of the first few tracks to report, and begins again once each of the held
// tracks has had time for many points.
func (f *Tracks) sample(id string, p track.Point) {
	const maxTracks, maxPoints, leastAge = 32, 32, 1 << 13
	if f.sampled == nil || f.sampleAge%leastAge == 0 && f.sampleAge >= maxPoints*len(f.ByID) {
		f.Sample, f.sampled = nil, map[string]int{}
		f.sampleAge = 0
	}
	f.sampleAge++
	if i, sampled := f.sampled[id]; sampled {
		if points := f.Sample[i].Points; len(points) < maxPoints && p.T > points[len(points)-1].T {
			f.Sample[i].Points = append(points, p)
		}
	} else if len(f.Sample) < maxTracks {
		f.sampled[strings.Clone(id)] = len(f.Sample)
		f.Sample = append(f.Sample, track.Track{Points: []track.Point{p}})
	}
}
