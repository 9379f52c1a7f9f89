package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/table"
)

// Hooks are what else Run does with each row. Any may be nil.
type Hooks struct {
	// Network is one over the session's filter. It learns too, but is not saved.
	Network *series.Network
	// Backtest is given the rows too, on a thread of its own.
	Backtest *series.Backtest
	// Before is called while the filter's forecast is still that for the row.
	Before func() error
	// After is called once the filter has learned the row. The slices are used again for the next.
	After func(panel.Row, series.Result) error
}

// Run gives the filter every new row. Call it once, after Start. If ctx ends it, the session can still be saved.
func (s *Session) Run(ctx context.Context, hooks Hooks) error {
	if hooks.Network != nil {
		return s.run(ctx, hooks.Network, hooks)
	}
	return s.run(ctx, s.filter, hooks)
}

// RunBacktest is Run for a backtest alone, whose first filter becomes the session's. There must be no state.
func (s *Session) RunBacktest(ctx context.Context, test *series.Backtest) error {
	if s.path != "" {
		return errors.New("a backtest cannot be saved in a state")
	}
	s.filter = test.Filter(0)
	return s.run(ctx, test, Hooks{})
}

func (s *Session) run(ctx context.Context, model learner, hooks Hooks) error {
	if !s.caughtUp {
		return errors.New("the session has not started")
	}
	notes := &rowNotes{Session: s, counts: map[string]int{}, begun: s.filter.Ready()}
	beside := backgroundTest{test: hooks.Backtest, format: s.reader.TimeFormat(), serial: s.options.Threads == 1}
	defer beside.running.Wait()
	for row, err := range s.reader.Rows() {
		if err != nil {
			return err
		}
		s.caughtUp = false
		result, err := s.learn(model, row, hooks.Before)
		if err != nil {
			return err
		}
		s.caughtUp = true
		notes.take(row, result)
		beside.add(ctx, row)
		if hooks.After != nil {
			err = hooks.After(row, result)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	beside.flush(ctx)
	beside.running.Wait()
	if beside.err != nil {
		return beside.err
	}
	return notes.finish()
}

func (s *Session) learn(model learner, row panel.Row, before func() error) (result series.Result, err error) {
	if before != nil {
		if err := before(); err != nil {
			return result, err
		}
	}
	if err := s.check.checkNew(row); err != nil {
		return result, s.leftAsItWas(err)
	}
	if s.log != nil {
		if err := s.log.add(s.filter, row); err != nil {
			return result, err
		}
	}
	result, err = update(model, row, s.reader.TimeFormat())
	if err != nil {
		return result, fmt.Errorf("at %s: %w", s.reader.TimeFormat().Format(row.Time), err)
	}
	return result, nil
}

// A learner is a filter, a network or a backtest.
type learner interface {
	Break()
	UpdateAt(at time.Time, row []float64) (series.Result, error)
}

// update gives a learner a row, with its time if that is a date. No return spans a gap.
func update(model learner, row panel.Row, format table.TimeFormat) (series.Result, error) {
	if row.AfterGap {
		model.Break()
	}
	var at time.Time
	if format.Dated() {
		at = format.Local(row.Time)
	}
	return model.UpdateAt(at, row.Values)
}

// A backgroundTest runs a backtest, if there is one, a block of rows behind the filter.
type backgroundTest struct {
	test    *series.Backtest
	format  table.TimeFormat
	serial  bool
	block   []panel.Row
	running sync.WaitGroup
	err     error
}

func (b *backgroundTest) add(ctx context.Context, row panel.Row) {
	if b.test == nil {
		return
	}
	row.Values = slices.Clone(row.Values)
	b.block = append(b.block, row)
	if len(b.block) == 64 {
		b.flush(ctx)
	}
}

func (b *backgroundTest) flush(ctx context.Context) {
	block := b.block
	b.block = nil
	b.running.Wait()
	b.running.Go(func() {
		for n := 0; n < len(block) && b.err == nil; n++ {
			_, err := update(b.test, block[n], b.format)
			b.err = cmp.Or(err, ctx.Err())
		}
	})
	if b.serial {
		b.running.Wait()
	}
}
