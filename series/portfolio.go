package series

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// historyLength is the number of a portfolio's standardised returns that are kept.
	historyLength = 2500
	// maxStandardReturn bounds one of them, so that a bad price does not set the expected shortfall for years.
	maxStandardReturn = 25
)

// portfolio keeps the returns of a weighted sum, each over the volatility forecast for it. A
// portfolio's losses have a heavier tail than the distribution of the whole row implies.
type portfolio struct {
	weights []float64 // nil if there is none
	history []float64 // oldest first
	sorted  []float64

	exposure []float64 // scratch
	// The prior's tail, for the level last asked.
	level float64
	prior tail
}

// Risk describes a portfolio's return over some rows, in the units of the modelled values times
// those of the weights.
type Risk struct {
	Mean, Volatility float64
	// ValueAtRisk is the loss that is exceeded with probability 1 - level, and ExpectedShortfall
	// the mean loss when it is. A loss is positive.
	ValueAtRisk, ExpectedShortfall float64
	// Shares holds each variable's part of the variance. They sum to one.
	Shares []float64
	// History is the number of earlier returns behind the tail.
	History int
}

// Hold sets the weights of the portfolio that Risk describes. Set them before the first row: each
// Update records the portfolio's standardised return, from which the tail is learned. That record
// is kept when the weights change, and is saved with the filter.
func (f *Filter) Hold(weights []float64) error {
	if err := f.checkWeights(weights); err != nil {
		return err
	}
	f.portfolio.weights, f.portfolio.exposure = slices.Clone(weights), make([]float64, len(weights))
	f.KeepForecasts()
	return nil
}

func (f *Filter) checkWeights(weights []float64) error {
	if len(weights) != len(f.names) {
		return fmt.Errorf("there are %d weights for %d variables", len(weights), len(f.names))
	}
	if size := floats.Norm(weights, 1); !(size > 0 && size < 1e30) {
		return errors.New("the weights must be finite, and not all zero")
	}
	return nil
}

// Weights returns those last given to Hold, or nil. The caller must not change them.
func (f *Filter) Weights() []float64 { return f.portfolio.weights }

// exposures fills dst with the weights, those of copies moved to their sources, and none for variables with no forecast.
func (f *Filter) exposures(dst, weights []float64) []float64 {
	clear(dst)
	for i, weight := range weights {
		if source, slope := f.basis(i); !math.IsNaN(slope) {
			dst[source] += slope * weight
		}
	}
	return dst
}

func volatility(covariance, weights []float64) float64 {
	d, variance := len(weights), 0.0
	for i, weight := range weights {
		if weight != 0 {
			variance += weight * floats.Dot(weights, covariance[i*d:][:d])
		}
	}
	return math.Sqrt(max(0, variance))
}

// recordPortfolio keeps the last row's surprise in the part of the portfolio that was scored, over its volatility.
func (f *Filter) recordPortfolio() {
	p := &f.portfolio
	if p.weights == nil {
		return
	}
	exposure, surprise := f.exposures(p.exposure, p.weights), 0.0
	for i, x := range f.centred {
		if math.IsNaN(x) {
			exposure[i] = 0
		} else {
			surprise += exposure[i] * x
		}
	}
	f.lastReturn = surprise / volatility(f.prior, exposure)
	if math.IsNaN(f.lastReturn) || math.IsInf(f.lastReturn, 0) {
		return
	}
	value := min(max(f.lastReturn, -maxStandardReturn), maxStandardReturn)
	if len(p.history) == historyLength {
		at, _ := slices.BinarySearch(p.sorted, p.history[0])
		p.sorted, p.history = slices.Delete(p.sorted, at, at+1), slices.Delete(p.history, 0, 1)
	}
	at, _ := slices.BinarySearch(p.sorted, value)
	p.sorted, p.history = slices.Insert(p.sorted, at, value), append(p.history, value)
}

func checkLevel(level float64) error {
	if !(level >= 0.5 && level < 1) {
		return fmt.Errorf("the level is %v, and must be at least 0.5 and under 1, such as 0.99", level)
	}
	return nil
}

// A WeightError is a weight on a variable that has no forecast, and is no constant.
type WeightError struct {
	Name   string
	Status Status
}

func (e *WeightError) Error() string {
	return fmt.Sprintf("%s has a weight but no forecast (its status is %q)", e.Name, e.Status)
}

// Risk forecasts the return of the portfolio given to Hold over the next horizon rows, as [Prediction.Risk] does.
func (f *Filter) Risk(horizon int, level float64) (Risk, error) {
	if f.portfolio.weights == nil {
		return Risk{}, errors.New("no portfolio is held")
	}
	prediction, err := f.Predict(horizon)
	if err != nil {
		return Risk{}, err
	}
	return prediction.Risk(f.portfolio.weights, level)
}

// Risk forecasts the return of a portfolio, at a level such as 0.99. One row's tail is that on record
// for the portfolio given to [Filter.Hold], so the weights should be like those. Several rows' tail is
// that of paths drawn from the record, along which the volatility moves as the method would move it.
// A constant adds no risk; any other variable that has a weight and no forecast is a [WeightError].
func (p *Prediction) Risk(weights []float64, level float64) (Risk, error) {
	f := p.filter
	if err := cmp.Or(f.checkWeights(weights), checkLevel(level)); err != nil {
		return Risk{}, err
	}
	risk := Risk{History: len(f.portfolio.history), Shares: make([]float64, len(weights))}
	for i, weight := range weights {
		if weight == 0 {
			continue
		}
		if math.IsNaN(p.mean[i]) {
			return Risk{}, &WeightError{f.names[i], f.variables[i].status}
		}
		risk.Mean += weight * p.mean[i]
		risk.Shares[i] = weight * floats.Dot(weights, p.covariance.RawRowView(i))
	}
	variance := max(0, floats.Sum(risk.Shares))
	for i, part := range risk.Shares {
		risk.Shares[i] = 0
		if part != 0 && variance > 0 {
			risk.Shares[i] = part / variance
		}
	}
	risk.Volatility = math.Sqrt(variance)
	tail := p.tail(weights, level)
	risk.ValueAtRisk, risk.ExpectedShortfall = tail.quantile*risk.Volatility-risk.Mean, tail.shortfall*risk.Volatility-risk.Mean
	return risk, nil
}

// EqualWeights returns weights that sum to one over the variables that have a forecast, or nil if none has.
func (p *Prediction) EqualWeights() []float64 {
	if !p.filter.Ready() {
		return nil
	}
	weights := make([]float64, len(p.mean))
	for i := range weights {
		if p.hasForecast(i) {
			weights[i] = 1
		}
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}
