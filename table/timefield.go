package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// timeKeys are the usual names of a column of times, the surest first.
var timeKeys = []string{
	"t", "timestamp", "basedatetime", "datetime", "datetimeutc", "timestamputc", "timeutc", "utctime", "isotime", "positiont", "time",
	"date", "dateutc", "observationdate", "timeperiod", "timestampms", "timems", "times", "timesec", "unixtime", "epoch", "ts", "utc", "seconds",
	"datum", "zeit", "fecha", "frame", "frameid", "framenumber", "framenum", "frameno", "frameidx", "frameindex", "timestep", "step",
}

// FindTime returns the columns that give each row's time, for TimeField: one column, or a date and a
// time of day, or a year, month, day and so on. It goes by names, and then takes the first column of
// dates. It returns nil if there is none.
func (r *Reader) FindTime() []int {
	columns := r.layout.Columns
	named := slices.DeleteFunc(r.layout.Known(timeKeys...), func(i int) bool { return columns[i].Empty && len(r.sample) > 0 })
	var dates, days, clocks []int
	for i := range columns {
		if cells := r.values(i); columns[i].Kind == TimeKind && len(cells) > 0 {
			switch parts := timeParts(cells[len(cells)/2]); {
			case parts == nil:
			case parts[datePart] == "":
				clocks = append(clocks, i)
			case parts[clockPart] == "":
				dates, days = append(dates, i), append(days, i)
			default:
				dates = append(dates, i)
			}
		}
	}
	days = append(slices.DeleteFunc(r.layout.Known("date", "day"), func(i int) bool {
		cells := r.values(i)
		return !slices.Contains(days, i) && (len(cells) == 0 || len(cells[0]) != len("20060102"))
	}), days...)
	var parts []int
	for _, keys := range [][]string{{"year", "yyyy", "yr", "yy"}, {"month", "mo", "mon"}, {"day", "dd", "dy"}, {"hour", "hh", "hr"}, {"minute", "min", "mn"}, {"second", "sec", "ss"}} {
		found := r.layout.Known(keys...)
		if len(found) == 0 || columns[found[0]].Kind != NumberKind {
			break
		}
		parts = append(parts, found[0])
	}
	first := slices.Concat(named, dates, clocks)
	switch {
	case len(dates) == 0 && len(parts) > 1 && (len(named) == 0 || !strings.HasPrefix(Key(columns[named[0]].Name), "t")):
		return parts
	case len(first) == 0:
		return nil
	case len(days) > 0 && slices.Contains(clocks, first[0]):
		return []int{days[0], first[0]}
	case len(clocks) > 0 && slices.Contains(days, first[0]):
		return []int{first[0], clocks[0]}
	}
	return first[:1]
}

// TimeField asks for times from one column, from a date and a time of day, or from numeric columns
// of year, month, day, hour, minute and second, as far as they go. If the sample does not tell days from
// months it reads on until a row does, and otherwise returns ErrAmbiguousDates.
func (r *Reader) TimeField(columns ...int) (Field, error) {
	if len(columns) == 0 || len(columns) > 6 {
		return Field{}, errors.New("a time takes one to six columns")
	}
	heading := &r.layout.Columns[columns[0]]
	field := Field{column: columns[0], kind: TimeKind, more: columns[1:]}
	field.calendar = len(columns) > 1 && r.layout.Columns[columns[1]].Kind == NumberKind && !r.layout.Columns[columns[1]].Empty
	var cells []string
	for _, row := range r.sample {
		if cell := trim(field.timeText(row.cells, new([]byte))); !isMissing(cell) {
			cells = append(cells, cell)
		}
	}
	given, order, err := givenTimeFormat(r.options.TimeFormat)
	switch {
	case err != nil:
	case field.calendar:
		field.Time.Layout = "2006-01-02 15:04:05"[:[]int{2: 7, 3: 10, 4: 16, 5: 16, 6: 19}[len(columns)]]
	case given != nil:
		field.Time = *given
	case order == "" && heading.Time != nil && readsMost(*heading.Time, heading.Decimal, cells):
		field.Time = *heading.Time
	case heading.Kind == NumberKind && len(columns) == 1:
		values := make([]float64, 0, len(cells))
		for _, cell := range cells {
			if x, err := heading.Decimal.parse(cell); err == nil {
				values = append(values, x)
			}
		}
		field.Time = numericTimeFormat(heading.Name, cells, values)
	default:
		field.Time, err = r.settle(field, cells, order)
	}
	if err == nil {
		heading.Time = new(field.Time)
	}
	return field, err
}

