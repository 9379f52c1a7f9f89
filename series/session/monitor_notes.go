package session

import (
	"fmt"
	"slices"

	"github.com/covary-go/covary/internal/series/season"
	"github.com/covary-go/covary/internal/series/wording"
	"github.com/covary-go/covary/series/monitor"
)

func (s *MonitorSession) noteBaseline(r *monitor.Report) {
	names, times := s.monitor.Names(), s.reader.TimeFormat()
	s.notef("learned a baseline of %d rows, from %s to %s", r.Rows, times.Format(r.First), times.Format(r.Last))
	if r.Rows < r.Advised {
		s.notef("the baseline is short for %d sensors, so small faults may be missed and false alarms more common: %d rows or more would be better", len(names), r.Advised)
	}
	for _, fault := range r.Faults {
		s.notef("the baseline seems to hold a fault (%v: %s) between %s and %s, which is left out of it",
			fault.Kind, wording.SomeAt(names, fault.Variables), times.Format(fault.Start), times.Format(fault.End))
	}
	for _, group := range []struct {
		sensors []int
		note    string
	}{
		{r.Absent, "not watched, with too few values in the baseline"},
		{r.Constant, "constant in the baseline, so any other value will alarm"},
		{r.Wandering, "too slow for the baseline to show their range, so their changes are watched closely and their levels loosely"},
		{r.Daily, "with a daily cycle"},
		{r.Weekly, "with a weekly cycle"},
	} {
		if group.sensors != nil {
			s.notef("%s: %s", group.note, wording.SomeAt(names, group.sensors))
		}
	}
	// Under an hour of rows is more likely a test run than the start of a watch of days.
	const hour = 3600
	span := r.Last - r.First
	step := span / float64(r.Rows-1)
	for k, name := range []string{"daily", "weekly"} {
		cycle := season.Cycles[k]
		if times.Dated() && span > hour && cycle.Resolved(step) && !slices.Contains(season.Supported(step, span), cycle) {
			s.notef("the baseline is too short to learn a %s cycle, which takes %v days: if there is one, it may alarm", name, float64(2*cycle/season.Daily))
			break
		}
	}
}

// finish reports on the reading, and on a baseline that is not complete.
func (s *MonitorSession) finish(judged bool) error {
	report := s.reader.Report()
	for _, note := range report.Notes() {
		s.notef("%s", note)
	}
	rows, needed := s.monitor.Gathered()
	count := fmt.Sprintf("%d rows", rows)
	if needed > 0 {
		count = fmt.Sprintf("%d of its %d rows", rows, needed)
	}
	switch {
	case rows == 0 && !s.resumed:
		return errNoRows
	case !s.monitor.Ready() && s.path == "":
		return fmt.Errorf("the input ends within the baseline, after %s, so there is nothing to judge", count)
	case !s.monitor.Ready():
		s.notef("the baseline has %s so far; the state keeps them", count)
	case !judged && s.path == "":
		s.notef("the input ends with the baseline, so there is nothing to judge")
	}
	return nil
}
