package session

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/series/record"
	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/table"
)

// replayRows is how many rows can still be revised: a year of trading days.
const replayRows = 250

// A replayLog holds a state's last rows and a checkpoint of the filter from before them, so that they
// can be learned again.
type replayLog struct {
	// checkpoint is the filter's bytes. It is empty until there is a row.
	checkpoint []byte
	// past sums up the rows that the checkpoint has learned.
	past summary
	// rows are in time order, and none is blank.
	rows []loggedRow

	options series.Options
	format  table.TimeFormat
	dated   bool
	weights []float64 // those last recorded in this run
	// next is a later checkpoint, from before rows[nextAt]. It bounds the rows held in a long run.
	next   []byte
	nextAt int
}

type loggedRow struct {
	panel.Row
	// weights, unless nil, are the portfolio's from this row on.
	weights []float64
}

// newReplayLog returns an empty log for a filter that has read as far as mark.
func newReplayLog(f *series.Filter, mark *panel.Bookmark) *replayLog {
	l := &replayLog{past: newSummary(len(f.Names())), options: f.Options(), format: mark.TimeFormat, dated: mark.TimeFormat.Dated()}
	if mark.Last != nil {
		l.past.last = *mark.Last
	}
	for i := range l.past.variables {
		l.past.variables[i].level = f.Variable(i).Level
	}
	return l
}

// add takes the row that f is about to learn.
func (l *replayLog) add(f *series.Filter, row panel.Row) (err error) {
	if row.IsBlank() {
		return nil
	}
	if len(l.rows) == 0 {
		l.checkpoint, err = f.MarshalBinary()
	} else if len(l.rows) >= l.nextAt+replayRows && row.Time > l.rows[len(l.rows)-1].Time {
		if l.next != nil {
			l.checkpoint = l.next
			l.drop(l.nextAt)
		}
		l.nextAt = len(l.rows)
		l.next, err = f.MarshalBinary()
	}
	row.Values = slices.Clone(row.Values)
	entry := loggedRow{Row: row}
	if !slices.Equal(f.Weights(), l.weights) {
		l.weights = slices.Clone(f.Weights())
		entry.weights = l.weights
	}
	l.rows = append(l.rows, entry)
	return err
}

// drop moves the first n rows into the past, once the checkpoint has learned them.
func (l *replayLog) drop(n int) {
	for _, row := range l.rows[:n] {
		l.past.add(row.Time, row.Values, l.options.Input, l.dated)
	}
	l.rows = slices.Delete(l.rows, 0, n)
	l.next, l.nextAt = nil, 0
}

// replay gives the first n rows to a filter that stands at the checkpoint, and returns their spacing.
func (l *replayLog) replay(f *series.Filter, n int) (panel.Spacing, error) {
	spacing := l.past.spacing
	for _, entry := range l.rows[:n] {
		if entry.weights != nil {
			if err := f.Hold(entry.weights); err != nil {
				return spacing, err
			}
		}
		entry.AfterGap = spacing.Next(entry.Time, l.dated)
		if _, err := update(f, entry.Row, l.format); err != nil {
			return spacing, err
		}
	}
	return spacing, nil
}

// shorten moves the checkpoint up to replayRows from the end. Rows that share a time stay together.
func (l *replayLog) shorten() error {
	n := len(l.rows) - replayRows
	if n <= 0 {
		return nil
	}
	for n < len(l.rows) && l.rows[n].Time == l.rows[n-1].Time {
		n++
	}
	f, err := series.Restore(l.checkpoint, l.options.Threads)
	if err != nil {
		return err
	}
	if _, err := l.replay(f, n); err != nil {
		return err
	}
	l.drop(n)
	l.checkpoint, err = f.MarshalBinary()
	return err
}

// column returns the values of variable i.
func (l *replayLog) column(i int) []float64 {
	values := make([]float64, len(l.rows))
	for n, row := range l.rows {
		values[n] = row.Values[i]
	}
	return values
}

// state passes all but the checkpoint and the spacing, once the log has been shortened.
func (l *replayLog) state(c *record.Codec) {
	d, count := len(l.past.variables), len(l.rows)
	c.Int("rows", &count)
	if c.Reading() {
		c.Require(count >= 0 && count <= replayRows)
		for range min(count, replayRows) {
			l.rows = append(l.rows, loggedRow{Row: panel.Row{Values: make([]float64, d)}})
		}
	}
	for n := range l.rows {
		row := &l.rows[n]
		weighted := row.weights != nil
		c.Float("row.time", &row.Time)
		c.Floats("row.values", row.Values)
		c.Bool("row.weighted", &weighted)
		if weighted && c.Reading() {
			row.weights = make([]float64, d)
		}
		c.Floats("row.weights", row.weights)
	}
	c.Float("past.last", &l.past.last)
	for i := range d {
		v := &l.past.variables[i]
		c.Int("past.count", &v.count)
		c.Float("past.first", &v.first)
		c.Float("past.level", &v.level)
		c.Float("past.squares", &v.squares)
	}
}

// A summary is enough of some rows to tell whether another copy of them differs.
type summary struct {
	last      float64 // the time of the last row, or -Inf
	spacing   panel.Spacing
	variables []variableSummary
}

type variableSummary struct {
	count int     // of its values
	first float64 // the time of the first
	level float64 // the last, or NaN
	// squares is the sum of the squared changes, which rescaling a history of prices leaves alone.
	squares float64
}

func newSummary(d int) summary {
	return summary{last: math.Inf(-1), variables: slices.Repeat([]variableSummary{{level: math.NaN()}}, d)}
}

func (s *summary) add(t float64, values []float64, input series.Input, dated bool) {
	s.last = t
	s.spacing.Next(t, dated)
	for i, x := range values {
		if !isUsable(x, input) {
			continue
		}
		v := &s.variables[i]
		if v.count == 0 {
			v.first = t
		} else {
			step := changeOf(v.level, x, input)
			v.squares += step * step
		}
		v.count++
		v.level = x
	}
}

// isUsable reports whether a filter takes x for a value.
func isUsable(x float64, input series.Input) bool {
	return x > 0 || input != series.Prices && !math.IsNaN(x)
}

// changeOf returns a log return for prices, and otherwise a difference.
func changeOf(from, to float64, input series.Input) float64 {
	if input == series.Prices {
		return math.Log(to / from)
	}
	return to - from
}
