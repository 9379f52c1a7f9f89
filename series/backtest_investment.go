package series

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
)

// An investment holds a method's minimum-variance portfolios one after another.
type investment struct {
	weights    []float64 // nil while there are none
	volatility float64   // forecast for a row of their period
	left       int       // rows until they are chosen again

	returns, standardSquares, turnover moments
}

// rebalance chooses new weights before a row, if they are due.
func (v *investment) rebalance(f *Filter, options *BacktestOptions) error {
	if v.weights != nil && v.left > 0 {
		return nil
	}
	weights, volatility, err := f.minimumVariance(options.Horizon, options.Limits)
	if err != nil && !errors.Is(err, ErrNoForecast) {
		return err
	}
	if v.weights != nil && weights != nil {
		v.turnover.add(floats.Distance(weights, v.weights, 1))
	}
	v.weights, v.volatility = weights, volatility/math.Sqrt(float64(options.Horizon))
	v.left = options.Horizon
	if options.Horizon == 1 {
		v.left = max(1, len(f.names)/16)
	}
	return nil
}

// add earns the filter's last row. Over a horizon, shares are bought and held, so their weights drift with their prices.
func (v *investment) add(f *Filter, horizon int) {
	if v.weights == nil {
		return
	}
	drifts := horizon > 1 && f.options.Input == Prices
	earned := 0.0
	for i, x := range f.values {
		// A missing cell is a price that was not seen to move.
		if math.IsNaN(x) {
			continue
		}
		earned += v.weights[i] * x
		if drifts {
			v.weights[i] *= math.Exp(f.wholeChange(i))
		}
	}
	if worth := floats.Sum(v.weights); drifts && worth > 0 {
		floats.Scale(1/worth, v.weights)
	}
	v.left--
	v.returns.add(earned)
	v.standardSquares.add(earned * earned / (v.volatility * v.volatility))
}

// wholeChange is variable i's last modelled value, before it was scaled for any gap that it spans.
func (f *Filter) wholeChange(i int) float64 {
	return f.values[i] * math.Sqrt(float64(f.variables[i].spanned+1))
}

func (v *investment) report(p *Performance) {
	p.MinimumVariance = math.Sqrt(v.returns.variance())
	p.Turnover = v.turnover.mean()
	p.VolatilityRatio = math.Sqrt(v.standardSquares.mean())
}
