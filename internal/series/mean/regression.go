package mean

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/record"
)

const (
	// regressionMemory is the most rows that a regression remembers.
	regressionMemory = 3000
	// A regression is refitted after an eighth as many rows as it has had, and at least every maxRefit.
	maxRefit = 64
	// The ridge, as a share of each sum of squares, is the least from minRidge that rounding allows. A filtered
	// signal has regressors that are collinear to a dozen digits, and needs them all.
	minRidge = 1e-14
	// A fitted value beyond maxFitted, which no row can reach, is taken as zero so that squares stay finite.
	maxFitted = 1e110
)

// A regression is discounted least squares for several responses on the same regressors, with blockwise
// James-Stein shrinkage: each block of regressors counts only as far as it adds more to those before it than
// noise would.
type regression struct {
	blocks                []int // their sizes
	regressors, responses int

	// row is the next row: its regressors, and then its responses.
	row []float64
	// products holds the weighted sums of row row', over a discounted count of rows.
	products      *linalg.Matrix
	count         float64
	rows, pending int       // in all, and since the last fit
	coefficients  []float64 // by response
	// precision is the inverse covariance of the residuals, in rows of weight 1. It is zero until the first fit.
	precision *linalg.Matrix

	// Scratch.
	scaled, factor, residual, whitening *linalg.Matrix
	scales, shrinkage, rhs              []float64
}

func newRegression(blocks []int, responses int) *regression {
	r := &regression{blocks: blocks, responses: responses, precision: linalg.New(responses)}
	for _, size := range blocks {
		r.regressors += size
	}
	n := r.regressors + responses
	r.products = linalg.New(n)
	r.scaled, r.factor = linalg.NewGeneral(n), linalg.NewGeneral(n)
	r.residual, r.whitening = linalg.NewGeneral(responses), linalg.NewGeneral(responses)
	r.row, r.rhs = linalg.Vector(n), linalg.Vector(n)
	r.scales, r.shrinkage = linalg.Vector(n), linalg.Vector(n)
	r.coefficients = make([]float64, responses*r.regressors)
	return r
}

// predict returns response i's fitted value, for regressors that x begins with.
func (r *regression) predict(i int, x []float64) float64 {
	if y := floats.Dot(r.coefficients[i*r.regressors:][:r.regressors], x[:r.regressors]); math.Abs(y) < maxFitted {
		return y
	}
	return 0
}

func (r *regression) fitted() bool { return r.precision.At(0, 0) > 0 }

// add learns from r.row.
func (r *regression) add(weight float64) {
	r.products.RankOne(r.products, weight, r.row)
	r.count++
	r.rows++
	r.pending++
	if r.pending < min(r.rows/8, maxRefit) || r.count < float64(r.products.N+10) {
		return
	}
	r.fit()
	// The first rows are forgotten sooner, since their regressors were still settling.
	keep := math.Exp(-float64(r.pending) * max(1.0/regressionMemory, 2/float64(r.rows+8*r.pending)))
	r.products.Blend(keep, 0, r.products)
	r.count *= keep
	r.pending = 0
}

// fit factors the products as R'R. Row k of R then holds, under the responses, their coefficients on regressor
// k once that is made orthogonal to those before it, and the last rows hold a factor of the residuals' products.
func (r *regression) fit() {
	if !r.factorize() {
		return
	}
	r.findPrecision()
	first := 0
	for _, size := range r.blocks {
		statistic, degrees := 0.0, 0
		for k := first; k < first+size; k++ {
			if r.products.At(k, k) > 0 {
				statistic += r.statistic(k)
				degrees += r.responses
			}
		}
		for k := first; k < first+size; k++ {
			r.shrinkage[k] = 0
			if statistic > float64(degrees) {
				r.shrinkage[k] = 1 - float64(degrees)/statistic
			}
		}
		first += size
	}
	for i := range r.responses {
		clear(r.rhs)
		for k := range r.regressors {
			r.rhs[k] = r.shrinkage[k] * r.factor.At(k, r.regressors+i)
		}
		r.factor.SolveUpper(r.rhs)
		for k := range r.regressors {
			r.coefficients[i*r.regressors+k] = r.rhs[k] * r.scales[k] / r.scales[r.regressors+i]
		}
	}
	for i := range r.responses {
		row := r.precision.Row(i)
		for j, scale := range r.scales[r.regressors:][:r.responses] {
			row[j] *= scale * r.scales[r.regressors+i]
		}
	}
}

// factorize sets r.factor for the products scaled to a unit diagonal, by r.scales.
func (r *regression) factorize() bool {
	n := r.products.N
	for k := range n {
		r.scales[k] = 1
		if squares := r.products.At(k, k); squares > 1e-280 {
			r.scales[k] = 1 / math.Sqrt(squares)
		}
	}
	for k := range n {
		row := floats.ScaleTo(r.scaled.Row(k), r.scales[k], r.products.Row(k))
		floats.Mul(row, r.scales)
	}
	for ridge := minRidge; ridge < 1e-7; ridge *= 100 {
		for k := range n {
			r.scaled.Row(k)[k] = 1 + ridge
		}
		if r.factor.SetCholesky(r.scaled) > ridge/2 {
			return true
		}
	}
	return false
}

// findPrecision sets r.precision for the scaled responses.
func (r *regression) findPrecision() {
	root := 1 / math.Sqrt(max(1, r.count-float64(r.regressors)))
	for i := range r.responses {
		floats.ScaleTo(r.residual.Row(i)[i:r.responses], root, r.factor.Row(r.regressors + i)[r.regressors+i:r.products.N])
	}
	r.precision.SetFactoredInverse(r.residual, r.whitening)
}

// statistic is Wald's for orthogonal regressor k: chi-squared, with a degree for each response, if it is of no use.
func (r *regression) statistic(k int) (sum float64) {
	b := r.factor.Row(k)[r.regressors:r.products.N]
	for i, value := range b {
		sum += value * floats.Dot(b, r.precision.Row(i)[:r.responses])
	}
	return sum
}

func (r *regression) state(c *record.Codec) {
	c.Symmetric("regression.products", r.products.Data, r.products.N, r.products.Stride)
	c.Float("regression.count", &r.count)
	c.Int("regression.rows", &r.rows)
	c.Int("regression.pending", &r.pending)
	c.Floats("regression.coefficients", r.coefficients)
	for i := range r.responses {
		c.Floats("regression.precision", r.precision.Row(i)[:r.responses])
	}
}
