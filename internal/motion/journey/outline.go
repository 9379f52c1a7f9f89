package journey

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// OutlinePoints is how many points a trip is resampled to.
const OutlinePoints = 12

// An Outline is a trip's path, at points that are evenly spaced along it.
type Outline [OutlinePoints]Cell

// A Line is an outline in flat coordinates.
type Line [OutlinePoints]plane.Vec

func (t Thresholds) lineOf(o *Outline) (line Line) {
	for i, cell := range o {
		line[i] = t.centreOf(cell)
	}
	return line
}

// span is the longest distance between two of its points.
func (l *Line) span() float64 {
	most := 0.0
	for i, a := range l {
		for _, b := range l[:i] {
			most = max(most, squaredDistance(a, b))
		}
	}
	return math.Sqrt(most)
}

// squaredDistance is the sum over pairs of points. It may stop short once it is past the limit.
func (l *Line) squaredDistance(other *Line, limit float64) (sum float64) {
	for i := 0; i < len(l) && sum <= limit; i++ {
		sum += squaredDistance(l[i], other[i])
	}
	return sum
}

// offsetFrom leads to a position from the nearest point of a polyline, which it also gives as a fractional index.
func offsetFrom(line []plane.Vec, at plane.Vec) (offset plane.Vec, along float64) {
	least := math.Inf(1)
	for i, from := range line[:len(line)-1] {
		segment, own := line[i+1].Sub(from), at.Sub(from)
		share := 0.0
		if dot := own.Dot(segment); dot > 0 {
			share = min(dot/segment.Dot(segment), 1)
		}
		own = own.Sub(segment.Scale(share))
		if square := own.Dot(own); square < least {
			least = square
			offset, along = own, float64(i)+share
		}
	}
	return offset, along
}

// A TripSummary is all that an atlas keeps of a trip.
type TripSummary struct {
	Outline Outline
	// Radii and Dwells are its length and its duration, as multiples of those thresholds.
	Radii, Dwells float32
	// Partial is whether a dated track breaks off at either end of it, at no place. A day's file cuts whatever is
	// under way at midnight, and far more often than the month's that it is judged by.
	Partial bool
}

func (t TripSummary) key(salt uint64) uint64 {
	return t.Outline.key(stats.Hash(salt, uint64(math.Float32bits(t.Radii)), uint64(math.Float32bits(t.Dwells))))
}

func (o Outline) key(salt uint64) uint64 {
	for _, cell := range o {
		salt = stats.Hash(salt, cell.bits())
	}
	return salt
}

// Summarise resamples a trip of a track by arc length.
func (c *Cutter) Summarise(points []track.Point, trip Trip) TripSummary {
	return c.summaryOf(c.pathOf(points, trip), trip, points[trip.Last].T-points[trip.First].T)
}

func (c *Cutter) summaryOf(p path, trip Trip, duration float64) TripSummary {
	summary := TripSummary{Radii: inUnits(p.length(), c.Radius), Dwells: inUnits(duration, c.Dwell)}
	var line Line
	p.resample(line[:])
	for i, at := range line {
		summary.Outline[i] = c.cellOf(at)
	}
	breaksOff := trip.OpenStart && c.PlaceAt(line[0]) == None || trip.OpenEnd && c.PlaceAt(line[OutlinePoints-1]) == None
	summary.Partial = breaksOff && c.scales.Frame.Dated
	return summary
}

// A path is a polyline, with the distance along it to each point.
type path struct {
	points []plane.Vec
	along  []float64
}

// pathOf leaves out a trip's faults, and keeps its points some radii apart, so that jitter adds no length.
func (c *Cutter) pathOf(points []track.Point, trip Trip) path {
	const stride = 3 // radii
	var s State
	kept := points[trip.First]
	c.Advance(&s, kept)
	p := path{[]plane.Vec{s.Latest.At}, []float64{0}}
	for i := trip.First + 1; i <= trip.Last; i++ {
		isFault := c.Advance(&s, points[i]) == Fault
		isNear := s.Latest.At.Sub(p.points[len(p.points)-1]).Norm() < stride*c.Radius
		if isFault || isNear && i < trip.Last {
			continue
		}
		p.along = append(p.along, p.length()+c.scales.Offset(kept, points[i]).Norm())
		p.points = append(p.points, s.Latest.At)
		kept = points[i]
	}
	return p
}

// isStray reports whether a path goes far beyond the model's extent. One such would take a principal component for itself.
func (c *Cutter) isStray(p path) bool {
	reach := 2 * c.extent().Norm()
	return slices.ContainsFunc(p.points, func(at plane.Vec) bool { return !(at.Norm() <= reach) })
}

// pathThrough joins some flat positions.
func pathThrough(points []plane.Vec) path {
	p := path{points, []float64{0}}
	for i, at := range points[1:] {
		p.along = append(p.along, p.length()+at.Sub(points[i]).Norm())
	}
	return p
}

func (p path) length() float64 { return p.along[len(p.along)-1] }

// resample fills dst with evenly spaced positions, from end to end.
func (p path) resample(dst []plane.Vec) {
	next := 0
	for i := range dst {
		target := p.length() * float64(i) / float64(len(dst)-1)
		for next < len(p.points)-1 && p.along[next] < target {
			next++
		}
		dst[i] = p.points[next]
		if next > 0 && p.along[next] > target {
			dst[i] = dst[i].Toward(p.points[next-1], (p.along[next]-target)/(p.along[next]-p.along[next-1]))
		}
	}
}
