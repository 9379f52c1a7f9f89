package series

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/engine"
	"github.com/covary-go/covary/internal/series/paths"
)

// A Given supposes that a variable's modelled values sum to Value over the horizon. For Prices, that is a log return.
type Given struct {
	Variable int
	Value    float64
}

// A Prediction is the distribution of the sum of a filter's next rows. It is valid until the filter's next Update.
type Prediction struct {
	filter  *Filter
	horizon int
	// mean is NaN for a variable with no forecast. In covariance, those and the constants have zeros.
	mean       []float64
	covariance *mat.Dense
	// degrees is zero unless something is given, and then those of the Student-t that is left.
	degrees float64
}

// Rows returns the number of rows that the filter has learned from, over all its runs. Blank rows
// and holidays, on which nothing moved, do not count.
func (f *Filter) Rows() int { return f.rows }

// Predict returns the distribution of the sum of the next horizon rows. With nothing given, its
// moments are those of [Filter.Mean] and [Filter.Covariance].
//
// Given values move the other means by their regression, so they are taken for moves that the others
// share, and never for one variable's own jump. Large ones also raise the variances, as for a Student-t.
func (f *Filter) Predict(horizon int, given ...Given) (*Prediction, error) {
	if err := checkHorizon(horizon); err != nil {
		return nil, err
	}
	d := len(f.names)
	p := &Prediction{filter: f, horizon: horizon, mean: f.Mean(nil, horizon), covariance: mat.NewDense(d, d, nil)}
	var covariance mat.SymDense
	f.Covariance(&covariance, horizon)
	p.covariance.Copy(&covariance)
	for i := range f.variables {
		if p.hasForecast(i) {
			continue
		}
		p.clear(i)
		if v := &f.variables[i]; v.status == Constant {
			p.mean[i] = float64(horizon) * v.warm[0]
		}
	}
	if len(given) == 0 {
		return p, nil
	}
	if err := p.condition(given); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Prediction) hasForecast(i int) bool {
	_, slope := p.filter.basis(i)
	return !math.IsNaN(slope)
}

// clear zeroes variable i's covariances.
func (p *Prediction) clear(i int) {
	for j := range p.mean {
		p.covariance.Set(i, j, 0)
		p.covariance.Set(j, i, 0)
	}
}

// determined is the share of its variance under which a variable is fixed by those given.
const determined = 1e-12

// condition regresses on each given value in turn. For k of them at a squared distance q, a Student-t's
// covariance is then multiplied by (ν - 2 + q)/(ν - 2 + k), and it has ν + k degrees of freedom.
func (p *Prediction) condition(given []Given) error {
	f := p.filter
	for _, g := range given {
		switch {
		case g.Variable < 0 || g.Variable >= len(f.names):
			return fmt.Errorf("variable %d is given, and there are %d", g.Variable, len(f.names))
		case !(math.Abs(g.Value) <= maxValue):
			return &CellError{f.names[g.Variable], g.Value}
		case !p.hasForecast(g.Variable):
			return fmt.Errorf("%s is given but has no forecast (its status is %q)", f.names[g.Variable], f.variables[g.Variable].status)
		}
	}
	process, _ := p.process()
	if process == nil {
		return errSingular
	}
	nu, before := process.Degrees(), p.Volatilities()
	distance := 0.0
	for _, g := range given {
		column := slices.Clone(p.covariance.RawRowView(g.Variable))
		deviation := math.Sqrt(column[g.Variable])
		if !(deviation > 0) {
			return fmt.Errorf("%s is given twice, or is fixed by what else is given", f.names[g.Variable])
		}
		sigmas := (g.Value - p.mean[g.Variable]) / deviation
		distance += sigmas * sigmas
		floats.Scale(1/deviation, column)
		floats.AddScaled(p.mean, sigmas, column)
		p.mean[g.Variable] = g.Value
		for i, slope := range column {
			floats.AddScaled(p.covariance.RawRowView(i), -slope, column)
		}
		for i, volatility := range before {
			if p.covariance.At(i, i) <= determined*volatility*volatility {
				p.clear(i)
			}
		}
	}
	k := float64(len(given))
	p.degrees = nu + k
	p.covariance.Scale(1+(distance-k)/(nu-2+k), p.covariance)
	if size := mat.Max(p.covariance); math.IsNaN(size) || math.IsInf(size, 0) {
		return errors.New("the given values are too far from the forecast")
	}
	return nil
}

