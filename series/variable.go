package series

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/covary-go/covary/internal/enum"
	"github.com/covary-go/covary/internal/series/engine"
)

const (
	// WarmUp is the number of values that a variable needs before it has a forecast. When the first
	// variable has them, half as many will do for the others.
	WarmUp = 30
	// A variable stops after absenceLimit rows without it. After stuckNotice rows without a move
	// it is reported, and after stuckLimit it counts as a constant, unless its moves are that rare.
	absenceLimit = 100
	stuckNotice  = 100
	stuckLimit   = 2000
)

// A Status says what a filter does with a variable.
type Status int

const (
	// WarmingUp variables have had too few values for a forecast.
	WarmingUp Status = iota
	// Active variables are forecast and scored.
	Active
	// Constant variables have no forecast. They warm up again once they move.
	Constant
	// Copy is a linear function of one other variable. It has a forecast, but is not scored, and
	// warms up on its own if the two part ways.
	Copy
	// Stopped variables have been missing for long. They warm up again if they return.
	Stopped
)

var statusNames = enum.Names[Status]{"warming up", "active", "constant", "copy", "stopped"}

func (s Status) String() string { return statusNames.String(s) }

// MarshalText implements encoding.TextMarshaler.
func (s Status) MarshalText() ([]byte, error) { return statusNames.Marshal(s) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Status) UnmarshalText(text []byte) error { return statusNames.Unmarshal(s, text) }

// A Variable describes one column of a filter.
type Variable struct {
	Name   string
	Status Status
	// Source is the index of the variable that a Copy copies.
	Source int
	// Absent is the number of rows since its last value.
	Absent int
	// Level is its last price or level, or NaN if there is none.
	Level float64
}

// Variable describes variable i as of the last row.
func (f *Filter) Variable(i int) Variable {
	v := &f.variables[i]
	return Variable{Name: f.names[i], Status: v.status, Source: v.source, Absent: v.absent, Level: v.level}
}

// An Event is something that a row revealed about a variable, by its index.
type Event struct {
	Kind     EventKind
	Variable int
}

// An EventKind says what happened.
type EventKind int

func (k EventKind) String() string {
	return enum.Names[EventKind]{"changed", "stuck", "leapt", "not positive"}.String(k)
}

const (
	// Changed means that the variable has a new Status.
	Changed EventKind = iota
	// Stuck means that an active variable has not moved for 100 rows.
	Stuck
	// Leapt means that a price changed twentyfold or more. The return is used as it is.
	Leapt
	// NotPositive means that a price was zero or negative, and was taken as missing.
	NotPositive
)

func (f *Filter) addEvent(kind EventKind, i int) { f.events = append(f.events, Event{kind, i}) }

type variable struct {
	status  Status
	absent  int             // rows in a run without a value
	still   engine.StillRun // while it is Active
	last    float64
	spacing spacing

	// For prices and levels: the last one, the rows missed since, and the rows missed before it.
	level        float64
	gap, spanned int

	warm   [WarmUp]float64
	warmed int

	// A copy is offset + slope source.
	source        int
	slope, offset float64
}

func (f *Filter) setStatus(i int, status Status) {
	v := &f.variables[i]
	if v.status == status {
		return
	}
	if v.status == Active {
		f.engine.Stop(i)
		f.mean.Stop(i)
	}
	v.status, f.active[i] = status, status == Active
	v.warmed, v.still = 0, 0
	if status == WarmingUp {
		v.spacing = spacing{mean: 1}
	}
	f.addEvent(Changed, i)
}

// updateStatus moves variable i between statuses, given its value x in this row.
func (f *Filter) updateStatus(i int, x float64) {
	v := &f.variables[i]
	if math.IsNaN(x) {
		v.absent++
		if v.absent >= absenceLimit && v.status != WarmingUp {
			f.setStatus(i, Stopped)
		}
		return
	}
	v.absent = 0
	if v.status == Stopped || v.status == Constant && x != v.warm[0] {
		f.setStatus(i, WarmingUp)
	}
	switch v.status {
	case WarmingUp:
		v.warm[v.warmed] = x
		v.warmed++
		if v.warmed == WarmUp {
			f.start(i)
		}
	case Active:
		v.still.Add(f.still[i])
		if v.still == stuckNotice {
			f.addEvent(Stuck, i)
		} else if float64(v.still) >= max(stuckLimit, v.spacing.stillLimit()) {
			v.warm[0] = x
			f.setStatus(i, Constant)
		}
	}
}

// start ends the warm-up of variable i.
func (f *Filter) start(i int) {
	v := &f.variables[i]
	mean, variance := winsorizedMoments(v.warm[:v.warmed])
	// Rounding makes the differences of a steady ramp vary in their last digits.
	if !(variance > 1e-200 && variance > 1e-22*mean*mean) {
		f.setStatus(i, Constant)
		return
	}
	variance = f.mean.Start(i, mean, variance, v.warmed)
	v.spacing.endWarmUp()
	if f.findSource(i) {
		f.setStatus(i, Copy)
		return
	}
	f.engine.Start(i, variance)
	f.setStatus(i, Active)
}

// winsorizedMoments returns a mean and variance that a few glitches cannot decide.
func winsorizedMoments(values []float64) (mean, variance float64) {
	sorted := slices.Sorted(slices.Values(values))
	low, high := sorted[len(sorted)/10], sorted[len(sorted)-1-len(sorted)/10]
	if margin := 3 * (high - low); margin > 0 {
		for t, x := range sorted {
			sorted[t] = min(max(x, low-margin), high+margin)
		}
	}
	return stat.MeanVariance(sorted, nil)
}

// findSource looks in the recent rows for an active variable that i is a linear function of.
func (f *Filter) findSource(i int) bool {
	d := len(f.names)
	xs, ys := make([]float64, 0, WarmUp), make([]float64, 0, WarmUp)
	for j := range f.variables {
		if !f.active[j] {
			continue
		}
		xs, ys = xs[:0], ys[:0]
		for row := range slices.Chunk(f.recent, d) {
			if !math.IsNaN(row[i] + row[j]) {
				xs, ys = append(xs, row[j]), append(ys, row[i])
			}
		}
		if len(xs) >= 10 && math.Abs(stat.Correlation(xs, ys, nil)) > 1-1e-9 {
			v := &f.variables[i]
			v.source = j
			v.offset, v.slope = stat.LinearRegression(xs, ys, nil, false)
			return true
		}
	}
	return false
}

// followCopies lets each copy stand in for a missing source, and frees those that have left theirs.
func (f *Filter) followCopies() {
	for i := range f.variables {
		v, x := &f.variables[i], f.values[i]
		if v.status != Copy || math.IsNaN(x) {
			continue
		}
		source, implied := &f.variables[v.source], (x-v.offset)/v.slope
		mean, variance := f.mean.Usual(v.source)
		if math.IsNaN(f.values[v.source]) {
			f.values[v.source] = implied
		} else if v.spanned == source.spanned && source.status != Copy &&
			math.Abs(implied-f.values[v.source]) > 1e-3*(math.Sqrt(variance)+math.Abs(implied-mean)) {
			f.setStatus(i, WarmingUp)
		}
	}
}
