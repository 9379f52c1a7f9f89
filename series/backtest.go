package series

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/covary-go/covary/internal/parallel"
)

// BacktestOptions are the settings of a Backtest. The zero value is the default.
type BacktestOptions struct {
	// Weights are those of the portfolio whose value at risk is tested. Nil means equal ones.
	Weights []float64
	// Level is that of the value at risk. Zero means 0.99.
	Level float64
	// Skip is the number of scored rows that the methods learn from before they are judged.
	Skip int
	// Threads limits the threads in use; zero means every core. Results do not depend on it.
	Threads int
}

// A Backtest runs several filters over the same rows, and judges each by its forecasts.
type Backtest struct {
	options    BacktestOptions
	candidates []candidate
	scored     int
}

// A Performance is how one method has done over the rows judged.
type Performance struct {
	Rows int
	// LogDensity is the mean over rows. Difference is that less the first method's, and
	// StandardError is the difference's, from the means of batches of 20 rows.
	LogDensity, Difference, StandardError float64
	// MinimumVariance is the realised volatility, per row, of the minimum-variance portfolio.
	// Up to 31 variables it is rebalanced every row, and beyond that every d/16 rows.
	MinimumVariance float64
	// Exceedances counts the rows on which the loss passed the value at risk, and ExceedanceRate is their share.
	Exceedances    int
	ExceedanceRate float64
	// CoverageP is the p-value of Kupiec's test that this share is 1 - level, and IndependenceP
	// that of Christoffersen's test that exceedances do not follow one another.
	CoverageP, IndependenceP float64
	// Odd is the share of rows with a percentile over 99.
	Odd float64
}

type candidate struct {
	filter *Filter
	result Result

	rows, odd  int
	logDensity float64
	difference batchMeans

	minVariance                []float64
	returns, squares           float64
	invested                   int
	transitions                [2][2]float64 // from whether one row exceeded to whether the next did
	exceeded, sinceRebalancing int
}

// NewBacktest returns a backtest of filters with these options. The first is the one that the
// others are compared with. All must have the same Input.
func NewBacktest(names []string, methods []Options, options BacktestOptions) (*Backtest, error) {
	if len(methods) == 0 {
		return nil, errors.New("there is no method to test")
	}
	if options.Level == 0 {
		options.Level = 0.99
	}
	if err := checkLevel(options.Level); err != nil {
		return nil, err
	}
	if options.Weights == nil {
		options.Weights = slices.Repeat([]float64{1 / float64(len(names))}, len(names))
	}
	b := &Backtest{options: options}
	for _, method := range methods {
		if method.Input != methods[0].Input || method.skipsWarmUp() != methods[0].skipsWarmUp() {
			return nil, errors.New("methods that differ in their input or warm-up would not score the same cells")
		}
		f, err := NewFilter(names, method)
		if err != nil {
			return nil, err
		}
		if err := f.Hold(options.Weights); err != nil {
			return nil, err
		}
		b.candidates = append(b.candidates, candidate{filter: f})
	}
	return b, nil
}

// Filter returns the filter of method k, to be read and not updated.
func (b *Backtest) Filter(k int) *Filter { return b.candidates[k].filter }

// Break does as [Filter.Break] for every method.
func (b *Backtest) Break() {
	for k := range b.candidates {
		b.candidates[k].filter.Break()
	}
}

// Update gives every method the next row, and returns the first one's result.
func (b *Backtest) Update(row []float64) (Result, error) { return b.UpdateAt(time.Time{}, row) }

// UpdateAt is the same for a row whose time is known, as in [Filter.UpdateAt].
func (b *Backtest) UpdateAt(at time.Time, row []float64) (Result, error) {
	judged, threads := b.scored >= b.options.Skip, b.options.Threads
	if len(row) < 64 {
		threads = 1 // a row takes less time than waking a thread
	}
	err := parallel.For(context.Background(), threads, len(b.candidates), func(_, k int) error {
		return b.candidates[k].update(at, row, judged, b.options.Level)
	})
	first := b.candidates[0].result
	if err != nil || math.IsNaN(first.LogDensity) {
		return first, err
	}
	b.scored++
	if judged {
		for k := range b.candidates {
			b.candidates[k].difference.add(b.candidates[k].result.LogDensity - first.LogDensity)
		}
	}
	return first, nil
}

