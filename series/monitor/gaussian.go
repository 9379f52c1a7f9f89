package monitor

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg"
)

// A gaussian is a normal distribution about zero, which is given rows with holes.
type gaussian struct {
	covariance, precision *linalg.Matrix
	logDet                float64

	// swept is the precision after a sweep at each missing index. Between the others it is their
	// marginal precision, and between the missing ones it is minus their conditional covariance.
	swept   *linalg.Matrix
	missing []int
	// completed is the last row, with conditional means in its holes.
	completed []float64

	holes   []int
	product []float64
}

// newGaussian returns nil unless the covariance is positive definite.
func newGaussian(covariance *linalg.Matrix) *gaussian {
	d := covariance.N
	g := &gaussian{covariance: covariance, precision: linalg.New(d), swept: linalg.New(d), completed: linalg.Vector(d), product: linalg.Vector(d)}
	factor := linalg.NewGeneral(d)
	if factor.SetCholesky(covariance) == 0 {
		return nil
	}
	for i := range d {
		g.logDet += 2 * math.Log(factor.At(i, i))
	}
	g.precision.SetFactoredInverse(factor, g.swept)
	copy(g.swept.Data, g.precision.Data)
	return g
}

// condition returns the squared Mahalanobis distance of the values in x. It sets adjusted to each
// one's distance from what the others imply, in standard deviations (Hawkins's regression adjustment).
func (g *gaussian) condition(x, adjusted []float64) (distance float64) {
	g.holes = g.holes[:0]
	for i, value := range x {
		g.completed[i] = value
		if math.IsNaN(value) {
			g.holes, g.completed[i] = append(g.holes, i), 0
		}
	}
	if !slices.Equal(g.holes, g.missing) {
		g.missing = append(g.missing[:0], g.holes...)
		copy(g.swept.Data, g.precision.Data)
		for _, i := range g.missing {
			g.swept.Sweep(i)
		}
	}
	g.swept.MulVec(g.product, g.completed)
	for i, value := range x {
		if math.IsNaN(value) {
			g.completed[i], adjusted[i] = -g.product[i], value
			continue
		}
		distance += value * g.product[i]
		adjusted[i] = g.product[i] / math.Sqrt(g.swept.At(i, i))
	}
	return distance
}

// addScatter adds to m a multiple of the expected outer product of the last row.
func (g *gaussian) addScatter(m *linalg.Matrix, weight float64) {
	m.RankOne(m, weight, g.completed)
	for _, i := range g.missing {
		row := m.Row(i)
		for _, j := range g.missing {
			row[j] -= weight * g.swept.At(i, j)
		}
	}
}
