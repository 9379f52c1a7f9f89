package table

import (
	"errors"
	"strings"
)

// A dialect is the lineSyntax of delimited text. A quote is special only at the start of a cell.
type dialect struct {
	// separator is a space for any run of blanks.
	separator byte
	// oneLine says that no cell has a line break, so that an open quote spoils only its own line.
	oneLine bool
	// joinClocks keeps "2024-01-31 10:00" in one cell, where blanks separate.
	joinClocks bool
}

var errOpenQuote = errors.New("a quote is not closed")

func (d dialect) separates(c byte) bool { return c == d.separator || (d.separator == ' ' && c == '\t') }

// opens reports whether the quote at text[at] starts a cell.
func (d dialect) opens(text string, at int) bool {
	for at > 0 && text[at-1] == ' ' && d.separator != ' ' {
		at--
	}
	return at == 0 || text[at-1] == '\n' || d.separates(text[at-1])
}

// closingQuote returns the index of the quote that closes the one at text[at], or -1.
func closingQuote(text string, at int) int {
	for {
		next := strings.IndexByte(text[at+1:], '"')
		if next < 0 {
			return -1
		}
		at += next + 1
		if at+1 == len(text) || text[at+1] != '"' {
			return at
		}
		at++
	}
}

func (d dialect) rowsEnd(text string) int {
	text = text[:linesEnd(text)]
	if d.oneLine {
		return len(text)
	}
	rowStart := 0
	for from := 0; ; {
		at := strings.IndexByte(text[from:], '"')
		if at < 0 {
			return len(text)
		}
		at += from
		if end := linesEnd(text[from:at]); end > 0 {
			rowStart = from + end
		}
		if d.opens(text, at) && text[rowStart] != '#' {
			if at = closingQuote(text, at); at < 0 {
				return rowStart
			}
		}
		from = at + 1
	}
}

func (d dialect) each(text string, line int, s *scratch, visit func(record)) {
	plain := d.separator != ' ' && strings.IndexByte(text, '"') < 0
	for text != "" {
		first, rest := cutLine(text)
		row := record{line: line}
		line++
		switch {
		case len(first) > MaxColumns && d.separator != ' ' && strings.Count(first, string(d.separator)) > 4*MaxColumns:
			row.err = errManyColumns
		case plain || (d.separator != ' ' && strings.IndexByte(first, '"') < 0):
			s.cells = splitPlain(s.cells[:0], first, d.separator)
		case d.oneLine || strings.HasPrefix(first, "#"):
			s.cells, _, row.err = d.split(s.cells[:0], first)
		default:
			var after string
			if s.cells, after, row.err = d.split(s.cells[:0], text); row.err == nil {
				line += strings.Count(rest[:len(rest)-len(after)], "\n")
				rest = after
			}
		}
		if row.err != nil {
			s.cells = append(s.cells[:0], first)
		}
		if first != "" {
			row.cells, row.quoted = s.cells, first[0] == '"'
			visit(row)
		}
		text = rest
	}
}

func splitPlain(cells []string, line string, separator byte) []string {
	start := 0
	for i := range len(line) {
		if line[i] == separator {
			cells = append(cells, line[start:i])
			start = i + 1
		}
	}
	return append(cells, line[start:])
}

// split takes the first row from text.
func (d dialect) split(cells []string, text string) (_ []string, rest string, _ error) {
	blanks := d.separator == ' '
	previous := 0
	for at := 0; ; at++ {
		for at < len(text) && (text[at] == ' ' || (blanks && (text[at] == '\t' || text[at] == '\r'))) {
			at++
		}
		start, quoted := at, ""
		if at < len(text) && text[at] == '"' {
			end := closingQuote(text, at)
			if end < 0 {
				return cells, "", errOpenQuote
			}
			quoted = strings.ReplaceAll(text[at+1:end], `""`, `"`)
			start, at = end+1, end+1
		} else if blanks && len(cells) > 0 && (at == len(text) || text[at] == '\n') {
			return cells, text[min(at+1, len(text)):], nil
		}
		for at < len(text) && text[at] != '\n' && !d.separates(text[at]) {
			at++
		}
		cell := strings.TrimRight(text[start:at], "\r")
		switch {
		case len(cells) > 4*MaxColumns:
			return cells, "", errManyColumns
		case quoted != "" && trim(cell) != "" && strings.Contains(quoted, "\n"):
			return cells, "", errOpenQuote // it was closed by another row's
		case d.joinClocks && len(cells) > 0 && strings.IndexByte(cell, ':') > 0 && isDigit(cell[0]) && strings.ContainsAny(cells[len(cells)-1], "-/"):
			cells[len(cells)-1] = text[previous:at]
		default:
			cells = append(cells, quoted+cell)
		}
		previous = start
		if at == len(text) || text[at] == '\n' {
			return cells, text[min(at+1, len(text)):], nil
		}
	}
}
