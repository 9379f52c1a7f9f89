package motion

import (
	"fmt"
	"slices"

	"github.com/covary-go/covary/track"
)

// CovariateColumns names the columns that tracks must carry for this model, for track.ReadOptions.
func (m *Model) CovariateColumns() []string { return m.best.Design.Columns() }

// checkColumns refuses a track that lacks one. It may lack values.
func (m *Model) checkColumns(columns []track.Covariate) error {
	for _, name := range m.CovariateColumns() {
		if !slices.ContainsFunc(columns, func(c track.Covariate) bool { return c.Name == name }) {
			return fmt.Errorf("the model depends on the covariate %q, which the tracks do not carry", name)
		}
	}
	return nil
}

// At returns the same model, but for its Map, which has each field as often as it is used at some values of the
// covariates. They are by name, and written as a number, a level, an hour such as 07:30, a weekday such as Monday, or
// a day of the year or a month. Any other covariate has its average effect.
func (m *Model) At(values map[string]string) (*Model, error) {
	terms, err := m.best.Design.TermsAt(values)
	if err != nil {
		return nil, err
	}
	changed := *m
	if m.best.Design != nil && m.best.Description != nil {
		changed.mapped = m.best.Given(terms)
	}
	return &changed, nil
}
