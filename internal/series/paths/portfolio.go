package paths

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/covary-go/covary/internal/stats"
)

const (
	// PortfolioPaths leaves an error of about 1% in the quantile at 99%.
	PortfolioPaths = 30_000
	// poolSize is the least number of rows from which those paths draw theirs.
	poolSize = 4096
)

// Portfolio returns, in order, a portfolio's sum on each of PortfolioPaths paths, over the volatility forecast for
// it. This is filtered historical simulation: each row's standardised return is one of those given, less
// their mean, and moves the volatility of later rows as the law says.
func (p *Process) Portfolio(weights, returns []float64) []float64 {
	_, betas := market(p.covariance)
	variance := 0.0
	for i, weight := range weights {
		variance += weight * floats.Dot(weights, p.covariance.RawRowView(i))
	}
	correlation := 0.0
	if variance > 0 {
		correlation = clip(floats.Dot(weights, betas)/math.Sqrt(variance), 1)
	}

	random, mean := stats.NewStream(p.seed, forPool), stat.Mean(returns, nil)
	pool := make([]innovation, 0, poolSize+len(returns))
	for len(pool) < poolSize {
		for _, value := range returns {
			pool = append(pool, p.drawGiven(value-mean, correlation, random))
		}
	}

	random.Key(p.seed, forPaths)
	sums, total := make([]float64, PortfolioPaths), 0.0
	for n := range sums {
		var s state
		variance := 1.0
		for range p.rows {
			row := &pool[random.IntN(len(pool))]
			sums[n] += math.Sqrt(variance) * row.value
			total += variance
			shared, market := s.advance(&p.law, row)
			variance = shared + correlation*correlation*(market-shared)
		}
	}
	floats.Scale(math.Sqrt(PortfolioPaths/total), sums)
	slices.Sort(sums)
	return sums
}
