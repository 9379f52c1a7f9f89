package session

import (
	"cmp"
	"context"
	"math"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/table"
)

// An Inspection is what was understood of a series. Its times are written out.
type Inspection struct {
	panel.Report
	First     string               `json:"first"`
	Last      string               `json:"last"`
	Input     series.Input         `json:"input"`
	Variables []VariableInspection `json:"variables"`
	// Notes are what a session would say, with the Report's own.
	Notes []string `json:"notes"`
}

// A VariableInspection is what was understood of one variable.
type VariableInspection struct {
	Name      string       `json:"name"`
	Values    int          `json:"values"`
	Holes     int          `json:"holes"`
	First     string       `json:"first"`
	Last      string       `json:"last"`
	LooksLike series.Input `json:"looks_like"`
	// Status is the filter's, after the last row.
	Status string `json:"status"`
}

// Inspect runs a filter over all of a source's rows, without its Edges, and omits no note. Unless the
// input is Stated, it is prices or levels if most columns look so.
func Inspect(ctx context.Context, source Source) (*Inspection, error) {
	reader, err := panel.Open(ctx, source.Paths, source.Reading)
	if err != nil {
		return nil, err
	}
	s := &Session{files: files{reader: reader, caughtUp: true}, maxNotes: math.MaxInt - 1}
	defer s.Close()
	found := &Inspection{Notes: []string{}}
	s.options.Note = func(note string) { found.Notes = append(found.Notes, note) }
	options, looks := source.Filter, map[series.Input]int{}
	for i, name := range reader.Names() {
		found.Variables = append(found.Variables, VariableInspection{Name: name, LooksLike: guessInput(reader.Head(i))})
		looks[found.Variables[i].LooksLike]++
	}
	if !source.Stated && 2*(looks[series.Prices]+looks[series.Levels]) > len(reader.Names()) {
		options.Input = series.Prices
		if looks[series.Levels] > 0 {
			options.Input = series.Levels
		}
	}
	if err := s.inspectRows(ctx, options); err != nil {
		return nil, err
	}

	found.Report, found.Input = reader.Report(), options.Input
	format := reader.TimeFormat().Format
	if reader.TimeFormat().Unix {
		format = table.ISOTime().Format // a date shows which unit was understood
	}
	found.First, found.Last = format(found.Report.First), format(found.Report.Last)
	for i, counted := range found.Report.Variables {
		v := &found.Variables[i]
		v.Values, v.Holes = counted.Values, counted.Holes
		if v.Values > 0 {
			v.First, v.Last = format(counted.First), format(counted.Last)
		}
		if s.filter != nil {
			state := s.filter.Variable(i)
			v.Status = state.Status.String()
			if state.Status == series.Copy {
				v.Status += " of " + reader.Names()[state.Source]
			}
		}
	}
	return found, nil
}

func (s *Session) inspectRows(ctx context.Context, options series.Options) error {
	err := s.newFilter(options)
	if err == nil {
		return s.Run(ctx, Hooks{})
	}
	// Too many variables for a filter can still be listed, to choose among.
	s.notef("%v", err)
	for _, err := range s.reader.Rows() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
