// Package exogenous turns the covariates that a user names into the terms of a design matrix. Every term
// has a mean of zero over the fitted steps, so a missing value, whose terms are zero, has the average effect.
package exogenous

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/covary-go/covary/internal/enum"
	"github.com/covary-go/covary/track"
)

// Limits on a design.
const MaxVariables, MaxTerms, MaxLevels = 8, 32, 12

// A Kind says where a variable comes from, and how it makes terms.
type Kind int

// The kinds. The first two are columns, and the next three come from the time.
const (
	Numeric Kind = iota
	Categorical
	Hour
	Weekday
	Season
	// LogInterval is that of a step's duration. Behavioural states have it at uneven times.
	LogInterval
)

var kindNames = enum.Names[Kind]{"numeric", "categorical", "hour", "weekday", "season", "log interval"}

// MarshalText gives the kind's name.
func (k Kind) MarshalText() ([]byte, error) { return kindNames.Marshal(k) }

// UnmarshalText takes the kind's name.
func (k *Kind) UnmarshalText(text []byte) error { return kindNames.Unmarshal(k, text) }

// IsColumn reports whether tracks carry the variable.
func (k Kind) IsColumn() bool { return k <= Categorical }

// KindOf is that of a name that stands for a cycle, and otherwise Numeric.
func KindOf(name string) Kind {
	for _, kind := range []Kind{Hour, Weekday, Season} {
		if name == kindNames[kind] {
			return kind
		}
	}
	return Numeric
}

// harmonics is how many a cycle has: the second gives dawn and dusk, or two rush hours.
const harmonics = 2

// A Variable is one covariate. Its terms are (raw - Means) / Scale, where raw is its number; or the indicator of each
// of its Levels but the first; or the sine and cosine of each harmonic of its cycle.
type Variable struct {
	Name   string    `json:"name"`
	Kind   Kind      `json:"kind"`
	Levels []string  `json:"levels,omitempty"`
	Means  []float64 `json:"means"`
	Scale  float64   `json:"scale"`
}

// TermNames lists them.
func (v *Variable) TermNames() (names []string) {
	switch v.Kind {
	case Categorical, Weekday:
		for _, level := range v.Levels[1:] {
			names = append(names, v.Name+"="+level)
		}
	case Hour, Season:
		for h := 1; h <= harmonics; h++ {
			names = append(names, fmt.Sprintf("%s sin %d", v.Name, h), fmt.Sprintf("%s cos %d", v.Name, h))
		}
	default:
		names = []string{v.Name}
	}
	return names
}

// fill gives the terms of a value: a number, the index of a level, or the share of a cycle that has gone by. NaN is missing.
func (v *Variable) fill(terms []float64, value float64) {
	clear(terms)
	if math.IsNaN(value) {
		return
	}
	switch v.Kind {
	case Categorical, Weekday:
		if value > 0 {
			terms[int(value)-1] = 1
		}
	case Hour, Season:
		for h := range harmonics {
			terms[2*h], terms[2*h+1] = math.Sincos(2 * math.Pi * float64(h+1) * value)
		}
	default:
		terms[0] = value
	}
	// Beyond this many standard deviations, a value is more likely wrong than far out.
	const reach = 8
	for i, mean := range v.Means {
		terms[i] = min(max((terms[i]-mean)/v.Scale, -reach), reach)
	}
}

// valueOf is that of a column's reading. A level that the fit did not see is missing.
func (v *Variable) valueOf(r track.Reading) float64 {
	if v.Kind == Numeric || r.Missing() {
		return r.Number
	}
	if i := slices.Index(v.Levels, levelOf(r)); i >= 0 {
		return float64(i)
	}
	return math.NaN()
}

func levelOf(r track.Reading) string {
	if r.Level == "" {
		return strconv.FormatFloat(r.Number, 'f', -1, 64)
	}
	return r.Level
}

// A Design is the variables of a model. A nil one has none. It is saved as it is.
type Design struct {
	Variables []Variable `json:"variables"`
	Clock     Clock      `json:"clock"`
}

// Terms counts them.
func (d *Design) Terms() (count int) {
	if d == nil {
		return 0
	}
	for i := range d.Variables {
		count += len(d.Variables[i].Means)
	}
	return count
}

