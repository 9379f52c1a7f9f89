package forecast

import (
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// AlternativePaths is how many paths alternatives come from by default, and MaxAlternatives the most to ask for.
const AlternativePaths, MaxAlternatives = 256, 64

// An Alternative is the median of a cluster of paths, and the cluster's share of their weight.
type Alternative struct {
	Probability float64
	Points      []track.Point
}

// A Clusterer summarises the paths from a track's end as a few alternatives. It is safe to share.
type Clusterer struct {
	*Forecaster
	count int
	draws stratified
}

// NewClusterer gives at most count alternatives, from that many paths.
func NewClusterer(f *Forecaster, count, paths int, seed uint64) *Clusterer {
	return &Clusterer{f, count, newStratified(len(f.median.draws), paths, stats.NewStream(seed, 1))}
}

// Alternatives follows Predict, with the same arguments. The paths are weighted by their survival to the
// last time, and pooled and scaled about the median as the ellipses are. The most probable comes first.
func (c *Clusterer) Alternatives(w *Workspace, from *infer.State, times []float64) []Alternative {
	paths, clusters := &w.spread, &w.clusters
	paths.start(c.Forecaster, from, &c.draws, 1)
	clusters.reset(len(times), len(paths.weights))
	w.origins = w.origins[:0]
	for step, goal := range times {
		paths.advance(goal)
		centre := &w.centres[step]
		xs, ys := clusters.places(step)
		w.origins = append(w.origins, paths.Offsets(xs, ys, centre.reference))
		for i := range xs {
			scaled := centre.offset.Toward(plane.Vec{X: float64(xs[i]), Y: float64(ys[i])}, centre.factor)
			xs[i], ys[i] = float32(scaled.X), float32(scaled.Y)
		}
	}
	if len(w.pooling.steps) > 0 {
		w.poolClustered(c.Scales.Unit)
	}
	shares := clusters.fit(paths.weights, c.count)
	alternatives := make([]Alternative, 0, len(shares))
	points := make([]track.Point, 0, len(shares)*len(times))
	for _, cluster := range stats.Argsort(len(shares), func(i int) float64 { return -shares[i] }) {
		if shares[cluster] == 0 {
			break
		}
		for step, offset := range clusters.centre(cluster) {
			place, _ := c.Scales.Chart.Move(w.origins[step], offset.Scale(c.Scales.Unit))
			points = append(points, c.Scales.Point(w.pooling.inLane(step, place), times[step]))
		}
		alternatives = append(alternatives, Alternative{shares[cluster], slices.Clip(points[len(points)-len(times):])})
	}
	return alternatives
}
