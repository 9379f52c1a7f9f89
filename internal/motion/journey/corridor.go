package journey

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
)

// CorridorPoints is how many points a route's centre line has.
const CorridorPoints = 48

// A Corridor is a route as it is drawn. An outline is too coarse for that: it cuts the bends of a canal.
type Corridor struct {
	Centre [CorridorPoints]plane.Vec
	// Deviations are the standard deviations of its trips across it, estimated robustly.
	Deviations [CorridorPoints]float64
}

// normal is the unit vector to the left of the centre line, or zero where that has no direction.
func (c *Corridor) normal(i int) plane.Vec {
	tangent := c.Centre[min(i+2, CorridorPoints-1)].Sub(c.Centre[max(i-2, 0)])
	if tangent.Norm() == 0 {
		return plane.Vec{}
	}
	return plane.Vec{X: -tangent.Y, Y: tangent.X}.Scale(1 / tangent.Norm())
}

// Ring is the closed outline at two standard deviations, anticlockwise.
func (c *Corridor) Ring() []plane.Vec {
	left := c.side(2)
	slices.Reverse(left)
	right := c.side(-2)
	return slices.Concat(right, left, right[:1])
}

// side is the line that many deviations to the left. Inside a sharp bend it would run backwards, and those points are left out.
func (c *Corridor) side(deviations float64) (line []plane.Vec) {
	for i, centre := range c.Centre {
		normal := c.normal(i)
		at, ahead := centre.Add(normal.Scale(deviations*c.Deviations[i])), plane.Vec{X: normal.Y, Y: -normal.X}
		for len(line) > 1 && at.Sub(line[len(line)-1]).Dot(ahead) <= 0 {
			line = line[:len(line)-1]
		}
		line = append(line, at)
	}
	return line
}

// newCorridor is a principal curve of some paths. It starts from their mean, which cuts corners where they are out
// of step, and then moves each point across to the median of the paths that pass it.
func newCorridor(paths []path, leastDeviation float64) (c Corridor) {
	const most, rounds, window = 100, 3, CorridorPoints / 6
	const withinOneDeviation = 0.683 // of a Gaussian
	resampled := make([][CorridorPoints]plane.Vec, min(len(paths), most))
	for p := range resampled {
		paths[p].resample(resampled[p][:])
		for i, at := range resampled[p] {
			c.Centre[i] = c.Centre[i].Add(at.Scale(1 / float64(len(resampled))))
		}
	}
	// A path that begins or ends far off would draw the mean's ends out of their places.
	const last = CorridorPoints - 1
	toStart, toEnd := medianAt(resampled, 0).Sub(c.Centre[0]), medianAt(resampled, last).Sub(c.Centre[last])
	for i := range c.Centre {
		c.Centre[i] = c.Centre[i].Add(toStart.Toward(toEnd, float64(i)/last))
	}
	across := make([]float64, len(resampled))
	for range rounds {
		var shifts [CorridorPoints]plane.Vec
		var deviations [CorridorPoints]float64
		for i, at := range c.Centre {
			normal := c.normal(i)
			for p := range resampled {
				offset, _ := offsetFrom(resampled[p][max(i-window, 0):min(i+window+1, CorridorPoints)], at)
				across[p] = -offset.Dot(normal)
			}
			slices.Sort(across)
			median := stats.Quantile(across, 0.5)
			shifts[i] = normal.Scale(median)
			for p, x := range across {
				across[p] = math.Abs(x - median)
			}
			deviations[i] = stats.LowerQuantile(across, withinOneDeviation)
		}
		// Medians waver from point to point, so the shifts are smoothed.
		for i := range c.Centre {
			before, after := max(i-1, 0), min(i+1, CorridorPoints-1)
			c.Centre[i] = c.Centre[i].Add(shifts[before].Toward(shifts[after], 0.5).Toward(shifts[i], 0.5))
			c.Deviations[i] = max((deviations[before]+deviations[i]+deviations[after])/3, leastDeviation)
		}
	}
	return c
}

func medianAt(paths [][CorridorPoints]plane.Vec, i int) plane.Vec {
	var xs, ys []float64
	for p := range paths {
		xs, ys = append(xs, paths[p][i].X), append(ys, paths[p][i].Y)
	}
	slices.Sort(xs)
	slices.Sort(ys)
	return plane.Vec{X: stats.Quantile(xs, 0.5), Y: stats.Quantile(ys, 0.5)}
}

// corridorOf draws a bundle from those of its trips whose paths are at hand. After an update they may be few. It is
// then the old atlas's, if that had the route, and otherwise drawn from the outlines.
func (a *Atlas) corridorOf(b *bundle, paths map[TripSummary]path, old []Route) Corridor {
	const enough = 10
	var known, outlines []path
	for _, trip := range b.trips {
		line := a.lineOf(&trip.Outline)
		outlines = append(outlines, pathThrough(line[:]))
		if p, ok := paths[trip]; ok {
			known = append(known, p)
		}
	}
	least := a.pitch() / 4
	if len(known) >= min(enough, (len(b.trips)+1)/2) {
		return newCorridor(known, least)
	}
	for _, r := range old {
		if separation(&r, &b.Route) < overlap {
			return r.Corridor
		}
	}
	return newCorridor(outlines, least)
}
