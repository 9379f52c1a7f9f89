package motion

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

// CovariateColumns names the columns that tracks must carry for this model, for track.ReadOptions.
func (m *Model) CovariateColumns() []string { return m.best.Design.Columns() }

// ZoneOf is the one that a file's times state, for Options.Zone. It is empty for UTC, which says nothing of the place.
func ZoneOf(times table.TimeFormat) string {
	if times.Zone != "" || times.Offset == 0 {
		return times.Zone
	}
	return times.Local(0).Format("-07:00")
}

// checkColumns refuses tracks whose first lacks one. It may lack values.
func (m *Model) checkColumns(ctx context.Context, tracks track.Source) error {
	names := m.CovariateColumns()
	if len(names) == 0 {
		return nil
	}
	for t, err := range tracks.All(ctx) {
		for _, name := range names {
			if err == nil && !slices.ContainsFunc(t.Covariates, func(c track.Covariate) bool { return c.Name == name }) {
				err = fmt.Errorf("the model depends on the covariate %q, which the tracks do not carry: read them with its ReadOptions", name)
			}
		}
		return err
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
		changed.mapped, changed.mappedAt = m.best.Given(terms), maps.Clone(values)
	}
	return &changed, nil
}

// Values gives those that At was called with, by name.
func (m *Model) Values() map[string]string { return maps.Clone(m.mappedAt) }
