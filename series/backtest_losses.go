package series

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// A lossRecord compares a portfolio's losses with the tails that were forecast for them, period by period.
type lossRecord struct {
	// The period in hand. Over one row, the filter itself standardises the return.
	tail             tail
	left             int
	exposures, means []float64 // by variable
	surprise         float64
	volatility       float64

	exceeded    int           // 1 if the last period did
	transitions [2][2]float64 // from whether one period exceeded to whether the next did
	shortfalls  moments       // of the exceedances, each over its expected shortfall
}

// forecast begins a period before a row, unless one is running. It leaves out variables with no forecast.
func (r *lossRecord) forecast(f *Filter, options *BacktestOptions) error {
	if r.left > 0 {
		return nil
	}
	r.left = options.Horizon
	if options.Horizon == 1 {
		r.tail = f.portfolio.tail(options.Level)
		return nil
	}
	prediction, err := f.Predict(options.Horizon)
	if err != nil {
		return err
	}
	r.exposures = f.exposures(make([]float64, len(f.names)), options.Weights)
	r.means = prediction.mean
	r.surprise = 0
	r.volatility = volatility(prediction.covariance.RawMatrix().Data, r.exposures)
	r.tail = prediction.tail(options.Weights, options.Level)
	if !(r.volatility > 0) {
		r.left = 0
	}
	return nil
}

// add takes the filter's last row.
func (r *lossRecord) add(f *Filter, horizon int) {
	if r.left == 0 {
		return
	}
	r.left--
	if horizon == 1 {
		r.judge(f.lastReturn)
		return
	}
	for i, exposure := range r.exposures {
		// A missing value is taken to be as expected. A missing price's move comes with the next one.
		if change := f.wholeChange(i); exposure != 0 && !math.IsNaN(change) {
			r.surprise += exposure * (change - r.means[i]/float64(horizon)*float64(f.variables[i].spanned+1))
		}
	}
	if r.left == 0 {
		r.judge(r.surprise / r.volatility)
	}
}

// judge takes a period's standardised return.
func (r *lossRecord) judge(standard float64) {
	if math.IsNaN(standard) {
		return
	}
	exceeded := 0
	if standard < -r.tail.quantile {
		exceeded = 1
		r.shortfalls.add(-standard / r.tail.shortfall)
	}
	r.transitions[r.exceeded][exceeded]++
	r.exceeded = exceeded
}

func (r *lossRecord) report(p *Performance, level float64) {
	afterMiss, afterHit := r.transitions[0], r.transitions[1]
	misses, hits := afterMiss[0]+afterHit[0], afterMiss[1]+afterHit[1]
	p.Periods, p.Exceedances = int(misses+hits), int(hits)
	p.ExceedanceRate = hits / (misses + hits)
	p.CoverageP, p.IndependenceP = math.NaN(), math.NaN()
	if p.Periods > 0 {
		fitted := bestBernoulli(misses, hits)
		p.CoverageP = ratioTest(fitted - bernoulli(misses, hits, 1-level))
		p.IndependenceP = ratioTest(bestBernoulli(afterMiss[0], afterMiss[1]) + bestBernoulli(afterHit[0], afterHit[1]) - fitted)
	}
	p.ShortfallRatio, p.ShortfallP = r.shortfalls.mean(), math.NaN()
	if t := (p.ShortfallRatio - 1) / math.Sqrt(r.shortfalls.variance()/hits); !math.IsNaN(t) {
		p.ShortfallP = distuv.StudentsT{Sigma: 1, Nu: hits - 1}.Survival(t)
	}
}

// bernoulli is the log likelihood of so many misses and hits, when a hit has probability p.
func bernoulli(misses, hits, p float64) (sum float64) {
	if misses > 0 {
		sum += misses * math.Log1p(-p)
	}
	if hits > 0 {
		sum += hits * math.Log(p)
	}
	return sum
}

// bestBernoulli is its maximum over p.
func bestBernoulli(misses, hits float64) float64 { return bernoulli(misses, hits, hits/(misses+hits)) }

// ratioTest is the p-value of a log likelihood ratio with one degree of freedom.
func ratioTest(logRatio float64) float64 { return math.Erfc(math.Sqrt(max(0, logRatio))) }
