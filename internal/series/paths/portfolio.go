package paths

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/covary-go/covary/internal/simd"
	"github.com/covary-go/covary/internal/stats"
)

const (
	// portfolioPaths leaves an error of 1% to 2% in the quantile at 99%.
	portfolioPaths = 80 * blockPaths
	blockPaths     = 256
	// poolSize is the least number of rows from which those paths draw theirs.
	poolSize = 4096
)

// Portfolio returns, in order, a portfolio's sum on each of many paths, over the volatility forecast for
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
	sums, total := make([]float64, portfolioPaths), 0.0
	for block := range slices.Chunk(sums, blockPaths) {
		total += p.resample(block, pool, correlation*correlation, random)
	}
	floats.Scale(math.Sqrt(portfolioPaths/total), sums)
	slices.Sort(sums)
	return sums
}

// resample fills sums with those of a block of paths whose rows come from the pool, for a portfolio
// with that share of its variance in the market. It returns the total of their variances.
func (p *Process) resample(sums []float64, pool []innovation, share float64, random *stats.Stream) (total float64) {
	var states [blockPaths]state
	variances := slices.Repeat([]float64{1}, 2*blockPaths)
	shared, market := variances[:blockPaths], variances[blockPaths:]
	for range p.rows {
		for n := range states {
			row, variance := &pool[random.IntN(len(pool))], shared[n]+share*(market[n]-shared[n])
			sums[n] += math.Sqrt(variance) * row.value
			total += variance
			shared[n], market[n] = states[n].advance(&p.law, row)
		}
		simd.Exp(simd.Best, variances, variances)
	}
	return total
}
