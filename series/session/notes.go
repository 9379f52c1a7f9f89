package session

import (
	"slices"

	"github.com/covary-go/covary/internal/option"
	"github.com/covary-go/covary/internal/series/wording"
	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
)

// maxNotesOfAKind bounds the variables that are named one by one for the same reason.
const maxNotesOfAKind = 10

// sumRows is how many more rows than variables are searched for sums.
const sumRows = 200

// rowNotes turns what a filter finds out about its variables into notes.
type rowNotes struct {
	*Session
	counts map[string]int // by kind of note
	kinds  []string       // those with too many
	// begun says that some variable had started before this row.
	begun bool
	// The first rows, as they came and as they were modelled, are searched for sums.
	given, modelled [][]float64
}

// take reports the events of a row.
func (n *rowNotes) take(row panel.Row, result series.Result) {
	if row.AfterGap && n.filter.Options().Input != series.Values {
		n.note(row.Time, "every variable", "resumes after a gap", "; the change across it is not used")
	}
	if len(n.given) < len(row.Values)+sumRows && !row.IsBlank() {
		n.given, n.modelled = append(n.given, slices.Clone(row.Values)), append(n.modelled, slices.Clone(result.Values))
	}
	for _, event := range result.Events {
		v := n.filter.Variable(event.Variable)
		if kind, detail := n.describe(event.Kind, v); kind != "" {
			n.note(row.Time, v.Name, kind, detail)
		}
	}
	n.begun = n.begun || len(result.Events) > 0 && n.filter.Ready()
}

// note says what a variable did at time t, unless there have been too many notes of the kind.
func (n *rowNotes) note(t float64, name, kind, detail string) {
	n.counts[kind]++
	if n.counts[kind] == n.maxNotes+1 {
		n.kinds = append(n.kinds, kind)
	}
	if n.counts[kind] <= n.maxNotes || n.reader.Live() {
		n.notef("%s: %s %s%s", n.reader.TimeFormat().Format(t), name, kind, detail)
	}
}

func (n *rowNotes) describe(event series.EventKind, v series.Variable) (kind, detail string) {
	switch {
	case event == series.Leapt:
		return "changes twentyfold or more", "; the return is used as it is, so check for a change of units"
	case event == series.NotPositive:
		return "has a price of zero or less", ", which is taken as missing"
	case event == series.Stuck:
		return "has not moved for 100 rows", ""
	case v.Status == series.Constant:
		return "is constant", "; its cells are empty until it moves"
	case v.Status == series.Copy:
		return "is a copy", " of " + n.filter.Names()[v.Source] + "; it is forecast, but left out of logp and of learning"
	case v.Status == series.Stopped:
		return "has stopped", "; its cells are empty unless it returns"
	case v.Status == series.Active && n.begun:
		return "starts late or again", "; it has a forecast from the next row on"
	}
	return "", ""
}

// finish reports on the reading, and on the variables that never got going.
func (n *rowNotes) finish() error {
	for _, kind := range n.kinds {
		if !n.reader.Live() {
			n.omit(n.counts[kind], "times, a variable "+kind)
		}
	}
	n.nameSums()
	report := n.reader.Report()
	report.Seen -= n.relearned
	for _, note := range report.Notes() {
		n.notef("%s", note)
	}
	if report.Rows+report.Seen+n.relearned == 0 && !n.begun {
		return errNoRows
	}
	var waiting []string
	for i, name := range n.filter.Names() {
		if n.filter.Variable(i).Status == series.WarmingUp {
			waiting = append(waiting, name)
		}
	}
	if waiting != nil {
		n.notef("no forecast yet, with under %d values to warm up on: %s", series.WarmUp, wording.SomeOf(waiting))
	}
	return nil
}

// nameSums names the variables that are sums of others. A price may be a sum, as a total is, or its
// log return may be, as that of a cross rate is.
func (n *rowNotes) nameSums() {
	sums := findSums(n.given)
	if sums == nil && n.filter.Options().Input == series.Prices {
		sums = findSums(n.modelled)
	}
	for _, sum := range sums[:min(len(sums), n.maxNotes)] {
		n.notef("%s is a weighted sum of %s, so logp, the precision and the least variance mean little; %v can leave it out",
			n.filter.Names()[sum.variable], listAt(n.filter, sum.terms), option.Select)
	}
	n.omit(len(sums), "variables are sums of others")
}

// omit counts the notes of a kind that were over the limit.
func (n *rowNotes) omit(total int, what string) {
	if over := total - n.maxNotes; over > 0 {
		n.notef("%d more %s; covary series inspect lists them", over, what)
	}
}

// listAt lists the variables at some indices.
func listAt(f *series.Filter, indices []int) string { return wording.SomeAt(f.Names(), indices) }
