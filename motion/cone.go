package motion

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/internal/plane"
	"github.com/covary-go/covary/internal/smc"
	"github.com/covary-go/covary/track"
)

// A cone turns the end of a track into predictions. Every track gets the same draws, which are
// spread evenly, so that few paths serve and a forecast depends on its own track alone.
type cone struct {
	*Model
	// parts bounds the steps of the model between two predictions.
	parts int
	// origins picks each path's first field, and draws has a row for each step of the model.
	origins []float64
	draws   [][]draw
}

// calmNoise scales the noise of the paths that the median comes from. It then follows the fields
// more closely, which lowers its error.
var calmNoise = em.Tune("calm", 0.5)
var defaultPaths = int(em.Tune("paths", 256))

// mostParts serves forecasts to the times of real points, which are seldom further apart.
const mostParts = 10

func (m *Model) newCone(steps, parts, paths int, seed uint64) *cone {
	// Paths come in pairs with opposite noise, and a covariance needs several.
	const fewestPairs = 4
	pairs, rng := max((paths+1)/2, fewestPairs), smc.NewStream(seed)
	paths = 2 * pairs
	strata := func(n int) []float64 {
		values := make([]float64, n)
		for i, stratum := range rng.Perm(n) {
			values[i] = (float64(stratum) + 0.5) / float64(n)
		}
		return values
	}
	c := &cone{Model: m, parts: parts, origins: strata(paths)}
	for range steps * parts {
		corners, fields, radii, turns := strata(paths), strata(paths), strata(pairs), strata(pairs)
		row, jitter := make([]draw, paths), (rng.Float64()-0.5)/float64(paths)
		for i := range row {
			row[i] = draw{corners[i], fields[i] + jitter, -math.Log(radii[i/2]), directionOf((turns[i/2] + float64(i%2)) / 2)}
		}
		c.draws = append(c.draws, row)
	}
	return c
}

// A cloud is the space that a cone works in.
type cloud struct {
	calm, free []path
	offsets    []plane.Vec
	distances  []float64
}

// predict appends the predictions from a state, for rising times, to dst.
func (c *cone) predict(dst []Prediction, from *em.State, times []float64, w *cloud) []Prediction {
	w.free = w.free[:0]
	for i, u := range c.origins {
		w.free = append(w.free, c.newPath(from, i/2%len(c.members), u))
	}
	w.calm = append(w.calm[:0], w.free...)
	chart, draws, last := c.scene.Chart, c.draws, from.LastTime()
	for _, goal := range times {
		for time := range c.scene.Ticks(last, goal, c.parts) {
			row := draws[0]
			draws = draws[1:]
			for i := range w.free {
				d := &row[i]
				c.extend(&w.free[i], time, d, 1)
				c.extend(&w.calm[i], time, d, calmNoise)
			}
		}
		centre := w.calm[0].History
		centre.Place, _ = chart.Move(from.Place, spatialMedian(w.offsetsOf(c.scene, w.calm, from.Place)))
		spread, r90 := w.spread(w.offsetsOf(c.scene, w.free, centre.Place), c.scene.Floor*c.scene.Unit*c.scene.Unit/100)
		if last = goal; c.file.Calibration != nil {
			factor := c.file.Calibration.Widening.at(restOf(from), (goal-from.LastTime())/c.scene.Interval)
			spread = spread.Scale(factor * factor)
		}
		dst = append(dst, Prediction{c.point(&centre), Covariance(spread.Turn(chart.Compass(centre.Place))), r90})
	}
	return dst
}

// distance is the Mahalanobis distance from a prediction to a point.
func (m *Model) distance(p *Prediction, outcome track.Point) float64 {
	return math.Sqrt(plane.Sym(p.Covariance).Inverse().Dot(m.offset(p.Point, outcome).Outer()))
}

// offsetsOf gives the vector from a place to each path. It lasts until the next call.
func (w *cloud) offsetsOf(scene *em.Scene, paths []path, from plane.Vec) []plane.Vec {
	w.offsets = w.offsets[:0]
	for i := range paths {
		offset, _ := scene.Chart.Displacement(from, paths[i].Place)
		w.offsets = append(w.offsets, offset)
	}
	return w.offsets
}

// spatialMedian is the place with the least mean distance to the points, by Weiszfeld's iteration.
func spatialMedian(points []plane.Vec) (median plane.Vec) {
	for _, p := range points {
		median = median.Add(p.Scale(1 / float64(len(points))))
	}
	const iterations = 6
	for range iterations {
		var sum plane.Vec
		total := 0.0
		for _, p := range points {
			weight := 1 / (p.Sub(median).Norm() + 1e-150)
			sum, total = sum.Add(p.Scale(weight)), total+weight
		}
		median = sum.Scale(1 / total)
	}
	return median
}

// spread is the mean square of the offsets, with eigenvalues of at least least, and the Mahalanobis
// radius that holds 90% of them.
func (w *cloud) spread(offsets []plane.Vec, least float64) (square plane.Sym, r90 float64) {
	for _, offset := range offsets {
		square = square.Add(offset.Outer())
	}
	square = square.Scale(1 / float64(len(offsets)))
	square = square.Clip(max(least, 1e-9*square.Trace()))
	precision := square.Inverse()
	w.distances = w.distances[:0]
	for _, offset := range offsets {
		w.distances = append(w.distances, precision.Dot(offset.Outer()))
	}
	slices.Sort(w.distances)
	return square, math.Sqrt(w.distances[len(offsets)*9/10])
}