// process returns the paths of the active variables that are still uncertain, and those variables. It is nil if there are none.
func (p *Prediction) process() (process *paths.Process, free []int) {
	f := p.filter
	for i, active := range f.active {
		if active && p.covariance.At(i, i) > 0 {
			free = append(free, i)
		}
	}
	if free == nil {
		return nil, nil
	}
	law := engine.Law{Degrees: math.Inf(1)}
	if e, ok := f.engine.(engine.Lawful); ok {
		law = e.Law()
	}
	if law.Jumps != nil {
		law.Jumps = pick(law.Jumps, free)
	}
	return paths.New(law, block(p.covariance, free), p.horizon, f.options.Seed), free
}

func pick[T any](items []T, indices []int) []T {
	picked := make([]T, len(indices))
	for a, i := range indices {
		picked[a] = items[i]
	}
	return picked
}

// block returns some rows of a matrix, in the same columns.
func block(m *mat.Dense, indices []int) *mat.Dense {
	part := mat.NewDense(len(indices), len(indices), nil)
	for a, i := range indices {
		from, to := m.RawRowView(i), part.RawRowView(a)
		for b, j := range indices {
			to[b] = from[j]
		}
	}
	return part
}

// Mean returns each variable's expected sum, or NaN if it has no forecast and is no constant.
func (p *Prediction) Mean() []float64 { return slices.Clone(p.mean) }

// Volatilities returns the standard deviations. One is NaN for a variable with no forecast, and zero for one that is given.
func (p *Prediction) Volatilities() []float64 {
	volatilities := make([]float64, len(p.mean))
	for i := range volatilities {
		volatilities[i] = math.NaN()
		if p.hasForecast(i) {
			volatilities[i] = math.Sqrt(p.covariance.At(i, i))
		}
	}
	return volatilities
}

// Forecast is like [Filter.Forecast]. A variable that is given has covariances of zero and
// correlations of NaN, and leaves no precision or partial correlations.
func (p *Prediction) Forecast(dst *mat.SymDense, q Quantity) error {
	if p.degrees == 0 {
		return p.filter.Forecast(dst, q, p.horizon)
	}
	if q != CovarianceQuantity && q != CorrelationQuantity && q != VolatilityQuantity {
		return fmt.Errorf("given values leave a covariance with no inverse, so there is no quantity %q", q)
	}
	resize(dst, len(p.mean))
	volatilities := p.Volatilities()
	for i, a := range volatilities {
		for j, b := range volatilities[:i+1] {
			switch {
			case math.IsNaN(a+b) || q == CorrelationQuantity && min(a, b) == 0:
				dst.SetSym(i, j, math.NaN())
			case q != VolatilityQuantity:
				dst.SetSym(i, j, p.covariance.At(i, j))
			case i == j:
				dst.SetSym(i, j, a)
			default:
				dst.SetSym(i, j, 0)
			}
		}
	}
	if q == CorrelationQuantity {
		linalg.Standardize(dst, 1)
	}
	return nil
}

// Samples returns n scenarios, numbered from zero, each with a sum for every variable. They have the
// prediction's mean and covariance, and the method's tails, jumps and changes of volatility. If
// something is given, they are Student-t. They depend on Options.Seed and not on n. The slice is used again for the next.
func (p *Prediction) Samples(n int) (iter.Seq2[int, []float64], error) {
	f := p.filter
	if !f.Ready() {
		return nil, ErrNoForecast
	}
	process, free := p.process()
	if process == nil {
		return nil, errors.New("the given values leave nothing to draw")
	}
	if p.degrees > 0 {
		process = paths.New(engine.Law{Degrees: p.degrees}, block(p.covariance, free), 1, f.options.Seed)
	}
	sampler, err := process.NewSampler()
	if err != nil {
		return nil, err
	}
	return func(yield func(int, []float64) bool) {
		drawn, surprises := make([]float64, len(free)), make([]float64, len(p.mean))
		sample := p.Mean()
		for k := range n {
			sampler.Draw(drawn, k)
			for a, i := range free {
				surprises[i] = drawn[a]
			}
			for i, mean := range p.mean {
				if source, slope := f.basis(i); !math.IsNaN(slope) {
					sample[i] = mean + slope*surprises[source]
				}
			}
			if !yield(k, sample) {
				return
			}
		}
	}, nil
}
