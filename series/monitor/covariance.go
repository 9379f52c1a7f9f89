package monitor

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg"
)

// emIterations is how many steps of expectation-maximisation rows with holes get.
const emIterations = 12

// shrinkages are the weights of the identity that are tried. The least keeps collinear sensors from a singular matrix.
var shrinkages = []float64{0.7, 0.4, 0.2, 0.1, 0.03, 0.01, 1e-3, 1e-4}

var errOverflow = errors.New("the baseline's numbers are too large to be summed")

// A covarianceFit holds each fold's sum of outer products of standardised rows.
type covarianceFit struct {
	scatters  [folds]*linalg.Matrix
	counts    [folds]float64
	shrinkage float64
}

// fitCovariance fills holes by expectation-maximisation, and shrinks towards the identity by as much
// as gives held-out rows the highest likelihood. So there may be more sensors than rows.
func fitCovariance(ctx context.Context, s *sample, columns [][]float64) (*covarianceFit, error) {
	d := len(columns)
	x, adjusted := make([]float64, d), make([]float64, d)
	identity := linalg.New(d)
	identity.SetIdentity()
	c, g := &covarianceFit{}, newGaussian(identity)
	for iteration := 1; ; iteration++ {
		holes := false
		for fold := range folds {
			c.scatters[fold], c.counts[fold] = linalg.New(d), 0
			first, end := s.bounds(fold)
			for n := first; n < end && ctx.Err() == nil; n++ {
				for i, column := range columns {
					x[i] = column[n]
				}
				if slices.ContainsFunc(x, isFinite) {
					g.condition(x, adjusted)
					g.addScatter(c.scatters[fold], 1)
					c.counts[fold]++
					holes = holes || len(g.missing) > 0
				}
			}
		}
		last := !holes || iteration == emIterations
		if last || iteration%4 == 1 {
			c.chooseShrinkage(ctx)
		}
		g = c.without(noFold)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case g == nil:
			return nil, errOverflow
		case last:
			return c, nil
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
			g := c.without(fold)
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

// without returns the distribution of the rows outside a fold, or nil if they have overflowed.
func (c *covarianceFit) without(fold int) *gaussian {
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
