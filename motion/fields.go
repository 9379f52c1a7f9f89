package motion

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/traffic"
)

// ErrNoDescription occurs for a model that was saved without what its fields' steps were like.
var ErrNoDescription = errors.New("this model does not describe its fields: fit it again")

// A Field describes the steps of a velocity field, or of a behavioural state.
type Field struct {
	// Name is resting, foraging or travelling for a state, and a heading and a speed for a field.
	Name string
	// Share is of all steps, and Speed is the mean over time.
	Share, Speed float64
	// Straightness is the mean cosine of the turn into a step: 1 straight on, 0 at random, and -1 back.
	Straightness float64
	// Dwell is the mean time from entering to leaving. The end of a track also ends a field's bout, but not a state's.
	Dwell float64
}

// HasStates reports whether the model's fields are behavioural states.
func (m *Model) HasStates() bool { return m.best.Behavioural }

// Shares gives each field's, of all the steps that were fitted.
func (m *Model) Shares() []float64 { return m.best.Shares() }

// DescribeFields gives those of the best member, in order.
func (m *Model) DescribeFields() ([]Field, error) {
	if m.best.Description == nil {
		return nil, ErrNoDescription
	}
	traits := m.best.Description.Fields
	names := stateNames(traits)
	if !m.HasStates() {
		names = m.fieldNames(traits)
	}
	var fields []Field
	for k, share := range m.Shares() {
		t := traits[k]
		fields = append(fields, Field{numbered(names, k), share, t.Speed * m.scales.Speed(), t.Straightness, t.Dwell * m.scales.Interval})
	}
	return fields, nil
}

// stateNames go by speed, beside the fastest state's, and by straightness.
func stateNames(traits []model.Traits) (names []string) {
	const restingShare, briskShare, straight = 0.1, 0.5, 0.7
	fastest := 0.0
	for _, t := range traits {
		fastest = max(fastest, t.Speed)
	}
	for _, t := range traits {
		switch {
		case t.Speed < restingShare*fastest:
			names = append(names, "resting")
		case t.Speed == fastest, t.Speed > briskShare*fastest && t.Straightness > straight:
			names = append(names, "travelling")
		default:
			names = append(names, "foraging")
		}
	}
	return names
}

func (m *Model) fieldNames(traits []model.Traits) (names []string) {
	for _, t := range traits {
		way := traffic.Compass[traffic.Sector(t.Velocity.Turn(m.scales.Chart.Compass(m.scales.Low.Toward(m.scales.High, 0.5))), len(traffic.Compass))]
		switch resultant := t.Velocity.Norm() / t.Speed; {
		case t.Speed < model.RestingSpeed:
			way = "nearly still"
		case resultant < 0.4:
			way = "various ways"
		case resultant < 0.8:
			way = "mostly " + way
		}
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", t.Speed*m.scales.Speed()), 64) // it was just written
		names = append(names, way+" at "+strconv.FormatFloat(rounded, 'f', -1, 64))
	}
	return names
}

// numbered tells a name from any others like it.
func numbered(names []string, k int) string {
	var alike []int
	for i, name := range names {
		if name == names[k] {
			alike = append(alike, i)
		}
	}
	if len(alike) == 1 {
		return names[k]
	}
	return fmt.Sprintf("%s (%d)", names[k], slices.Index(alike, k)+1)
}

// A SwitchingTerm is a coefficient of log(P(To | From) / P(From | From)), for one step.
type SwitchingTerm struct {
	From, To int
	// Term is "constant", or a covariate, or one of its levels or harmonics.
	Term string
	// Estimate is for one unit of the input. StandardError is NaN if the model has over 400 effects.
	Estimate, StandardError float64
}

// Switching gives the coefficients of the best member's transitions. Fields have no constant, since theirs varies with place.
func (m *Model) Switching() ([]SwitchingTerm, error) {
	e := m.best
	if e.Design == nil || e.Description == nil {
		return nil, errors.New("this model's switching has no coefficients: it has neither states nor covariates, and varies with place, as the map's stay shows")
	}
	names := []string{"constant"}
	for _, v := range e.Design.Variables {
		names = append(names, v.TermNames()...)
	}
	var terms []SwitchingTerm
	for i, logit := range e.Logits() {
		pair, term := i/len(names), i%len(names)
		t := SwitchingTerm{pair / e.Fields, pair % e.Fields, names[term], logit, math.NaN()}
		if e.Description.LogitErrors != nil {
			t.StandardError = e.Description.LogitErrors[i]
		}
		if t.From != t.To && (term > 0 || e.Behavioural) {
			terms = append(terms, t)
		}
	}
	return terms, nil
}
