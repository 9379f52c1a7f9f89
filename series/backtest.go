package series

import (
	"cmp"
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
	// Horizon is the number of rows for which each portfolio is held, and that each value at risk
	// covers. Such periods do not overlap. Zero means 1. Densities are always of one row.
	Horizon int
	// Limits bound the weights of the minimum-variance portfolios.
	Limits Limits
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
	// At a horizon of 1, beyond 31 variables, it is rebalanced only every d/16 rows.
	MinimumVariance float64
	// Turnover is the mean, over its rebalancings, of the sum of the absolute changes in its weights.
	Turnover float64
	// VolatilityRatio is the root mean square of its returns, each over the volatility forecast for a row of its period.
	VolatilityRatio float64
	// Periods counts those with a value at risk, Exceedances those in which the loss passed it, and ExceedanceRate is their share.
	Periods, Exceedances int
	ExceedanceRate       float64
	// CoverageP is the p-value of Kupiec's test that this share is 1 - level, and IndependenceP
	// that of Christoffersen's test that exceedances do not follow one another.
	CoverageP, IndependenceP float64
	// ShortfallRatio is the mean, over the exceedances, of the loss over the expected shortfall, both
	// measured from the mean. ShortfallP is the p-value of a one-sided t test that it is no more than 1.
	ShortfallRatio, ShortfallP float64
	// Odd is the share of rows with a percentile over 99.
	Odd float64
}

type candidate struct {
	filter *Filter
	result Result

	rows, odd  int
	logDensity float64
	difference batchMeans

	investment investment
	losses     lossRecord
}

// NewBacktest returns a backtest of filters with these options. The first is the one that the
// others are compared with. All must have the same Input.
func NewBacktest(names []string, methods []Options, options BacktestOptions) (*Backtest, error) {
	if len(methods) == 0 {
		return nil, errors.New("there is no method to test")
	}
	options.Level, options.Horizon = cmp.Or(options.Level, 0.99), cmp.Or(options.Horizon, 1)
	if err := cmp.Or(checkLevel(options.Level), checkHorizon(options.Horizon)); err != nil {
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
		return b.candidates[k].update(at, row, judged, &b.options)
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

func (c *candidate) update(at time.Time, row []float64, judged bool, options *BacktestOptions) (err error) {
	f := c.filter
	if judged {
		if err := cmp.Or(c.investment.rebalance(f, options), c.losses.forecast(f, options)); err != nil {
			return err
		}
	}
	c.result, err = f.UpdateAt(at, row)
	if err != nil || !judged || math.IsNaN(c.result.LogDensity) {
		return err
	}
	c.rows++
	c.logDensity += c.result.LogDensity
	if c.result.Percentile > 99 {
		c.odd++
	}
	c.investment.add(f, options.Horizon)
	c.losses.add(f, options.Horizon)
	return nil
}

// Performances returns each method's record so far. What too few rows leave unknown is NaN.
func (b *Backtest) Performances() []Performance {
	all := make([]Performance, len(b.candidates))
	for k := range b.candidates {
		c := &b.candidates[k]
		rows := float64(c.rows)
		all[k] = Performance{
			Rows: c.rows, LogDensity: c.logDensity / rows,
			Difference: (c.logDensity - b.candidates[0].logDensity) / rows, StandardError: c.difference.standardError(c.rows),
			Odd: float64(c.odd) / rows,
		}
		c.investment.report(&all[k])
		c.losses.report(&all[k], b.options.Level)
	}
	return all
}

// batchLength is long enough for the means of batches to be nearly independent.
const batchLength = 20

// batchMeans estimates the standard error of the mean of a correlated sequence.
type batchMeans struct {
	count   int
	sum     float64 // of the batch in progress
	batches moments
}

func (r *batchMeans) add(x float64) {
	r.sum += x
	r.count++
	if r.count == batchLength {
		r.batches.add(r.sum / batchLength)
		r.sum, r.count = 0, 0
	}
}

func (r *batchMeans) standardError(n int) float64 {
	return math.Sqrt(r.batches.variance() * batchLength / float64(n))
}

// moments are the running mean and variance of a sequence, which are NaN until it is long enough.
type moments struct{ count, sum, deviations float64 }

func (m *moments) add(x float64) {
	if m.count > 0 {
		step := x - m.mean()
		m.deviations += step * step * m.count / (m.count + 1)
	}
	m.count++
	m.sum += x
}

func (m *moments) mean() float64 { return m.sum / m.count }

func (m *moments) variance() float64 { return m.deviations / max(0, m.count-1) }
