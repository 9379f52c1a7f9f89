package model

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg/plane"
)

// A Description is what a member's labels show of the steps that it was fitted to.
type Description struct {
	Fields []Traits
	// Occupancy has, for each field, a coefficient for each of the EffectTerms. Its share of the steps at some
	// terms is in proportion to its share of all steps, times the Tilt of those.
	Occupancy [][]float64
	// LogitErrors are the standard errors of the member's Logits, unless there are too many effects.
	LogitErrors []float64
}

// Traits are means over the steps of a field, in the model's units.
type Traits struct {
	// Speed and Velocity are over time.
	Speed    float64   `json:"speed"`
	Velocity plane.Vec `json:"velocity"`
	// Straightness is the cosine of the turn into a step.
	Straightness float64 `json:"straightness"`
	// Dwell is the time from entering the field to leaving it, or to the track's end if it is no behavioural state.
	Dwell float64 `json:"dwell"`
}

// Toward moves the means a share of the way to others.
func (t Traits) Toward(other Traits, share float64) Traits {
	toward := func(a, b float64) float64 { return a + share*(b-a) }
	return Traits{toward(t.Speed, other.Speed), t.Velocity.Toward(other.Velocity, share), toward(t.Straightness, other.Straightness), toward(t.Dwell, other.Dwell)}
}

// Logits are the coefficients of log(P(j | i) / P(i | i)), by i, j and the EffectTerms, for the Design's raw values. The
// constants of fields leave out B, which varies with place.
func (m *Member) Logits() (logits []float64) {
	for i := range m.Fields {
		for j := range m.Fields {
			own := floats.SubTo(make([]float64, m.EffectTerms()), m.EffectsOn(m.OriginOf(i), j), m.EffectsOn(m.OriginOf(i), i))
			if row := m.TransitionRow(0, i); m.Behavioural {
				own[0] += math.Log(row[j] / row[i])
			}
			m.Design.ToRaw(own)
			logits = append(logits, own...)
		}
	}
	return logits
}

// Given is the estimate with the support that its fields have at some terms of its Design. The total stays.
func (e *Estimate) Given(terms []float64) *Estimate {
	given := *e
	given.Support = make([][]float64, e.Fields)
	tilts := make([]float64, e.Fields)
	for k, coefficients := range e.Description.Occupancy {
		tilts[k] = Tilt(coefficients[0] + floats.Dot(coefficients[1:], terms))
	}
	mean := floats.Dot(tilts, e.Shares())
	for k, support := range e.Support {
		given.Support[k] = floats.ScaleTo(make([]float64, len(support)), tilts[k]/mean, support)
	}
	return &given
}
