package series

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/series/minvar"
)

// Limits bound a portfolio's weights. The zero value has none.
type Limits struct {
	// LongOnly forbids negative weights.
	LongOnly bool
	// MaxWeight, unless zero, is the most that any weight may be. It does not bound short positions.
	MaxWeight float64
}

// MinimumVariance returns the weights, summing to one, whose sum over the next horizon rows has the
// least variance. Some may be negative. Only Active variables that have been present and have moved
// within the last MaxGap rows get one: a suspended share is not a safe one.
func (f *Filter) MinimumVariance(horizon int) ([]float64, error) {
	return f.MinimumVarianceWithin(horizon, Limits{})
}

// MinimumVarianceWithin is [Filter.MinimumVariance] among the weights that keep to the limits. It is exact.
func (f *Filter) MinimumVarianceWithin(horizon int, limits Limits) ([]float64, error) {
	weights, _, err := f.minimumVariance(horizon, limits)
	return weights, err
}

// minimumVariance also returns the volatility that is forecast for the weights.
func (f *Filter) minimumVariance(horizon int, limits Limits) ([]float64, float64, error) {
	if err := checkHorizon(horizon); err != nil {
		return nil, 0, err
	}
	var traded []int
	for i := range f.variables {
		if v := &f.variables[i]; f.active[i] && v.absent <= MaxGap && v.still <= MaxGap {
			traded = append(traded, i)
		}
	}
	if traded == nil {
		return nil, 0, ErrNoForecast
	}
	lower, upper := math.Inf(-1), cmp.Or(limits.MaxWeight, math.Inf(1))
	if limits.LongOnly {
		lower = 0
	}
	if equal := 1 / float64(len(traded)); !(upper >= equal) {
		return nil, 0, fmt.Errorf("weights of at most %v cannot sum to one: %d variables can be held, so the limit must be at least %v", upper, len(traded), equal)
	}
	d := len(f.names)
	f.fillMatrix(horizon)
	solved, err := minvar.Solve(block(mat.NewDense(d, d, f.matrix), traded), lower, upper)
	if err != nil {
		return nil, 0, err
	}
	weights := make([]float64, d)
	for a, i := range traded {
		weights[i] = solved[a]
	}
	return weights, volatility(f.matrix, weights), nil
}
