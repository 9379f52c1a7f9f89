package series

import (
	"context"
	"errors"
	"math"
	"slices"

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
	options  BacktestOptions
	entrants []entrant
	scored   int
}

// A Performance is how one method has done over the rows judged.
type Performance struct {
	Rows int
	// LogDensity is the mean over rows. Difference is that less the first method's, and
	// StandardError is the difference's, from the means of runs of 20 rows.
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

type entrant struct {
	filter *Filter
	result Result

	rows, odd  int
	logDensity float64
	difference runMeans

	safest             []float64
	returns, squares   float64
	invested           int
	transitions        [2][2]float64 // from whether one row exceeded to whether the next did
	exceeded, standing int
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
		b.entrants = append(b.entrants, entrant{filter: f})
	}
	return b, nil
}

// Filter returns the filter of method k, to be read and not updated.
func (b *Backtest) Filter(k int) *Filter { return b.entrants[k].filter }

// Update gives every method the next row, and returns the first one's result.
func (b *Backtest) Update(row []float64) (Result, error) {
	judged, threads := b.scored >= b.options.Skip, b.options.Threads
	if len(row) < 64 {
		threads = 1 // a row takes less time than waking a thread
	}
	err := parallel.For(context.Background(), threads, len(b.entrants), func(_, k int) error {
		return b.entrants[k].update(row, judged, b.options.Level)
	})
	first := b.entrants[0].result
	if err != nil || math.IsNaN(first.LogDensity) {
		return first, err
	}
	if b.scored++; judged {
		for k := range b.entrants {
			b.entrants[k].difference.add(b.entrants[k].result.LogDensity - first.LogDensity)
		}
	}
	return first, nil
}

func (e *entrant) update(row []float64, judged bool, level float64) (err error) {
	f := e.filter
	if judged && (e.safest == nil || e.standing >= len(row)/16) {
		if e.safest, err = f.MinimumVariance(1); err != nil && !errors.Is(err, ErrNoForecast) {
			return err
		}
		e.standing = 0
	}
	valueAtRisk, _ := f.portfolio.tail(level)
	if e.result, err = f.Update(row); err != nil || !judged || math.IsNaN(e.result.LogDensity) {
		return err
	}
	e.rows, e.standing = e.rows+1, e.standing+1
	e.logDensity += e.result.LogDensity
	if e.result.Percentile > 99 {
		e.odd++
	}
	if e.safest != nil {
		// A missing cell is a price that was not seen to move.
		earned := 0.0
		for i, x := range e.result.Values {
			if !math.IsNaN(x) {
				earned += e.safest[i] * x
			}
		}
		e.invested, e.returns, e.squares = e.invested+1, e.returns+earned, e.squares+earned*earned
	}
	if !math.IsNaN(f.lastReturn) {
		exceeded := 0
		if f.lastReturn < -valueAtRisk {
			exceeded = 1
		}
		e.transitions[e.exceeded][exceeded]++
		e.exceeded = exceeded
	}
	return nil
}

// Performances returns each method's record so far. What too few rows leave unknown is NaN.
func (b *Backtest) Performances() []Performance {
	all := make([]Performance, len(b.entrants))
	for k := range b.entrants {
		e := &b.entrants[k]
		rows, invested := float64(e.rows), float64(e.invested)
		calm, hit := e.transitions[0], e.transitions[1]
		misses, hits := calm[0]+hit[0], calm[1]+hit[1]
		fitted := bernoulli(misses, hits, hits/(misses+hits))
		apart := bernoulli(calm[0], calm[1], calm[1]/(calm[0]+calm[1])) + bernoulli(hit[0], hit[1], hit[1]/(hit[0]+hit[1]))
		all[k] = Performance{
			Rows: e.rows, LogDensity: e.logDensity / rows,
			Difference: (e.logDensity - b.entrants[0].logDensity) / rows, StandardError: e.difference.standardError(e.rows),
			MinimumVariance: math.Sqrt((e.squares - e.returns*e.returns/invested) / (invested - 1)),
			Exceedances:     int(hits), ExceedanceRate: hits / (misses + hits),
			CoverageP:     ratioTest(fitted - bernoulli(misses, hits, 1-b.options.Level)),
			IndependenceP: ratioTest(apart - fitted),
			Odd:           float64(e.odd) / rows,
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

// runLength is long enough for the means of runs to be nearly independent.
const runLength = 20

// runMeans estimates the standard error of the mean of a correlated sequence.
type runMeans struct {
	count                  int
	sum                    float64 // of the run in progress
	runs, mean, deviations float64
}

func (r *runMeans) add(x float64) {
	r.sum += x
	if r.count++; r.count == runLength {
		x, r.sum, r.count = r.sum/runLength, 0, 0
		r.runs++
		step := x - r.mean
		r.mean += step / r.runs
		r.deviations += step * (x - r.mean)
	}
}

func (r *runMeans) standardError(n int) float64 {
	if r.runs < 2 {
		return math.NaN()
	}
	return math.Sqrt(r.deviations / (r.runs - 1) * runLength / float64(n))
}
