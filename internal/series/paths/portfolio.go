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
	// ratioVariance is the prior variance of the logarithm of a variance ratio.
	ratioVariance = 0.2 * 0.2
)

// Portfolio returns, in order, a portfolio's sum on each of many paths, over the volatility forecast for
// it. This is filtered historical simulation: each row's standardised return is drawn from the
// history, oldest first, and the prior, less their mean, and moves the volatility of later rows as the law says.
func (p *Process) Portfolio(weights, history, prior []float64) []float64 {
	returns := append(winsorized(history), prior...)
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
	floats.Scale(math.Sqrt(varianceRatio(history, p.rows)*portfolioPaths/total), sums)
	slices.Sort(sums)
	return sums
}

// winsorized sorts a copy of the returns, and pulls the two extremes in to their neighbours. Otherwise one
// crash in a record of n rows would be in a share horizon/n of the paths, and set their tail alone.
func winsorized(returns []float64) []float64 {
	sorted := slices.Sorted(slices.Values(returns))
	if n := len(sorted); n > 3 {
		sorted[0], sorted[n-1] = sorted[1], sorted[n-2]
	}
	return sorted
}

// varianceRatio is the variance of a sum of so many consecutive returns, over what it would be if they were
// independent. It holds the serial correlation that the mean has missed. The estimate's logarithm has a variance
// of about 4 rows / 3n (Lo and MacKinlay), by which it is shrunk towards zero.
func varianceRatio(returns []float64, rows int) float64 {
	if len(returns) < 4*rows {
		return 1
	}
	mean, variance := stat.PopMeanVariance(returns, nil)
	n, h := float64(len(returns)), float64(rows)
	squares := 0.0
	for end := rows; end <= len(returns); end++ {
		sum := floats.Sum(returns[end-rows:end]) - h*mean
		squares += sum * sum
	}
	ratio := squares / (n - h + 1) / (1 - h/n) / (h * variance)
	if !(ratio > 0) || math.IsInf(ratio, 1) {
		return 1
	}
	return math.Pow(ratio, ratioVariance/(ratioVariance+4*h/(3*n)))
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
