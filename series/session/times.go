package session

import (
	"fmt"
	"math"
	"time"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/table"
)

const (
	secondsPerDay = 86400
	// A mistyped year puts a row at least mistypedYear after the one before.
	mistypedYear = 300 * secondsPerDay
	// A date up to futureSlack ahead of the clock may be a matter of zones, or the end of a week.
	futureSlack = 7 * secondsPerDay
	// A plain number is mistyped if it is mistypedSteps mean steps on, and has doubled.
	mistypedSteps = 1000
)

// A timeCheck refuses a time far ahead, after which a state would skip every row as seen. A nil one refuses none.
type timeCheck struct {
	reader  *panel.Reader
	resumed bool
	// spacing is that of the rows before, and last is their last time, or NaN.
	spacing panel.Spacing
	last    float64
}

// newTimeCheck returns a check of the rows that the reader has yet to give, or nil if any row is to be taken.
func (s *files) newTimeCheck() *timeCheck {
	if s.path == "" || s.options.Force {
		return nil
	}
	c := &timeCheck{reader: s.reader, resumed: s.resumed, spacing: *s.reader.Spacing(), last: math.NaN()}
	if mark, err := s.reader.Bookmark(); err == nil && mark.Last != nil {
		c.last = *mark.Last
	}
	return c
}

func (c *timeCheck) check(row panel.Row) error {
	if c == nil || row.IsBlank() {
		return nil
	}
	if format := c.reader.TimeFormat(); c.isFarAhead(row) {
		return &SuspectRowError{row.Time, fmt.Sprintf("the time %s looks mistyped, since the one before is %s", format.Format(row.Time), format.Format(c.last))}
	}
	c.spacing, c.last = *c.reader.Spacing(), row.Time
	return nil
}

// isFarAhead reports whether a row's time is more likely a slip than the end of a long pause. A
// first run's history may have any pause that lies in the past.
func (c *timeCheck) isFarAhead(row panel.Row) bool {
	step := row.Time - c.last
	if !c.reader.TimeFormat().Dated() {
		return c.resumed && row.AfterGap && step > max(mistypedSteps*c.spacing.Mean, math.Abs(c.last))
	}
	future := row.Time > table.Seconds(time.Now())+futureSlack
	if row.AfterGap {
		return future && step > futureSlack || c.resumed && step > mistypedYear
	}
	// The spacing may be unknown yet, and the rows as rare as one a year.
	return future && step > max(2*mistypedYear, 2*c.spacing.Mean)
}
