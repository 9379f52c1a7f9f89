package diffusivity

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/track"
)

// A NodeSum is what one track gives a node of a grid. Each step weighs by its duration times the
// node's bilinear basis function, and tensors are east and north at the node.
type NodeSum struct {
	Node             int
	lagged, variance LagSum
}

// NodeSums returns a track's sums for one lag, at each node that it comes near. A step is followed both
// forwards and backwards, as far as its run allows, so that the mean flow does not shift the map upstream.
// As in Sums, a very long track counts as several.
func (e *Estimator) NodeSums(t track.Track, g *grid.Grid, lag float64) (sums []NodeSum) {
	index, steps := map[int]int{}, 0
	for run := range e.runs(t) {
		for i := range run {
			r := &run[i]
			product, sides := twoSidedProduct(run, r, lag)
			if sides == 0 || !g.Contains(r.place) {
				continue
			}
			steps++
			if steps%longestStretch == 0 {
				clear(index)
			}
			product, variance := product.Turn(r.chart), r.velocity.Outer().Turn(r.chart).Scale(sides)
			cell, basis := g.Locate(r.place)
			for c, node := range g.Corners(cell) {
				weight := basis[c] * r.length
				if weight == 0 {
					continue
				}
				if _, known := index[node]; !known {
					index[node] = len(sums)
					sums = append(sums, NodeSum{Node: node})
				}
				sum := &sums[index[node]]
				sum.lagged.add(LagSum{1, weight * sides, product.Scale(weight)})
				sum.variance.add(LagSum{1, weight * sides, variance.Scale(weight)})
			}
		}
	}
	for i := range sums {
		// Only the variance's trace is used, which no turn changes.
		sums[i].lagged.product = sums[i].lagged.product.Turn(e.scales.Chart.Compass(g.Place(sums[i].Node)))
	}
	return sums
}

// twoSidedProduct adds up the products of a step's velocity with the displacements over the lag before
// and after its middle, and counts those of the two that lie within the run.
func twoSidedProduct(run []transported, r *transported, lag float64) (product plane.Sym, sides float64) {
	middle := r.start + r.length/2
	for _, direction := range [...]float64{-1, 1} {
		time := middle + direction*lag
		at, _ := slices.BinarySearchFunc(run, time, compareEnd)
		if time < 0 || at == len(run) {
			continue
		}
		moved := run[at].at(time).Sub(r.at(middle)).Scale(direction)
		product = product.Add(symmetricProduct(r.velocity, moved))
		sides++
	}
	return product, sides
}

func compareEnd(r transported, time float64) int {
	if r.start+r.length < time {
		return -1
	}
	return 1
}

// A NodeTotal is over the tracks that come near a node.
type NodeTotal struct {
	LagTotal
	variance LagSum
}

// Add takes a track's sum.
func (t *NodeTotal) Add(s NodeSum) {
	t.LagTotal.Add(s.lagged)
	t.variance.add(s.variance)
}

// Variance is that of the velocity, summed over both components.
func (t *NodeTotal) Variance() float64 { return t.variance.product.Trace() / t.variance.time }

// Tracks is their effective number (Kish's): (sum of weights)^2 / sum of squared weights.
func (t *NodeTotal) Tracks() float64 {
	if t.Steps == 0 {
		return 0
	}
	return t.time * t.time / t.timeSquare
}

// ModeratedErrors returns each node's LagTotal.Errors. A node has few tracks and their sums are skewed, so
// its own squared error s^2 is often far too small. As in a moderated t statistic, it is shrunk to
//
//	(d s^2 + d0 c V^2/n) / (d + d0)
//
// where n is the node's Tracks, d = n - 1, V is its Variance, and c is the mean of n s^2/V^2 over nodes, weighted by d.
func ModeratedErrors(totals []NodeTotal) [][4]float64 {
	const priorDegrees = 10
	errs := make([][4]float64, len(totals))
	var pooled [4]float64
	degrees := 0.0
	for node := range totals {
		t := &totals[node]
		n, variance := t.Tracks(), t.Variance()
		errs[node] = t.errors(n)
		if n < MinTracks || variance == 0 {
			continue
		}
		degrees += n - 1
		for i, s := range errs[node] {
			pooled[i] += (n - 1) * n * s * s / (variance * variance)
		}
	}
	for node := range totals {
		n, variance := totals[node].Tracks(), totals[node].Variance()
		for i, s := range errs[node] {
			prior := pooled[i] / max(degrees, 1) * variance * variance / n
			errs[node][i] = math.Sqrt(((n-1)*s*s + priorDegrees*prior) / (n - 1 + priorDegrees))
		}
	}
	return errs
}

// MinTracks is the fewest effective tracks that give a node an estimate.
const MinTracks = 3
