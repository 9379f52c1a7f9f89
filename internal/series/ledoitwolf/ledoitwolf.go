// Package ledoitwolf is the baseline of portfolio managers: a Gaussian whose covariance is Ledoit and
// Wolf's nonlinear shrinkage of the sample covariance of the last rows.
package ledoitwolf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/series/engine"
	"github.com/covary-go/covary/internal/series/ewma"
	"github.com/covary-go/covary/internal/series/record"
	"github.com/covary-go/covary/internal/series/shrinkage"
)

const (
	// windowRows is the number of rows in the sample, about four years of trading days.
	windowRows = 1000
	// The estimate costs an eigendecomposition, so it is renewed once the sample has grown by a
	// tenth, and at least every maxAge rows.
	maxAge = 21
)

// Engine implements engine.Engine.
type Engine struct {
	// The embedded average never learns. It holds the estimate, and scores rows by it.
	*ewma.Engine
	window    []float64 // a ring of rows, with NaN for missing cells
	starting  []float64 // each variable's first variance, or zero unless it has started
	rows, age int
}

// New returns an engine for d variables.
func New(d int) *Engine {
	return &Engine{Engine: ewma.New(d, 1), window: slices.Repeat([]float64{math.NaN()}, windowRows*d), starting: make([]float64, d)}
}

// Start implements engine.Engine.
func (e *Engine) Start(i int, variance float64) {
	e.Engine.Start(i, variance)
	e.starting[i] = variance
	for n := i; n < len(e.window); n += len(e.starting) {
		e.window[n] = math.NaN()
	}
}

// Stop implements engine.Engine.
func (e *Engine) Stop(i int) { e.Start(i, 0) }

// Observe implements engine.Engine.
func (e *Engine) Observe(row engine.Row) (engine.Result, error) {
	result, err := e.Engine.Observe(engine.Row{Values: row.Values, Stale: true})
	if err != nil || row.Stale {
		return result, err
	}
	copy(e.window[e.rows%windowRows*len(e.starting):], row.Values)
	e.rows++
	e.age++
	if e.age < min(maxAge, max(e.rows/10, 10)) {
		return result, nil
	}
	e.age = 0
	return result, e.estimate()
}

// estimate takes missing cells for zeros, and scales each variable up to the variance of its cells that are
// present. Its first variance counts as one more of those.
func (e *Engine) estimate() error {
	var started []int
	for i, variance := range e.starting {
		if variance > 0 {
			started = append(started, i)
		}
	}
	if started == nil {
		return nil
	}
	n, d := min(e.rows, windowRows), len(e.starting)
	columns, counts := mat.NewDense(len(started), n, nil), make([]float64, len(started))
	for a, i := range started {
		counts[a] = 1
		for t := range n {
			if x := e.window[t*d+i]; !math.IsNaN(x) {
				columns.Set(a, t, x)
				counts[a]++
			}
		}
	}
	var sample mat.SymDense
	sample.SymOuterK(1, columns)
	for a, i := range started {
		sample.SetSym(a, a, sample.At(a, a)+e.starting[i])
		for b := range a + 1 {
			sample.SetSym(a, b, sample.At(a, b)/math.Sqrt(counts[a]*counts[b]))
		}
	}
	if err := shrinkage.Nonlinear(&sample, float64(n)); err != nil {
		return err
	}
	e.Set(started, &sample)
	return nil
}

// State implements engine.Engine.
func (e *Engine) State(c *record.Codec) {
	e.Engine.State(c)
	c.Int("window.rows", &e.rows)
	c.Int("window.age", &e.age)
	c.Floats("window.values", e.window)
	c.Floats("window.first_variances", e.starting)
	c.Require(e.rows >= 0)
}
