// Package series tracks and forecasts the covariance matrix of a multivariate series, one row at a time.
package series

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/engine"
)

const warmUp = 30

// A Filter forecasts the covariance of the next row from the rows so far.
type Filter struct {
	names   []string
	options Options
	engine  engine.Engine

	count, sum, squares, centred []float64
}

// A Result judges a row by the forecast made before it. Its fields are NaN if no cell was scored.
type Result struct {
	// LogDensity is that of the cells scored.
	LogDensity float64
	// Percentile, from 0 to 100, places the row's Mahalanobis distance in the forecast's law.
	Percentile float64
	// ESS is the effective number of particles.
	ESS float64
}

// NewFilter returns a filter for variables with these names.
func NewFilter(names []string, options Options) (*Filter, error) {
	d := len(names)
	e, err := options.newEngine(d)
	if err != nil {
		return nil, err
	}
	if options.skipsWarmUp() {
		for i := range d {
			e.Start(i, 1)
		}
	}
	return &Filter{names, options, e, make([]float64, d), make([]float64, d), make([]float64, d), make([]float64, d)}, nil
}

// Names returns the names of the variables.
func (f *Filter) Names() []string { return f.names }

func (f *Filter) started(i int) bool { return f.count[i] >= warmUp || f.options.skipsWarmUp() }

// Update scores a row, in which NaN is a missing cell, and then learns from it.
func (f *Filter) Update(row []float64) (Result, error) {
	if len(row) != len(f.names) {
		return Result{}, fmt.Errorf("the row has %d cells for %d variables", len(row), len(f.names))
	}
	result, present := Result{math.NaN(), math.NaN(), math.NaN()}, false
	for i, x := range row {
		f.centred[i] = math.NaN()
		if f.started(i) && !math.IsNaN(x) {
			f.centred[i], present = x-f.sum[i]/max(1, f.count[i]), true
		}
	}
	if present {
		score, err := f.engine.Observe(engine.Row{Values: f.centred})
		if err != nil {
			return result, err
		}
		result = Result{score.LogDensity, 100 * score.Probability, score.ESS}
	}
	for i, x := range row {
		if math.IsNaN(x) {
			continue
		}
		was := f.started(i)
		f.count[i]++
		f.squares[i] += x * x
		if f.options.Mean == LearnMean {
			f.sum[i] += x
		}
		if !was && f.started(i) {
			f.engine.Start(i, (f.squares[i]-f.sum[i]*f.sum[i]/warmUp)/warmUp)
		}
	}
	return result, nil
}

// Covariance sets dst to the covariance of the sum of the next horizon rows. An empty dst is
// resized. A variable that has no forecast has NaN in its row and column.
func (f *Filter) Covariance(dst *mat.SymDense, horizon int) {
	d := len(f.names)
	if dst.IsEmpty() {
		dst.ReuseAsSym(d)
	}
	f.engine.Covariance(dst.RawSymmetric().Data, horizon)
	for i := range d {
		for j := range d {
			if !f.started(i) {
				dst.SetSym(i, j, math.NaN())
			}
		}
	}
}
