package monitor

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg"
)

// shrinkages are the weights of the identity that are tried. The least keeps collinear sensors from a singular matrix.
var shrinkages = []float64{0.7, 0.4, 0.2, 0.1, 0.03, 0.01, 1e-3, 1e-4}

var errOverflow = errors.New("the baseline's numbers are too large to be summed")

// A covarianceFit holds each fold's sum of outer products of standardised rows.
type covarianceFit struct {
	sample    *sample
	columns   [][]float64
	scatters  [folds]*linalg.Matrix
	counts    [folds]float64
	holes     int // cells
	shrinkage float64
}

// fitCovariance fills holes by expectation-maximisation, and shrinks towards the identity by as much
// as gives held-out rows the highest likelihood. So there may be more sensors than rows.
func fitCovariance(ctx context.Context, s *sample, columns [][]float64) (*covarianceFit, *gaussian, error) {
	identity := linalg.New(len(columns))
	identity.SetIdentity()
	c, g := &covarianceFit{sample: s, columns: columns}, newGaussian(identity)
	for iteration := 1; ; iteration++ {
		c.expect(ctx, g, noFold)
		last := iteration >= c.iterations()
		if last || iteration%4 == 1 {
			c.chooseShrinkage(ctx)
		}
		g = c.maximise(noFold)
		if err := failure(ctx, g); err != nil || last {
			return c, g, err
		}
	}
}

// iterations is enough for expectation-maximisation, whose error falls at each by about the share of the
// information that is missing. That may all be one sensor's, so the share of cells is taken to a root.
func (c *covarianceFit) iterations() int {
	const tolerance, most = 1e-4, 12
	share := float64(c.holes) / float64(len(c.columns)*len(c.sample.rows))
	return int(min(most, 1+math.Ceil(math.Log(tolerance)/math.Log(math.Sqrt(share)))))
}

func failure(ctx context.Context, g *gaussian) error {
	if g == nil && ctx.Err() == nil {
		return errOverflow
	}
	return ctx.Err()
}

// without returns the distribution of the rows outside a fold. Their holes were filled with its help,
// which flatters it unless the rows are very many, so they are filled again.
func (c *covarianceFit) without(ctx context.Context, fold int) (*gaussian, error) {
	const manyRowsASensor = 50
	g := c.maximise(fold)
	if c.holes > 0 && len(c.sample.rows) < manyRowsASensor*len(c.columns) {
		again := *c
		for n := 0; n < c.iterations() && failure(ctx, g) == nil; n++ {
			again.expect(ctx, g, fold)
			g = again.maximise(fold)
		}
	}
	return g, failure(ctx, g)
}

// expect is the E step, for every fold but one.
func (c *covarianceFit) expect(ctx context.Context, g *gaussian, heldOut int) {
	x := make([]float64, len(c.columns))
	c.holes = 0
	for fold := range folds {
		c.scatters[fold], c.counts[fold] = linalg.New(len(x)), 0
		first, end := c.sample.bounds(fold)
		for n := first; n < end && fold != heldOut && ctx.Err() == nil; n++ {
			for i, column := range c.columns {
				x[i] = column[n]
			}
			if slices.ContainsFunc(x, isFinite) {
				g.complete(x)
				g.addScatter(c.scatters[fold], 1)
				c.counts[fold]++
				c.holes += len(g.missing)
			}
		}
	}
}

// chooseShrinkage takes no more than sensors / (sensors + rows). Where most sensors are independent the
// likelihood would take more, and wipe out the few correlations that are there to be watched.
func (c *covarianceFit) chooseShrinkage(ctx context.Context) {
	d := float64(c.scatters[0].N)
	most := max(d/(d+floats.Sum(c.counts[:])), slices.Min(shrinkages))
	least, best := math.Inf(1), most
	for _, shrinkage := range shrinkages {
		if shrinkage > most {
			continue
		}
		c.shrinkage = shrinkage
		loss := 0.0
		for fold := 0; fold < folds && ctx.Err() == nil; fold++ {
			g := c.maximise(fold)
			if g == nil {
				loss = math.Inf(1)
				break
			}
			loss += c.counts[fold]*g.logDet + floats.Dot(g.precision.Data, c.scatters[fold].Data)
		}
		if !(loss < least) {
			break
		}
		least, best = loss, shrinkage
	}
	c.shrinkage = best
}

// maximise is the M step, without a fold. It returns nil if the sums have overflowed.
func (c *covarianceFit) maximise(fold int) *gaussian {
	m, count := linalg.New(c.scatters[0].N), 0.0
	for k, scatter := range c.scatters {
		if k != fold {
			m.Blend(1, 1, scatter)
			count += c.counts[k]
		}
	}
	m.Blend((1-c.shrinkage)/max(count, 1), 0, m)
	for i := range m.N {
		m.Set(i, i, m.At(i, i)+c.shrinkage)
	}
	return newGaussian(m)
}
