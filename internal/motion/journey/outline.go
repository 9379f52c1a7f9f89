package journey

import (
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// OutlinePoints is how many points a trip is resampled to.
const OutlinePoints = 12

// An Outline is a trip's path, at points that are evenly spaced along it.
type Outline [OutlinePoints]Cell

// A TripSummary is all that an atlas keeps of a trip.
type TripSummary struct {
	Outline Outline
	// Radii and Dwells are its length and its duration, as multiples of those thresholds.
	Radii, Dwells float32
}

func (t TripSummary) key(salt uint64) uint64 {
	hash := stats.Hash(salt, uint64(math.Float32bits(t.Radii)), uint64(math.Float32bits(t.Dwells)))
	for _, cell := range t.Outline {
		hash = stats.Hash(hash, cell.bits())
	}
	return hash
}

// Summarise resamples a trip by arc length. Each stay counts as one point, so that jitter adds no length.
func (c *Cutter) Summarise(points []track.Point, trip Trip) TripSummary {
	points = points[trip.First : trip.Last+1]
	path, along := make([]plane.Vec, 0, len(points)), make([]float64, 0, len(points))
	var s State
	var kept track.Point
	length := 0.0
	for i, p := range points {
		move := c.Advance(&s, p)
		if move == Fault || move == Stayed && i < len(points)-1 {
			continue
		}
		if i > 0 {
			length += c.scales.Offset(kept, p).Norm()
		}
		kept = p
		path, along = append(path, s.Latest.At), append(along, length)
	}
	summary := TripSummary{Radii: inUnits(length, c.Radius), Dwells: inUnits(points[len(points)-1].T-points[0].T, c.Dwell)}
	next := 0
	for i := range summary.Outline {
		target := length * float64(i) / (OutlinePoints - 1)
		for next < len(path)-1 && along[next] < target {
			next++
		}
		at := path[next]
		if next > 0 && along[next] > target {
			at = at.Toward(path[next-1], (along[next]-target)/(along[next]-along[next-1]))
		}
		summary.Outline[i] = c.cellOf(at)
	}
	return summary
}
