package walk

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	jumpDraws = 4
	// jumpShare is the share of steps that begin by trying to add or remove an edge.
	jumpShare = 0.1
	// additionShare is the share of additions taken. It sets how sparse the graphs are.
	additionShare = 0.2
)

var jumpBound = distuv.UnitNormal.Quantile(jumpShare)

// A jump is the part of an innovation that changes the graph. Its draws say whether to jump, at
// which pair, whether to take an addition, and with what value.
type jump [jumpDraws]float64

// pair returns the pair to try among d variables, if any.
func (g jump) pair(d int) (e entry, ok bool) {
	if g[0] >= jumpBound || d < 2 {
		return entry{}, false
	}
	pairs := d * (d - 1) / 2
	e = entry{1, min(int(distuv.UnitNormal.CDF(g[1])*float64(pairs)), pairs-1)}
	for e.j >= e.i {
		e = entry{e.i + 1, e.j - e.i}
	}
	return e, true
}

// apply returns the new value of the pair's entry k, given the pair's entries of C = K⁻¹. Adding
// v to the entry multiplies det K by (1 + v cij)² - v² cii cjj, so K stays positive definite
// between the roots of that.
func (g jump) apply(k, cii, cjj, cij float64) float64 {
	spread := math.Sqrt(cii * cjj)
	low, high := -1/(spread+cij), 1/(spread-cij)
	switch {
	case k == 0 && distuv.UnitNormal.CDF(g[2]) < additionShare:
		return low + (high-low)*distuv.UnitNormal.CDF(g[3])
	case low < -k && -k < high:
		return 0
	}
	return k
}

// jump changes the graphs of the worker's particles.
func (w *worker) jump() {
	w.run(w.programs.matrix[Covariance]())
	draws, k, c := w.at(w.jumpDraws), w.at(w.state), w.at(w.matrix)
	for p := range width {
		g := jump{draws[p], draws[width+p], draws[2*width+p], draws[3*width+p]}
		if e, ok := g.pair(w.Dim); ok && w.moving[e.i] && w.moving[e.j] {
			at := func(i, j int) int { return packed(i, j)*width + p }
			k[at(e.i, e.j)] = g.apply(k[at(e.i, e.j)], c[at(e.i, e.i)], c[at(e.j, e.j)], c[at(e.i, e.j)])
		}
	}
}
