package track

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/covary-go/covary/internal/enum"
	"github.com/covary-go/covary/internal/option"
	"github.com/covary-go/covary/table"
)

// A Report says what was understood of some files, and which rows were left out.
type Report struct {
	Frame Frame `json:"frame"`
	// Time is how the first file writes its times. Results write them the same way.
	Time table.TimeFormat `json:"time_format"`
	// Frames says that the time column counts the frames of a film.
	Frames bool         `json:"frames,omitempty"`
	Files  []FileReport `json:"files"`
	// Rows counts the rows of data, kept or not.
	Rows int `json:"rows"`
	// Tracks counts the ids that have a point. Only Read sets it.
	Tracks  int     `json:"tracks"`
	Dropped Dropped `json:"dropped"`
	// Breaks counts the places where the input ends a segment, as GPX does. What follows each is a track of its own.
	Breaks int `json:"breaks,omitempty"`
	// Notes are for the user: footers that were passed over, a sheet that was chosen.
	Notes []string `json:"notes,omitempty"`
}

// Points returns the number of rows that were kept.
func (r *Report) Points() int { return r.Rows - r.Dropped.Total() }

// A FileReport is what was understood of one file.
type FileReport struct {
	Name      string       `json:"name"`
	Format    table.Format `json:"format"`
	Separator string       `json:"separator,omitempty"`
	Columns   Columns      `json:"columns"`
	Rows      int          `json:"rows"`
}

// Columns names the columns that were used. ID is empty if the file has none.
type Columns struct {
	ID   string `json:"id"`
	Time string `json:"time"`
	X    string `json:"x"`
	Y    string `json:"y"`
}

// A Reason is why a row was left out.
type Reason int

// The reasons, in the order in which they are tried.
const (
	Unreadable Reason = iota
	FailsWhere
	MarkedLost
	NoID
	NoTime
	NoPosition
	OffTheGlobe
	OverHorizon
	OutsideTimes
	OutsideBox
	Duplicate
	Conflict
	TooSlow
	Thinned
	reasons
)

var reasonNames = enum.Names[Reason]{
	"unreadable", "where", "marked_lost", "no_id", "no_time", "no_position", "off_the_globe", "over_horizon", "time_range", "bbox", "duplicate", "conflict", "min_speed", "thinned",
}

var reasonPhrases = enum.Names[Reason]{
	"unreadable", "left out by " + string(option.Where), "marked lost, hidden or as outliers", "with no id", "with no time", "with no position",
	"off the globe", "on or over the horizon", fmt.Sprintf("outside %v and %v", option.From, option.To), "outside " + string(option.Box), "exact copies",
	"at the time of another fix", "under " + string(option.MinSpeed), "thinned out",
}

// String describes the rows that were left out for this reason.
func (r Reason) String() string { return reasonPhrases.String(r) }

// Dropped counts rows by Reason. In JSON it is an object of the reasons that occurred.
type Dropped [reasons]int

// Add adds other's counts.
func (d *Dropped) Add(other Dropped) {
	for reason, count := range other {
		d[reason] += count
	}
}

// Total returns the sum of the counts.
func (d Dropped) Total() (total int) {
	for _, count := range d {
		total += count
	}
	return total
}

func (d Dropped) String() string {
	var parts []string
	for reason, count := range d {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, Reason(reason)))
		}
	}
	return strings.Join(parts, ", ")
}

// MarshalJSON gives an object of counts.
func (d Dropped) MarshalJSON() ([]byte, error) {
	counts := map[string]int{}
	for reason, count := range d {
		if count > 0 {
			counts[reasonNames[reason]] = count
		}
	}
	return json.Marshal(counts)
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (d *Dropped) UnmarshalJSON(data []byte) error {
	var counts map[string]int
	err := json.Unmarshal(data, &counts)
	for reason, name := range reasonNames {
		d[reason] = counts[name]
	}
	return err
}

// Add adds the report of a further file.
func (r *Report) Add(other *Report) {
	r.Files = append(r.Files, other.Files...)
	for _, note := range other.Notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
	r.Breaks += other.Breaks
	r.Rows += other.Rows
	r.Dropped.Add(other.Dropped)
}
