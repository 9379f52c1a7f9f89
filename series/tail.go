package series

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/covary-go/covary/internal/stats"
)

const (
	// Until a portfolio's returns are many, its tail comes from a Student-t with priorTail degrees of
	// freedom. That counts for as many returns as would put priorLosses beyond the quantile.
	priorTail   = 5
	priorLosses = 2.5
	// priorReturns is how many that is at a level of 0.99.
	priorReturns = 250
	// maxPathLevel is the highest level that the paths are enough for. Beyond it the tail grows as the prior's does.
	maxPathLevel = 0.999
)

// A tail is the standardised loss at some level, and the mean loss beyond it.
type tail struct{ quantile, shortfall float64 }

// studentTail is the prior's, whose variance is one.
func studentTail(level float64) tail {
	student := distuv.StudentsT{Sigma: 1, Nu: priorTail}
	t, scale := student.Quantile(level), math.Sqrt((priorTail-2.0)/priorTail)
	return tail{scale * t, scale * student.Prob(t) / (1 - level) * (priorTail + t*t) / (priorTail - 1)}
}

// empiricalTail is that of sorted returns, of which k lie beyond the level.
func empiricalTail(sorted []float64, level float64, k int) tail {
	return tail{-stats.Quantile(sorted, 1-level), -floats.Sum(sorted[:k]) / float64(k)}
}

// priorSample holds evenly spaced quantiles of the prior, with a variance of one.
var priorSample = sync.OnceValue(func() []float64 {
	sample := make([]float64, priorReturns)
	for n := range sample {
		sample[n] = studentTail((float64(n) + 0.5) / priorReturns).quantile
	}
	floats.Scale(math.Sqrt(priorReturns)/floats.Norm(sample, 2), sample)
	return sample
})

// tail returns that of the next row.
func (p *portfolio) tail(level float64) tail {
	if p.level != level {
		p.level, p.prior = level, studentTail(level)
	}
	// The k-th worst of n returns is exceeded by the next with probability k/(n+1).
	losses := (1 - level) * float64(len(p.sorted)+1)
	k := int(losses)
	if k < 1 || k >= len(p.sorted) {
		return p.prior
	}
	seen, weight := empiricalTail(p.sorted, level, k), losses/(losses+priorLosses)
	return tail{
		p.prior.quantile + weight*(seen.quantile-p.prior.quantile),
		p.prior.shortfall + weight*(seen.shortfall-p.prior.shortfall),
	}
}

// tail returns that of a portfolio's sum over the horizon.
func (p *Prediction) tail(weights []float64, level float64) tail {
	f := p.filter
	if p.horizon == 1 {
		return f.portfolio.tail(level)
	}
	process, free := p.process()
	if process == nil {
		return tail{} // nothing is uncertain
	}
	exposures := pick(f.exposures(make([]float64, len(weights)), weights), free)
	sums := process.Portfolio(exposures, f.portfolio.history, priorSample())
	reached := min(level, maxPathLevel)
	seen := empiricalTail(sums, reached, int((1-reached)*float64(len(sums)+1)))
	if level == reached {
		return seen
	}
	from, to := studentTail(reached), studentTail(level)
	return tail{seen.quantile * to.quantile / from.quantile, seen.shortfall * to.shortfall / from.shortfall}
}
