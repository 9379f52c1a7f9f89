package track

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/covary-go/covary/internal/option"
	"github.com/covary-go/covary/table"
)

var styleColumns = map[Style][]string{
	MOT: {"frame", "id", "bb_left", "bb_top", "bb_width", "bb_height"},
	SDD: {"id", "xmin", "ymin", "xmax", "ymax", "frame", "lost", "occluded", "generated", "class"},
}

// A plan is how to get fixes from one file: the fields to read, and which of them is what.
type plan struct {
	reader  *table.Reader
	layout  table.Layout
	options *ReadOptions
	fields  []table.Field
	used    Columns

	ids, kept, timeColumns []int
	// positionColumns are those of the first fields, which position reads.
	positionColumns []int
	// time is negative for RowTime.
	time                       int
	format                     table.TimeFormat
	position                   func(batch *table.Batch, row int) (x, y float64, err error)
	wheres, quality, overrides []test
	geographic, frames         bool
	// numberedIDs says that an id such as NaN or None is a missing one.
	numberedIDs bool
	// past180 says that longitudes beyond 180 have been met, so that 181 is a place and not a code.
	past180 bool
	// crs is that of the position's columns.
	crs        table.CRS
	segments   *segmenter
	covariates []*covariateColumn
	// earlierID names the column of ids in the first file.
	earlierID string
}

func newPlan(reader *table.Reader, options *ReadOptions, earlierID string) (*plan, error) {
	p := &plan{reader: reader, layout: reader.Layout(), options: options, earlierID: earlierID}
	if options.Style == MOT {
		p.nameMOTColumns()
	}
	for _, step := range []func() error{p.findPosition, p.findTime, p.findID, p.findChosen, p.findCovariates} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if p.geographic && p.hasCamera() {
		return nil, p.failf("a homography takes pixels, and these positions are in degrees: name the columns of pixels with %w and %w", option.X, option.Y)
	}
	p.findQualityFlags()
	p.findSegments()
	return p, nil
}

// nameMOTColumns names the columns after the box, which differ between the years of the challenge.
func (p *plan) nameMOTColumns() {
	names := []string{"conf", "world_x", "world_y", "world_z"}
	if len(p.layout.Columns) == 9 {
		names = []string{"conf", "class", "visibility"}
	}
	for i, name := range names[:max(0, min(len(names), len(p.layout.Columns)-6))] {
		p.layout.Columns[6+i].Name = name
	}
}

// ask adds a field, and returns its index in a batch.
func (p *plan) ask(field table.Field) int {
	p.fields = append(p.fields, field)
	return len(p.fields) - 1
}

// scan shows visit the rows beyond the sample too, to check a guess.
func (p *plan) scan(visit func(cells []string) bool) {
	_ = p.reader.Scan(visit) // reading will meet any fault
}

// anyRow reports whether a column has such a cell, in the sample or after it.
func (p *plan) anyRow(column int, wanted func(cell string) bool) bool {
	found := slices.ContainsFunc(p.reader.Sample(column), wanted)
	if !found {
		p.scan(func(cells []string) bool {
			found = wanted(cells[column])
			return !found
		})
	}
	return found
}

func (p *plan) failf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p.reader.Name(), fmt.Errorf(format, args...))
}

func (p *plan) find(by option.Name, name string) (int, error) {
	column, err := p.layout.Find(name)
	if err != nil {
		return 0, p.failf("%w: %w", by, err)
	}
	return column, nil
}

// findAll is find for a list of names, which may be empty.
func (p *plan) findAll(by option.Name, names string) ([]int, error) {
	if names == "" {
		return nil, nil
	}
	if column, err := p.layout.Find(names); err == nil {
		return []int{column}, nil
	}
	var columns []int
	for name := range strings.SplitSeq(names, ",") {
		column, err := p.find(by, name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func (p *plan) namesOf(columns ...int) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = p.layout.Columns[column].Name
	}
	return strings.Join(names, ",")
}

// known returns the best column that has one of these names, or -1. One with values beats an empty one.
func (p *plan) known(keys []string) int {
	found := p.layout.Known(keys...)
	if at := slices.IndexFunc(found, func(i int) bool { return !p.layout.Columns[i].Empty }); at >= 0 {
		return found[at]
	}
	return append(found, -1)[0]
}

// onlyWithWord returns the one numeric column whose name has one of these words, or -1. A rate or an
// error, as in vel_x, does not count.
func (p *plan) onlyWithWord(wanted ...string) int {
	others := []string{"v", "vel", "velocity", "speed", "a", "acc", "accel", "acceleration", "gyro", "mag", "err", "error", "std", "sd", "delta", "size"}
	only := -1
	for i, column := range p.layout.Columns {
		words := strings.FieldsFunc(strings.ToLower(column.Name), func(r rune) bool { return !unicode.IsLetter(r) })
		has := func(list []string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(list, word) })
		}
		if column.Kind == table.NumberKind && has(wanted) && !has(others) {
			if only >= 0 {
				return -1
			}
			only = i
		}
	}
	return only
}

