package table

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

// A parquetSource reads only the chosen columns, a block of rows at a time.
type parquetSource struct {
	ctx     context.Context
	file    *parquet.File
	columns []parquetColumn
	// leaves holds a cursor for each leaf of the schema that is read.
	leaves    map[int]*leafCursor
	blockRows int
	group     int
	left      int64 // rows of the group that are still to come
	row       int
}

// A parquetBlock holds values by leaf.
type parquetBlock struct {
	columns   []parquetColumn
	values    map[int][]parquet.Value
	row, rows int
}

func (r *Reader) openParquet(ctx context.Context, whole *io.SectionReader) (err error) {
	defer guard(&err)
	r.layout.Format = Parquet
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("the Parquet file is damaged or cut short: %w", err)
	}
	source := &parquetSource{ctx: ctx, file: file, columns: parquetColumns(file)}
	r.source, r.closers = source, append(r.closers, source.close)
	keys := &keyedColumns{index: map[string]int{}}
	all := make([]Field, len(source.columns))
	for i, column := range source.columns {
		keys.names, all[i] = append(keys.names, column.name), TextField(i)
	}
	if len(all) > MaxColumns {
		return errManyColumns
	}
	source.choose(all)
	source.blockRows = max(leastSampleRows, min(sampleRows, sampleCells/max(1, len(all))))
	var sample []sampled
	if first, err := source.next(); err == nil {
		known := classifier{}
		first.each(new(scratch), func(row record) { sample = append(sample, known.sample(row)) })
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	source.choose(all)
	return r.useKeyed(keys, sample)
}

// choose starts again from the first row, with the leaves that the fields need.
func (s *parquetSource) choose(fields []Field) {
	_ = s.close() // pages that were only read
	s.leaves, s.group, s.left, s.row = map[int]*leafCursor{}, -1, 0, 0
	for _, field := range fields {
		for _, column := range append([]int{field.column}, field.more...) {
			s.leaves[s.columns[column].leaf] = new(leafCursor)
		}
	}
	s.blockRows = max(leastSampleRows, 32768/max(1, len(s.leaves)))
}

func (s *parquetSource) close() (err error) {
	for _, cursor := range s.leaves {
		err = errors.Join(err, cursor.close())
	}
	return err
}

func (s *parquetSource) next() (_ block, err error) {
	defer guard(&err)
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	for s.left <= 0 {
		if s.group+1 == len(s.file.RowGroups()) {
			return nil, io.EOF
		}
		s.group++
		group := s.file.RowGroups()[s.group]
		if err := s.close(); err != nil {
			return nil, err
		}
		for leaf, cursor := range s.leaves {
			cursor.pages = group.ColumnChunks()[leaf].Pages()
		}
		s.left = group.NumRows()
	}
	rows := &parquetBlock{columns: s.columns, values: map[int][]parquet.Value{}, row: s.row, rows: int(min(s.left, int64(s.blockRows)))}
	for leaf, cursor := range s.leaves {
		if rows.values[leaf], err = cursor.read(rows.rows); err != nil {
			return nil, fmt.Errorf("the Parquet file is damaged: %v", err) //nolint:errorlint // an early EOF must not pass for the end
		}
	}
	s.left, s.row = s.left-int64(rows.rows), s.row+rows.rows
	return rows, nil
}

// A leafCursor reads the values of one column of one row group.
type leafCursor struct {
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
}

func (c *leafCursor) read(rows int) ([]parquet.Value, error) {
	values := make([]parquet.Value, rows)
	var kept []byte
	for filled := 0; filled < rows; {
		if c.values == nil {
			parquet.Release(c.page)
			var err error
			if c.page, err = c.pages.ReadPage(); err != nil {
				return nil, err
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(values[filled:])
		if errors.Is(err, io.EOF) || (n == 0 && err == nil) {
			c.values = nil
		} else if err != nil {
			return nil, err
		}
		// Bytes belong to the page, which is soon released.
		for i, value := range values[filled : filled+n] {
			if kind := value.Kind(); kind == parquet.ByteArray || kind == parquet.FixedLenByteArray {
				kept = append(kept, value.ByteArray()...)
				values[filled+i] = parquet.ByteArrayValue(kept[len(kept)-len(value.ByteArray()):])
			}
		}
		filled += n
	}
	return values, nil
}

func (c *leafCursor) close() error {
	if c.pages == nil {
		return nil
	}
	parquet.Release(c.page)
	pages := c.pages
	*c = leafCursor{}
	return pages.Close()
}

func (*parquetBlock) release() {}

func (b *parquetBlock) each(s *scratch, visit func(record)) {
	for row := range b.rows {
		s.cells = s.cells[:0]
		for _, column := range b.columns {
			cell := ""
			if values := b.values[column.leaf]; values != nil {
				cell = column.text(values[row])
			}
			s.cells = append(s.cells, cell)
		}
		visit(record{line: b.row + row + 1, cells: s.cells})
	}
}

// decode fills a batch with no detour through text, if the file's types are the fields'.
func (b *parquetBlock) decode(d *decoder) {
	for _, field := range d.fields {
		column := &b.columns[field.column]
		if field.kind != TextKind && (column.number == nil || len(field.more) > 0 || (column.time.Layout == "") != (field.Time.Layout == "")) {
			b.each(&d.scratch, d.add)
			return
		}
	}
	for f, field := range d.fields {
		column := &b.columns[field.column]
		var last parquet.Value
		for row, value := range b.values[column.leaf] {
			switch {
			case field.kind == TextKind && row > 0 && parquet.Equal(value, last):
				d.batch.Texts[f] = append(d.batch.Texts[f], d.batch.Texts[f][row-1])
			case field.kind == TextKind:
				d.batch.Texts[f], last = append(d.batch.Texts[f], d.parsers[f].word(column.text(value))), value
			default:
				d.batch.Numbers[f] = append(d.batch.Numbers[f], field.Time.fromUnits(column.finite(value)))
			}
		}
	}
	for row := range b.rows {
		d.batch.Lines = append(d.batch.Lines, b.row+row+1)
	}
}
