package track

import (
	"math"
	"slices"

	"github.com/covary-go/covary/table"
)

// A covariateColumn turns the cells of one column into readings.
type covariateColumn struct {
	column, field int
	cells         *table.MixedColumn
	isCode        func(x float64) bool
	// numbers, levels and faults hold a batch's cells by row.
	numbers []float64
	levels  []string
	faults  []error
}

func (p *plan) findCovariates() error {
	for _, name := range p.options.Covariates {
		column, err := p.layout.Find(name)
		if err != nil {
			return p.failf("covariate: %w", err)
		}
		p.covariates = append(p.covariates, &covariateColumn{
			column: column, field: p.ask(table.TextField(column)), cells: p.reader.MixedColumn(column), isCode: p.codeTest(column),
		})
	}
	return nil
}

func (c *covariateColumn) parse(batch *table.Batch) {
	c.numbers = c.numbers[:0]
	c.levels = c.levels[:0]
	c.faults = c.faults[:0]
	for _, cell := range batch.Texts[c.field] {
		number, level, err := c.cells.Parse(cell)
		if c.isCode(number) {
			number = math.NaN()
		} else if number == 0 {
			number = 0 // and not -0, which would let the order of rows show
		}
		c.numbers = append(c.numbers, number)
		c.levels = append(c.levels, level)
		c.faults = append(c.faults, err)
	}
	c.cells.BlankCodes(c.numbers)
}

// covariateFault returns the error of a row of the parsed batch, or nil.
func (p *plan) covariateFault(batch *table.Batch, row int) *table.RowError {
	at := slices.IndexFunc(p.covariates, func(c *covariateColumn) bool { return c.faults[row] != nil })
	if at < 0 {
		return nil
	}
	return p.reader.ErrorAt(batch.Lines[row], p.covariates[at].column, p.covariates[at].faults[row])
}