// RowTime, as ReadOptions.Time, makes each row's number its time, for a file of evenly spaced fixes in order.
const RowTime = "row"

func (p *plan) findTime() error {
	if _, err := p.layout.Find(RowTime); err != nil && p.options.Time == RowTime {
		p.time, p.used.Time = -1, "the row's number"
		p.frames, p.format.PerSecond = true, p.options.FPS
		return nil
	}
	columns := p.reader.FindTime()
	if only := p.onlyWithWord("time", "timestamp", "frame", "slice"); columns == nil && only >= 0 {
		columns = []int{only}
	}
	columns = p.timeOfFix(columns)
	if frames := p.layout.Known("frame", "frameid", "framenumber"); p.options.FPS != 0 && len(frames) > 0 {
		columns = frames[:1]
	}
	if given, err := p.findAll(option.TrackTime, p.options.Time); err != nil {
		return err
	} else if given != nil {
		columns = given
	}
	if columns == nil {
		return p.failf("no column of times was found: name it with %w, or give %w row if the rows are evenly spaced and in order (%s)",
			option.TrackTime, option.TrackTime, p.layout.Describe())
	}
	field, err := p.reader.TimeField(columns...)
	if err != nil {
		return err
	}
	heading := p.layout.Columns[columns[0]]
	p.timeColumns, p.used.Time = columns, p.namesOf(columns...)
	p.frames = !field.Time.Dated() && strings.Contains(strings.ToLower(heading.Name+strings.Join(heading.Labels, "")), "frame")
	if p.options.FPS != 0 {
		if heading.Kind != table.NumberKind {
			return p.failf("%w is for frame numbers, and the column %s holds dates", option.FPS, heading.Name)
		}
		field.Time, p.frames = table.TimeFormat{PerSecond: p.options.FPS}, true
	}
	p.time, p.format = p.ask(field), field.Time
	return nil
}

// timeOfFix returns the columns that say best when a place was measured, given those that time the rows.
// A feed of states repeats a stale place under new times, and frame numbers have no unit and start again.
func (p *plan) timeOfFix(columns []int) []int {
	if own := p.known([]string{"lastposupdate", "timeposition", "positiontime", "fixtime"}); own >= 0 && p.holdsDates(own) {
		return []int{own}
	}
	if len(columns) != 1 || !slices.ContainsFunc([]string{"frame", "step", "slice"}, func(word string) bool { return strings.Contains(table.Key(p.namesOf(columns[0])), word) }) {
		return columns
	}
	for column, heading := range p.layout.Columns {
		key := table.Key(heading.Name)
		named := strings.Contains(key, "time") || strings.Contains(key, "epoch") || strings.Contains(key, "unix")
		if named && p.changesWith(column, columns[0]) && p.holdsDates(column) {
			return []int{column}
		}
	}
	return columns
}

// changesWith reports whether a clock is fine enough to tell the sample's frames apart.
func (p *plan) changesWith(clock, frame int) bool {
	times, frames := p.reader.Sample(clock), p.reader.Sample(frame)
	changes, missed := 0, 0
	for row := 1; row < len(frames); row++ {
		if frames[row] == frames[row-1] {
			continue
		}
		changes++
		if times[row] == times[row-1] {
			missed++
		}
	}
	return 10*missed <= changes
}

func (p *plan) holdsDates(column int) bool {
	if p.layout.Columns[column].Empty {
		return false
	}
	field, err := p.reader.TimeField(column)
	return err == nil && (field.Time.Unix || strings.Contains(field.Time.Layout, "06"))
}

func (p *plan) findChosen() error {
	for _, name := range p.options.Keep {
		column, err := p.layout.Find(name)
		if err != nil {
			return p.failf("%w", err)
		}
		p.kept = append(p.kept, p.ask(table.TextField(column)))
	}
	for _, condition := range p.options.Where {
		passes, err := condition.compile(p)
		if err != nil {
			return err
		}
		p.wheres = append(p.wheres, passes)
	}
	return nil
}
