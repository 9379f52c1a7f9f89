package table

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// openWorkbook reads a sheet's stored values, which its display may round.
func (r *Reader) openWorkbook(ctx context.Context, archive *zip.Reader, whole *io.SectionReader) (err error) {
	defer guard(&err)
	var unpacked uint64
	for _, part := range archive.File {
		if unpacked += min(part.UncompressedSize64, MaxWorkbookBytes+1); unpacked > MaxWorkbookBytes {
			return fmt.Errorf("the workbook unpacks to more than the limit of %d MB: save the sheet as CSV", MaxWorkbookBytes>>20)
		}
	}
	r.layout.Format, r.ragged = XLSX, true
	book, err := excelize.OpenReader(whole, excelize.Options{UnzipSizeLimit: MaxWorkbookBytes})
	if err != nil {
		return err
	}
	r.closers = append(r.closers, book.Close)
	sheets := book.GetSheetList()
	if name := r.options.Sheet; name != "" {
		at := slices.IndexFunc(sheets, func(sheet string) bool { return strings.EqualFold(sheet, name) })
		if at < 0 {
			return fmt.Errorf("no sheet is named %s (the sheets are %s)", quote(name), strings.Join(sheets, ", "))
		}
		sheets = sheets[at : at+1]
	}
	// The first sheet with a table of numbers is the one; a cover or notes may come before it.
	chosen := sheets
	for i, sheet := range sheets {
		if visible, _ := book.GetSheetVisible(sheet); visible && len(sheets) > 1 && holdsNumbers(book, sheet) {
			chosen = sheets[i:]
			break
		}
	}
	if len(chosen) == 0 {
		return ErrEmpty
	}
	if len(sheets) > 1 {
		r.remarks = append(r.remarks, fmt.Sprintf("%s: read the sheet %s, of %s (see --sheet)", r.name, quote(chosen[0]), strings.Join(sheets, ", ")))
	}
	dates, err := dateColumns(book, chosen[0])
	if err != nil {
		return err
	}
	sample, err := r.useRows(func(yield func(record, error) bool) {
		wanted := true
		err := sheetRows(book, chosen[0], true, func(line int, cells []string) bool {
			for column, spell := range dates {
				if column < len(cells) {
					cells[column] = spell(cells[column])
				}
			}
			wanted = len(cells) == 0 || yield(record{line: line, cells: cells}, nil)
			return wanted && ctx.Err() == nil
		})
		if err = cmp.Or(err, ctx.Err()); err != nil && wanted {
			yield(record{}, err)
		}
	})
	if err != nil {
		return err
	}
	// A sheet's rows end at their last value, and a table may stand away from the left edge.
	width, margin := 0, math.MaxInt
	for _, row := range sample {
		width = max(width, row.filled)
		margin = min(margin, slices.IndexFunc(row.cells, func(cell string) bool { return cell != "" }))
	}
	known := classifier{}
	for i, row := range sample {
		row.cells = append(row.cells[margin:row.filled], make([]string, width-row.filled)...)
		sample[i] = known.sample(row.record)
	}
	if len(sample) > 0 {
		r.margin = margin
	}
	return r.findHeader(sample)
}

// sheetRows shows visit each row, as stored or as displayed, until it returns false.
func sheetRows(book *excelize.File, sheet string, stored bool, visit func(line int, cells []string) bool) (err error) {
	defer guard(&err)
	rows, err := book.Rows(sheet)
	if err != nil {
		return err
	}
	defer rows.Close() //nolint:errcheck // it was only read
	for line := 1; rows.Next(); line++ {
		cells, err := rows.Columns(excelize.Options{RawCellValue: stored})
		if err != nil || !visit(line, cells) {
			return err
		}
	}
	return rows.Error()
}

// probedRows is how far a sheet is looked into, for numbers and for dates.
const probedRows = 100

func holdsNumbers(book *excelize.File, sheet string) bool {
	rows := 0
	err := sheetRows(book, sheet, true, func(line int, cells []string) bool {
		if len(cells) > 1 && slices.ContainsFunc(cells, func(cell string) bool { return classOf(cell) == numberCell }) {
			rows++
		}
		return line < probedRows
	})
	return err == nil && rows > 1
}

// dateColumns finds the columns whose numbers are displayed as dates or times of day, and gives each
// a function that spells them in ISO form.
func dateColumns(book *excelize.File, sheet string) (map[int]func(string) string, error) {
	var stored [][]string
	if err := sheetRows(book, sheet, true, func(line int, cells []string) bool {
		stored = append(stored, cells)
		return line < probedRows
	}); err != nil {
		return nil, err
	}
	shownAsDate := regexp.MustCompile(`\d[-/:]\d|\d\.\d+\.\d|\d[-/ ]?\pL{3}[-/ ]?\d|^\pL{3,}[- ]\d|\d-\pL{3}$|\d[年月]`)
	type tally struct{ dates, numbers, timed, days int }
	tallies := map[int]tally{}
	err := sheetRows(book, sheet, false, func(line int, cells []string) bool {
		for column, shown := range cells[:min(len(cells), len(stored[line-1]))] {
			if x, ok := parsePlain(stored[line-1][column]); ok {
				t := tallies[column]
				if t.numbers++; shownAsDate.MatchString(shown) && classOf(shown) != numberCell {
					t.dates++
					t.timed += int(math.Ceil(x - math.Floor(x)))
					t.days += int(min(x, 1))
				}
				tallies[column] = t
			}
		}
		return line < len(stored)
	})
	shift := 0.0
	if settings, err := book.GetWorkbookProps(); err == nil && settings.Date1904 != nil && *settings.Date1904 {
		shift = 1462
	}
	spellers := map[int]func(string) string{}
	for column, t := range tallies {
		if 2*t.dates <= t.numbers {
			continue
		}
		format := TimeFormat{Layout: time.DateTime}
		if t.days == 0 {
			format.Layout = time.TimeOnly
		} else if t.timed == 0 {
			format.Layout = time.DateOnly
		}
		spellers[column] = func(cell string) string {
			if x, ok := parsePlain(cell); ok {
				return format.Format(TimeFormat{Serial: true}.fromUnits(x + shift))
			}
			return cell
		}
	}
	return spellers, err
}
