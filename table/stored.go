package table

import (
	"errors"
	"io"
	"iter"
)

// storedRows is a block of rows that were taken apart as they were read.
type storedRows []record

func (rows storedRows) each(_ *scratch, visit func(record)) {
	for _, row := range rows {
		visit(row)
	}
}

func (storedRows) release() {}

// A rowSource is the source of a format that one thread must parse. Its rows own their cells.
type rowSource struct {
	pull func() (record, error, bool)
	err  error
}

// useRows makes rows the reader's source, and returns the first of them as a sample.
func (r *Reader) useRows(rows iter.Seq2[record, error]) ([]sampled, error) {
	pull, stop := iter.Pull2(rows)
	r.closers = append(r.closers, func() error { stop(); return nil })
	r.source = &rowSource{pull: pull}
	first, err := r.source.next()
	if errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	r.ahead = append(r.ahead, first)
	var sample []sampled
	known := classifier{}
	first.each(nil, func(row record) {
		if s := known.sample(row); s.filled > 0 {
			sample = append(sample, s)
		}
	})
	return sample, nil
}

func (s *rowSource) next() (block, error) {
	var rows storedRows
	for cells := 0; s.err == nil && !sampleIsFull(len(rows), cells); {
		row, err, ok := s.pull()
		if s.err = err; !ok {
			s.err = io.EOF
		} else if err == nil {
			rows, cells = append(rows, row), cells+len(row.cells)
		}
	}
	if len(rows) == 0 {
		return nil, s.err
	}
	return rows, nil
}