func (c *candidate) update(at time.Time, row []float64, judged bool, level float64) (err error) {
	f := c.filter
	if judged && (c.minVariance == nil || c.sinceRebalancing >= len(row)/16) {
		c.minVariance, err = f.MinimumVariance(1)
		if err != nil && !errors.Is(err, ErrNoForecast) {
			return err
		}
		c.sinceRebalancing = 0
	}
	valueAtRisk, _ := f.portfolio.tail(level)
	c.result, err = f.UpdateAt(at, row)
	if err != nil || !judged || math.IsNaN(c.result.LogDensity) {
		return err
	}
	c.rows++
	c.sinceRebalancing++
	c.logDensity += c.result.LogDensity
	if c.result.Percentile > 99 {
		c.odd++
	}
	if c.minVariance != nil {
		// A missing cell is a price that was not seen to move.
		earned := 0.0
		for i, x := range c.result.Values {
			if !math.IsNaN(x) {
				earned += c.minVariance[i] * x
			}
		}
		c.invested++
		c.returns += earned
		c.squares += earned * earned
	}
	if !math.IsNaN(f.lastReturn) {
		exceeded := 0
		if f.lastReturn < -valueAtRisk {
			exceeded = 1
		}
		c.transitions[c.exceeded][exceeded]++
		c.exceeded = exceeded
	}
	return nil
}

// Performances returns each method's record so far. What too few rows leave unknown is NaN.
func (b *Backtest) Performances() []Performance {
	all := make([]Performance, len(b.candidates))
	for k := range b.candidates {
		c := &b.candidates[k]
		rows, invested := float64(c.rows), float64(c.invested)
		afterMiss, afterHit := c.transitions[0], c.transitions[1]
		misses, hits := afterMiss[0]+afterHit[0], afterMiss[1]+afterHit[1]
		fitted := bernoulli(misses, hits, hits/(misses+hits))
		apart := bernoulli(afterMiss[0], afterMiss[1], afterMiss[1]/(afterMiss[0]+afterMiss[1])) + bernoulli(afterHit[0], afterHit[1], afterHit[1]/(afterHit[0]+afterHit[1]))
		all[k] = Performance{
			Rows: c.rows, LogDensity: c.logDensity / rows,
			Difference: (c.logDensity - b.candidates[0].logDensity) / rows, StandardError: c.difference.standardError(c.rows),
			MinimumVariance: math.Sqrt((c.squares - c.returns*c.returns/invested) / (invested - 1)),
			Exceedances:     int(hits), ExceedanceRate: hits / (misses + hits),
			CoverageP:     ratioTest(fitted - bernoulli(misses, hits, 1-b.options.Level)),
			IndependenceP: ratioTest(apart - fitted),
			Odd:           float64(c.odd) / rows,
		}
		if misses+hits == 0 {
			all[k].CoverageP, all[k].IndependenceP = math.NaN(), math.NaN()
		}
	}
	return all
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

// ratioTest is the p-value of a log likelihood ratio with one degree of freedom.
func ratioTest(logRatio float64) float64 { return math.Erfc(math.Sqrt(max(0, logRatio))) }

// batchLength is long enough for the means of batches to be nearly independent.
const batchLength = 20

// batchMeans estimates the standard error of the mean of a correlated sequence.
type batchMeans struct {
	count                     int
	sum                       float64 // of the batch in progress
	batches, mean, deviations float64
}

func (r *batchMeans) add(x float64) {
	r.sum += x
	r.count++
	if r.count == batchLength {
		x = r.sum / batchLength
		r.sum, r.count = 0, 0
		r.batches++
		step := x - r.mean
		r.mean += step / r.batches
		r.deviations += step * (x - r.mean)
	}
}

func (r *batchMeans) standardError(n int) float64 {
	if r.batches < 2 {
		return math.NaN()
	}
	return math.Sqrt(r.deviations / (r.batches - 1) * batchLength / float64(n))
}
