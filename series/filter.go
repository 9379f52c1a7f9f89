package series

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/engine"
	"github.com/covary-go/covary/internal/series/mean"
	"github.com/covary-go/covary/internal/series/season"
)

// maxValue bounds a cell, so that sums of squares are finite.
const maxValue = 1e100

// A Filter forecasts the covariance of the next row from the rows so far.
type Filter struct {
	names   []string
	options Options
	mean    *mean.Model
	engine  engine.Engine

	variables []variable
	active    []bool          // by variable: its status is Active
	recent    []float64       // the last WarmUp rows of modelled values, as a ring
	rows      int             // in which something moved
	frozen    engine.StillRun // of whole rows
	begun     bool            // some variable has started
	portfolio portfolio

	// The last row, and the forecast that it was scored by if anything needs that.
	values, centred []float64
	still           []bool
	spacings        []float64
	events          []Event
	prior           []float64
	scored          bool
	lastReturn      float64 // the standardised return of the portfolio

	// Scratch.
	regular []bool
	matrix  []float64
	inverse *linalg.Matrix
}

// A Result judges a row by the forecast made before it. Its numbers are NaN if no cell was scored.
// Its slices are valid until the next Update.
type Result struct {
	// LogDensity is that of the cells scored: those present, of variables that are Active.
	LogDensity float64
	// Percentile, from 0 to 100, places the row's Mahalanobis distance in its forecast distribution.
	// Higher is odder.
	Percentile float64
	// ESS is the effective number of particles, for a method that has them.
	ESS float64
	// Values is the row as it was modelled: returns for Prices, and differences for Levels. One
	// that spans a gap is divided by the square root of its number of rows.
	Values []float64
	// Events are what the row revealed about the variables.
	Events []Event
}

// A CellError is a value that no filter can take. The row that held it has changed nothing.
type CellError struct {
	Name  string
	Value float64
}

func (e *CellError) Error() string {
	return fmt.Sprintf("%s is %v, and must be within ±%v", e.Name, e.Value, maxValue)
}

// NewFilter returns a filter for variables with these names.
func NewFilter(names []string, options Options) (*Filter, error) {
	d := len(names)
	switch {
	case d == 0:
		return nil, errors.New("there are no variables")
	case d > MaxVariables:
		return nil, fmt.Errorf("there are %d variables, and the limit is %d", d, MaxVariables)
	case !inputNames.Has(options.Input) || !meanNames.Has(options.Mean):
		return nil, fmt.Errorf("unknown input %v or mean %v", options.Input, options.Mean)
	}
	e, err := options.newEngine(d)
	if err != nil {
		return nil, err
	}
	f := &Filter{
		names: slices.Clone(names), options: options, engine: e,
		variables: make([]variable, d), active: make([]bool, d), regular: make([]bool, d),
		recent: slices.Repeat([]float64{math.NaN()}, WarmUp*d), matrix: make([]float64, d*d),
		values: make([]float64, d), centred: make([]float64, d), still: make([]bool, d), spacings: make([]float64, d),
	}
	f.mean = mean.New(f.active, options.Mean == ZeroMean)
	for i := range f.variables {
		f.variables[i] = variable{last: math.NaN(), level: math.NaN(), spacing: spacing{mean: 1}}
		if options.skipsWarmUp() {
			e.Start(i, f.mean.Start(i, 0, 1, 0))
			f.setStatus(i, Active)
			f.begun = true
		}
	}
	return f, nil
}

// Names returns the names of the variables. The caller must not change them.
func (f *Filter) Names() []string { return f.names }

// Options returns the filter's settings.
func (f *Filter) Options() Options { return f.options }

// Ready reports whether any variable has a forecast.
func (f *Filter) Ready() bool { return slices.Contains(f.active, true) }

// Update scores a row under the current forecast, and then learns from it. It allocates only when
// a variable, or a part of the mean, starts or stops. After an error other than a row of the wrong
// length or a [CellError], the filter is of no further use.
func (f *Filter) Update(row []float64) (Result, error) { return f.UpdateAt(time.Time{}, row) }

