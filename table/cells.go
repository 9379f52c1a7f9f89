package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covary-go/covary/table/internal/lex"
)

// A MixedColumn reads the cells of a TextField that may hold both numbers and words.
type MixedColumn struct {
	heading Heading
	missing []string
	codes   []float64
}

// MixedColumn returns a parser for a column's cells.
func (r *Reader) MixedColumn(column int) *MixedColumn {
	c := &MixedColumn{heading: r.layout.Columns[column], missing: r.options.Missing}
	for _, code := range c.missing {
		if x, ok := lex.ParsePlain(code); ok {
			c.codes = append(c.codes, x)
		}
	}
	return c
}

// Parse returns a cell's number, as NumberField reads it, or else NaN and the cell as a word. A missing
// value is neither. It fails only for a number whose decimal mark is in doubt.
func (c *MixedColumn) Parse(cell string) (number float64, word string, err error) {
	if x, ok := lex.ParseShort(cell, c.heading.Decimal.mark()); ok {
		return x, "", nil
	}
	x, err := c.heading.Decimal.parse(cell)
	switch {
	case err == nil:
		return x, "", nil
	case slices.Contains(c.missing, cell):
		return math.NaN(), "", nil
	case errors.Is(err, errNotNumber) || c.heading.Kind != NumberKind:
		return math.NaN(), cell, nil
	}
	return math.NaN(), "", fmt.Errorf("%s %w", lex.Quote(cell), err)
}

// BlankCodes sets to NaN those numbers of a batch, such as -999, that NumberField takes for missing values.
func (c *MixedColumn) BlankCodes(numbers []float64) { blankCodes(numbers, c.heading.Usual, c.codes) }
