package table

import (
	"slices"
	"strings"
	"unicode"
)

// A role is what a row below the header is there for.
type role int

const (
	dataRow     role = iota
	blankRow         // nothing but separators
	asideRow         // a comment or a total
	repeatedRow      // the title or the header again, as in files that were joined
	noteRow          // words: a footer if no data follows
	headerRow        // words across the table: after a note, the start of another table
)

var summaryWords = []string{"total", "totals", "grandtotal", "subtotal", "sum", "average", "mean", "count", "summe", "gesamt"}

// wording is a row's letters, by which a title or a header is known when it comes again.
func wording(cells []string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, strings.Join(cells, ""))
}

// roleOf tells the role of a row. It is slow, and is asked only about rows that look amiss.
func (r *Reader) roleOf(cells []string) role {
	if r.preamble == nil {
		return dataRow // the format has no place for anything else
	}
	columns := r.layout.Columns
	first := slices.IndexFunc(cells, func(cell string) bool { return trim(cell) != "" })
	if first < 0 {
		return blankRow
	}
	lead := trim(cells[first])
	if r.options.NoHeader && lead[0] == '#' {
		return asideRow
	} else if r.options.NoHeader {
		return dataRow
	}
	typedLead := first < len(columns) && columns[first].Kind != TextKind
	if typedLead && len(cells) >= len(columns) && classOf(lead).isValue() {
		return dataRow
	}
	var values, words, filled, typed int
	for i, cell := range cells {
		if trim(cell) != "" {
			filled++
		}
		if i < len(columns) && columns[i].Kind != TextKind {
			if class := classOf(cell); class.isValue() {
				values++
			} else if class == wordCell {
				words++
			}
		}
	}
	for _, column := range columns {
		if column.Kind != TextKind {
			typed++
		}
	}
	whole := len(cells) >= len(columns)
	wordLead := classOf(lead) == wordCell
	switch text := wording(cells); {
	case lead[0] == '#' && wordLead && (typedLead || values < typed || !whole), strings.HasPrefix(lead, "```"):
		return asideRow
	case text != "" && r.preamble[text] && (words > 0 || !whole || typed == 0 || filled < 3) && (values == 0 || !whole || typedLead):
		return repeatedRow
	case slices.Contains(summaryWords, Key(lead)) && (typedLead || values < typed):
		return asideRow
	case typed == 0 || !wordLead:
		return dataRow
	case values == 0 && words > 0 && whole && 2*filled > len(columns):
		return headerRow
	case values == 0 && (words > 0 || !whole), strings.HasSuffix(lead, ":"), typedLead && filled <= 2 && len(columns) > 2:
		return noteRow
	}
	return dataRow
}
