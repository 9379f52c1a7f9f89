package monitor

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/simd"
)

// A gaussian is a normal distribution about zero, which is given rows with holes. With P its
// precision, and M and O the missing and the observed indices, the holes have the conditional
// covariance A = inv(P_MM) and mean -A P_MO x_O. The rest have the precision P_OO - P_OM A P_MO.
type gaussian struct {
	covariance, precision *linalg.Matrix
	logDet                float64

	// These describe the last row. completed has conditional means in its holes.
	missing     []int
	conditional linalg.Matrix // A
	completed   []float64
	// marginal is the diagonal of the observed values' precision, unless it is stale.
	marginal []float64
	stale    bool

	holes               []int
	product, rows, gain []float64
	factor, scratch     linalg.Matrix
}

// newGaussian returns nil unless the covariance is positive definite.
func newGaussian(covariance *linalg.Matrix) *gaussian {
	d := covariance.N
	g := &gaussian{covariance: covariance, precision: linalg.New(d), completed: linalg.Vector(d), marginal: make([]float64, d), stale: true, product: linalg.Vector(d)}
	if !g.invert(g.precision, covariance) {
		return nil
	}
	for i := range d {
		g.logDet += 2 * math.Log(g.factor.At(i, i))
	}
	return g
}

// invert sets dst, which may be m, to the inverse of m, if that is positive definite.
func (g *gaussian) invert(dst, m *linalg.Matrix) bool {
	resize(&g.factor, m.N)
	resize(&g.scratch, m.N)
	if g.factor.SetCholesky(m) == 0 {
		return false
	}
	dst.SetFactoredInverse(&g.factor, &g.scratch)
	return true
}

// resize makes m an n by n matrix of zeros, in its own memory if that is enough.
func resize(m *linalg.Matrix, n int) {
	m.N, m.Stride = n, linalg.Stride(n)
	m.Data = zeros(m.Data, n*m.Stride)
}

func zeros(buffer []float64, n int) []float64 {
	buffer = slices.Grow(buffer[:0], n)[:n]
	clear(buffer)
	return buffer
}

// complete takes a row, and fills its holes.
func (g *gaussian) complete(x []float64) {
	g.holes = g.holes[:0]
	for i, value := range x {
		g.completed[i] = value
		if math.IsNaN(value) {
			g.holes, g.completed[i] = append(g.holes, i), 0
		}
	}
	if !slices.Equal(g.holes, g.missing) {
		g.setMissing(g.holes)
	}
	if len(g.missing) == 0 {
		return
	}
	g.precision.MulVec(g.product, g.completed)
	for k, i := range g.missing {
		row := g.conditional.Row(k)
		for l, j := range g.missing {
			g.completed[i] -= row[l] * g.product[j]
		}
	}
}

func (g *gaussian) setMissing(holes []int) {
	g.missing, g.stale = append(g.missing[:0], holes...), true
	resize(&g.conditional, len(holes))
	for k, i := range holes {
		row, source := g.conditional.Row(k), g.precision.Row(i)
		for l, j := range holes {
			row[l] = source[j]
		}
	}
	if len(holes) > 0 && !g.invert(&g.conditional, &g.conditional) {
		clear(g.conditional.Data) // only rounding can do this, and then holes are filled with zeros
	}
}

func (g *gaussian) setMarginal() {
	m, stride := len(g.missing), g.precision.Stride
	g.stale = false
	g.rows, g.gain = g.rows[:0], zeros(g.gain, m*stride)
	for _, i := range g.missing {
		g.rows = append(g.rows, g.precision.Row(i)...)
	}
	if m > 0 {
		simd.DenseProduct(simd.Best, g.gain, stride, g.conditional.Data, g.conditional.Stride, 1, g.rows, stride, m, m, stride, false)
	}
	for i := range g.marginal {
		g.marginal[i] = g.precision.At(i, i)
	}
	for k := range m {
		row, gain := g.rows[k*stride:][:len(g.marginal)], g.gain[k*stride:][:len(g.marginal)]
		for i := range g.marginal {
			g.marginal[i] -= row[i] * gain[i]
		}
	}
}

// condition completes a row, and returns the squared Mahalanobis distance of its values. It sets adjusted to
// each one's distance from what the others imply, in standard deviations (Hawkins's regression adjustment).
func (g *gaussian) condition(x, adjusted []float64) (distance float64) {
	g.complete(x)
	if g.stale {
		g.setMarginal()
	}
	g.precision.MulVec(g.product, g.completed)
	for i, value := range x {
		adjusted[i] = value
		if !math.IsNaN(value) {
			distance += value * g.product[i]
			adjusted[i] = g.product[i] / math.Sqrt(g.marginal[i])
		}
	}
	return distance
}

// addScatter adds to m a multiple of the expected outer product of the last row.
func (g *gaussian) addScatter(m *linalg.Matrix, weight float64) {
	m.RankOne(m, weight, g.completed)
	for k, i := range g.missing {
		row, source := m.Row(i), g.conditional.Row(k)
		for l, j := range g.missing {
			row[j] += weight * source[l]
		}
	}
}
