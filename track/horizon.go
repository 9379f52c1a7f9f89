package track

import "github.com/covary-go/covary/table"

// hasCamera reports whether the positions are pixels.
func (p *plan) hasCamera() bool { return !p.options.Homography.IsIdentity() }

// homography returns that of the options, with the side of the horizon on which most of the sample lies.
func (p *plan) homography() Homography {
	h := p.options.Homography
	if h.IsZero() || h.Side != 0 {
		return h
	}
	sample := p.samplePositionFields()
	votes := 0
	for row := range sample.Texts[0] {
		if x, y, err := p.position(sample, row); err == nil {
			votes += h.sideOf(x, y)
		}
	}
	if votes == 0 {
		const farDown = 1e9 // the ground is below the horizon of an upright picture
		votes = h.sideOf(0, farDown)
	}
	h.Side = 1
	if votes < 0 {
		h.Side = -1
	}
	return h
}

// samplePositionFields returns the first rows as a batch, with only the fields that position reads.
func (p *plan) samplePositionFields() *table.Batch {
	batch := new(table.Batch)
	for _, column := range p.positionColumns {
		cells, parser := p.reader.Sample(column), p.reader.MixedColumn(column)
		numbers := make([]float64, len(cells))
		for row, cell := range cells {
			numbers[row], _, _ = parser.Parse(cell) // reading will meet any fault
		}
		parser.BlankCodes(numbers)
		batch.Texts = append(batch.Texts, cells)
		batch.Numbers = append(batch.Numbers, numbers)
	}
	return batch
}