// UpdateAt is [Filter.Update] for a row whose time is known, so that the mean can learn daily and
// weekly cycles. They follow the wall clock in the time's own zone. The zero time is an unknown one: after
// rows that had times, it stands for the next on their schedule.
func (f *Filter) UpdateAt(at time.Time, row []float64) (Result, error) {
	result := Result{LogDensity: math.NaN(), Percentile: math.NaN(), ESS: math.NaN(), Values: f.values}
	if len(row) != len(f.names) {
		return result, fmt.Errorf("the row has %d cells for %d variables", len(row), len(f.names))
	}
	for i, x := range row {
		if math.Abs(x) > maxValue {
			return result, &CellError{f.names[i], x}
		}
	}
	f.events, f.lastReturn = f.events[:0], math.NaN()
	f.convert(row)
	f.followCopies()
	present, holiday, stale := f.markStill()
	if present && !at.IsZero() {
		f.mean.SetTime(season.WallClock(at))
	}
	logScale, scored := f.centre(f.values)
	f.scored = scored
	if f.scored {
		if f.prior != nil {
			f.engine.Covariance(f.prior, 1)
		}
		observed, err := f.observe(stale)
		if err != nil {
			return result, err
		}
		result.LogDensity = observed.LogDensity - (f.logSpans() + logScale)
		result.Percentile, result.ESS = 100*observed.Probability, observed.ESS
		if !stale {
			f.recordPortfolio()
		}
	}
	for i, x := range f.values {
		if v := &f.variables[i]; !holiday && !math.IsNaN(x) {
			v.spacing.add(f.still[i], v.status)
		}
	}
	var err error
	if present && !stale {
		err = f.advance()
	}
	result.Events = f.events
	return result, err
}

// observe gives the engine the row in f.centred.
func (f *Filter) observe(stale bool) (engine.Result, error) {
	for i := range f.variables {
		f.spacings[i] = 0
		if s := &f.variables[i].spacing; s.intermittent {
			f.spacings[i] = s.mean
		}
	}
	return f.engine.Observe(engine.Row{Values: f.centred, Stale: stale, Still: f.still, Spacing: f.spacings})
}

// isStill reports whether a modelled value is no move, given the one before.
func (f *Filter) isStill(x, last float64) bool {
	return x == 0 || x == last && f.options.Input == Values
}

// markStill finds the cells that did not move, and reports whether the row has any cell. A row in
// which none moved is a holiday if enough of them usually do. It is stale if it is a holiday, or if
// the stillness has lasted so long that it must be the work of a frozen logger.
func (f *Filter) markStill() (present, holiday, stale bool) {
	moved, active := false, false
	regular, stillLimit := 0, math.Inf(1)
	for i, x := range f.values {
		v := &f.variables[i]
		f.still[i] = f.isStill(x, v.last)
		if math.IsNaN(x) {
			continue
		}
		present, v.last = true, x
		moved = moved || !f.still[i]
		if (v.status == Active || v.status == WarmingUp) && !v.spacing.intermittent {
			regular++
		}
		if v.status == Active {
			active, stillLimit = true, min(stillLimit, v.spacing.stillLimit())
		}
	}
	if present {
		f.frozen.Add(!moved)
	}
	holiday = !moved && regular >= holidayCells
	return present, holiday, active && (holiday || float64(f.frozen) >= stillLimit)
}

// centre fills f.centred with the surprises of the active variables, and reports whether there are any.
// One that is less sure for a missing lag is shrunk to the usual size, by logScale in all.
func (f *Filter) centre(values []float64) (logScale float64, scored bool) {
	for i, x := range values {
		f.centred[i] = math.NaN()
		if f.active[i] && !math.IsNaN(x) {
			f.centred[i], scored = x, true
		}
	}
	return f.mean.Centre(f.centred), scored
}

// advance lets each variable learn its mean from the row, and start or stop.
func (f *Filter) advance() error {
	d := len(f.names)
	copy(f.recent[f.rows%WarmUp*d:], f.values)
	f.rows++
	for i := range f.variables {
		f.regular[i] = f.active[i] && !f.variables[i].spacing.intermittent
	}
	f.mean.Learn(f.values, f.still, f.regular)
	for i, x := range f.values {
		f.updateStatus(i, x)
	}
	if f.begun || !f.Ready() {
		return nil
	}
	// The warm-up has set the first scales. Its rows also say something about the correlations,
	// which a variable should not miss for the sake of a few holes.
	f.begun = true
	for i := range f.variables {
		if v := &f.variables[i]; v.status == WarmingUp && v.warmed >= WarmUp/2 {
			f.start(i)
		}
	}
	return f.replayWarmUp()
}

// replayWarmUp gives the engine the recent rows.
func (f *Filter) replayWarmUp() error {
	d := len(f.names)
	last := slices.Repeat([]float64{math.NaN()}, d)
	for back := min(f.rows, WarmUp); back > 0; back-- {
		row := f.recent[(f.rows-back)%WarmUp*d:][:d]
		for i, x := range row {
			f.still[i] = f.isStill(x, last[i])
		}
		last = row
		if _, scored := f.centre(row); !scored {
			continue
		}
		if _, err := f.observe(false); err != nil {
			return err
		}
	}
	return nil
}
