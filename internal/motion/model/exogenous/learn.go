package exogenous

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/covary-go/covary/track"
)

// An Observation is a step, with the columns of its track. Its Values are not used.
type Observation struct {
	Setting
	Columns []track.Covariate
}

// Learn makes the design of some named variables from steps. If timed, the log interval is one more.
func Learn(names []string, timed bool, clock Clock, steps iter.Seq[Observation]) (*Design, error) {
	d := &Design{Clock: clock}
	for _, name := range names {
		d.Variables = append(d.Variables, Variable{Name: name, Kind: KindOf(name), Scale: 1})
	}
	if timed {
		d.Variables = append(d.Variables, Variable{Name: kindNames[LogInterval], Kind: LogInterval, Scale: 1})
	}
	for i := range d.Variables {
		values, err := d.observe(i, steps)
		if err != nil {
			return nil, fmt.Errorf("the covariate %q %w", d.Variables[i].Name, err)
		}
		d.Variables[i].centre(values)
	}
	return d, d.Validate()
}

// observe gives the values of a variable that are not missing, and sets its kind and levels.
func (d *Design) observe(i int, steps iter.Seq[Observation]) (values []float64, err error) {
	v := &d.Variables[i]
	var readings []track.Reading
	for step := range steps {
		column := slices.IndexFunc(step.Columns, func(c track.Covariate) bool { return c.Name == v.Name })
		switch {
		case !v.Kind.IsColumn():
			values = append(values, d.value(i, &step.Setting))
		case column < 0:
			return nil, errNoColumn
		default:
			readings = append(readings, step.Columns[column].At(step.Time))
		}
	}
	if v.Kind == Weekday {
		v.Levels = weekdays
	}
	if err := v.findLevels(slices.DeleteFunc(slices.Clone(readings), track.Reading.Missing)); err != nil {
		return nil, err
	}
	for _, r := range readings {
		values = append(values, v.valueOf(r))
	}
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) == 0 || v.Kind != LogInterval && slices.Min(values) == slices.Max(values) {
		return nil, errConstant
	}
	return values, nil
}

var (
	errNoColumn = errors.New("is not among those of the tracks")
	errConstant = errors.New("does not vary, so it can explain nothing")
)

// findLevels makes a column categorical, with its commonest level first, unless nearly all of it is numbers.
// Words among those count as missing.
func (v *Variable) findLevels(readings []track.Reading) error {
	const strayShare = 0.05
	words := 0
	for _, r := range readings {
		if r.Level != "" {
			words++
		}
	}
	if float64(words) <= strayShare*float64(len(readings)) {
		return nil
	}
	counts := map[string]int{}
	for _, r := range readings {
		counts[levelOf(r)]++
	}
	if len(counts) > MaxLevels {
		return fmt.Errorf("has %d levels, and the limit is %d: merge some", len(counts), MaxLevels)
	}
	v.Kind = Categorical
	v.Levels = slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return nil
}

// centre sets the Means, and for a number the Scale.
func (v *Variable) centre(values []float64) {
	if v.Kind == Numeric {
		mean, deviation := stat.PopMeanStdDev(values, nil)
		v.Means, v.Scale = []float64{mean}, deviation
		return
	}
	means, terms := make([]float64, len(v.TermNames())), make([]float64, len(v.TermNames()))
	for _, value := range values {
		v.fill(terms, value)
		floats.AddScaled(means, 1/float64(len(values)), terms)
	}
	v.Means = means
}