func readsMost(format TimeFormat, decimal Decimal, cells []string) bool {
	parser, failures := timeParser{format: format, decimal: decimal}, 0
	for _, cell := range cells {
		if _, err := parser.parse(cell); err != nil {
			failures++
		}
	}
	return failures <= len(cells)/100
}

// settle finds the one format of a column of dates.
func (r *Reader) settle(field Field, cells []string, order dateOrder) (TimeFormat, error) {
	formats := textTimeFormats(cells, order)
	if len(cells) == 0 {
		return ISOTime(), nil
	}
	if len(formats) == 0 {
		cause := errors.New("is not a time in a known form: describe it with --time-format, or name another column with --time")
		if parts := timeParts(cells[0]); parts != nil && parts[zoneNamePart] != "" {
			cause = errNamedZone
		}
		at := slices.IndexFunc(r.sample, func(row record) bool { return !isMissing(trim(row.cells[field.column])) })
		return TimeFormat{}, r.ErrorAt(r.sample[max(at, 0)].line, field.column, fmt.Errorf("%s %w", quote(cells[0]), cause))
	}
	if len(formats) > 1 && !r.live {
		var later []string
		var buffer []byte
		last := slices.Max(append([]int{field.column}, field.more...))
		err := r.readAhead(func(rows block) bool {
			later = later[:0]
			rows.each(new(scratch), func(row record) {
				if row.err == nil && row.line > r.headerEnd && len(row.cells) > r.margin+last {
					cell := field.timeText(row.cells[r.margin:], &buffer)
					if len(later) == 0 || cell != later[len(later)-1] {
						later = append(later, strings.Clone(cell))
					}
				}
			})
			formats = bestReaders(formats, later)
			return len(formats) > 1
		})
		if err != nil {
			return TimeFormat{}, err
		}
	}
	if len(formats) > 1 {
		return TimeFormat{}, fmt.Errorf("%s, column %s: dates such as %s can be read day first or month first: %w",
			r.name, r.layout.Columns[field.column].Name, quote(cells[0]), ErrAmbiguousDates)
	}
	return formats[0], nil
}

// timeText returns a row's time as one cell. It may use the buffer.
func (f *Field) timeText(cells []string, buffer *[]byte) string {
	if len(f.more) == 0 {
		return cells[f.column]
	}
	text := (*buffer)[:0]
	for i := range len(f.more) + 1 {
		cell := cells[f.column]
		if i > 0 {
			cell = cells[f.more[i-1]]
		}
		if cell = trim(cell); isMissing(cell) {
			return ""
		}
		switch {
		case i == 0 && !f.calendar:
			text = append(text, cell...)
		case !f.calendar:
			text = append(append(text, ' '), cell...)
		default:
			text = appendCalendarPart(text, i, cell)
		}
	}
	if f.calendar && len(f.more) == 3 {
		text = append(text, ":00"...)
	}
	*buffer = text
	return textOf(text)
}

// appendCalendarPart adds the year, month, day, hour, minute or second of an ISO time.
func appendCalendarPart(text []byte, part int, cell string) []byte {
	if part > 0 {
		text = append(text, "-- ::"[part-1])
	}
	x, ok := parseShort(cell, '.')
	if !ok || math.Signbit(x) {
		return append(text, cell...)
	}
	if x < 10 {
		text = append(text, '0')
	}
	return appendNumber(text, x)
}