// Columns names those that tracks must carry.
func (d *Design) Columns() (names []string) {
	if d == nil {
		return nil
	}
	for _, v := range d.Variables {
		if v.Kind.IsColumn() {
			names = append(names, v.Name)
		}
	}
	return names
}

// Values are those of the columns at a point, by variable. In the zero value all are missing.
type Values struct {
	// A number is held less its mean, which keeps its digits.
	values  [MaxVariables]float32
	present uint8
}

// Read gives those that hold at a time.
func (d *Design) Read(columns []track.Covariate, t float64) (values Values) {
	if d == nil {
		return values
	}
	for _, column := range columns {
		for i := range d.Variables {
			v := &d.Variables[i]
			if !v.Kind.IsColumn() || v.Name != column.Name {
				continue
			}
			if value := v.valueOf(column.At(t)); !math.IsNaN(value) {
				values.values[i] = float32(value - v.origin())
				values.present |= 1 << i
			}
		}
	}
	return values
}

func (v *Variable) origin() float64 {
	if v.Kind == Numeric {
		return v.Means[0]
	}
	return 0
}

// A Setting is all that the terms of a step depend on, at its start.
type Setting struct {
	Values
	Time, Longitude, LogInterval float64
}

// value is that of variable i, as fill takes it.
func (d *Design) value(i int, s *Setting) float64 {
	switch v := &d.Variables[i]; v.Kind {
	case Hour:
		return fraction(d.Clock.days(s.Time, s.Longitude))
	case Weekday:
		const firstOf1970 = 3 // days after a Monday
		return min(math.Floor(7*fraction((d.Clock.days(s.Time, s.Longitude)+firstOf1970)/7)), 6)
	case Season:
		return fraction(s.Time / year)
	case LogInterval:
		return s.LogInterval
	default:
		if s.present&(1<<i) == 0 {
			return math.NaN()
		}
		return float64(s.values[i]) + v.origin()
	}
}

func fraction(x float64) float64 { return x - math.Floor(x) }

// Fill gives every term.
func (d *Design) Fill(terms []float64, s *Setting) {
	for i := range d.Variables {
		v := &d.Variables[i]
		v.fill(terms[:len(v.Means)], d.value(i, s))
		terms = terms[len(v.Means):]
	}
}

// Features counts those that AppendFeatures gives.
func (d *Design) Features() int { return len(d.AppendFeatures(nil, new(Setting))) }

// AppendFeatures gives a tree one number for each variable that a user named. A missing number is the mean,
// and a missing level the first.
func (d *Design) AppendFeatures(dst []float64, s *Setting) []float64 {
	if d == nil {
		return dst
	}
	for i := range d.Variables {
		v, value := &d.Variables[i], d.value(i, s)
		if math.IsNaN(value) {
			value = v.origin()
		}
		if v.Kind != LogInterval {
			dst = append(dst, value)
		}
	}
	return dst
}

// ToRaw converts the coefficients of a constant and the terms to those of a constant and the raw values.
func (d *Design) ToRaw(coefficients []float64) {
	rest := coefficients[1:]
	for _, v := range d.Variables {
		for i, mean := range v.Means {
			rest[i] /= v.Scale
			coefficients[0] -= rest[i] * mean
		}
		rest = rest[len(v.Means):]
	}
}

// Validate checks a design that was read.
func (d *Design) Validate() error {
	if d == nil {
		return nil
	}
	if n := len(d.Variables); n > MaxVariables || d.Terms() > MaxTerms {
		return fmt.Errorf("%d covariates make %d terms, and the limits are %d and %d", n, d.Terms(), MaxVariables, MaxTerms)
	}
	if _, err := ParseClock(d.Clock.Zone, false); err != nil {
		return err
	}
	for _, v := range d.Variables {
		levelled := v.Kind == Categorical || v.Kind == Weekday
		if levelled && len(v.Levels) < 2 || v.Kind == Weekday && len(v.Levels) != len(weekdays) || len(v.TermNames()) != len(v.Means) || !(v.Scale > 0) {
			return errors.New("the terms of a covariate do not suit its kind")
		}
	}
	return nil
}

var weekdays = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}
