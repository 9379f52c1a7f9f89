package session

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/covary-go/covary/internal/atomicfile"
	"github.com/covary-go/covary/internal/option"
	"github.com/covary-go/covary/internal/series/statefile"
	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series/monitor"
	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

var monitorFormat = statefile.Format{Name: "covary series monitor state", Version: 1, Corrupt: monitor.ErrCorruptState}

// monitorSettings is the first line of the body of a monitor's state file. The monitor's own bytes follow.
type monitorSettings struct {
	Reading *panel.Bookmark `json:"reading"`
}

// ErrNoBaseline means that a new monitor was not told which rows are healthy.
var ErrNoBaseline = errors.New("a new monitor needs a baseline")

// A MonitorSource is the rows for a monitor, and its settings.
type MonitorSource struct {
	// Paths and Reading are as for panel.Open, but that the session sets Resume.
	Paths   []string
	Reading panel.Options
	// Baseline is a number of rows, a duration such as 12h or 14d, or the time of the first row to judge,
	// as the input writes it or as an ISO date. A resumed monitor needs none, and refuses another.
	Baseline string
	// Threshold, unless zero, becomes monitor.Options.Threshold. A state remembers it.
	Threshold float64
	// Accept has Run call monitor.Monitor.Accept before the first new row.
	Accept bool
}

// A MonitorSession is a monitor, the rows that it is to judge, and perhaps its state file. Call
// [OpenMonitor], Start, Run, Save and Close, in that order. Rows that the state has seen are skipped,
// even if they have been revised.
type MonitorSession struct {
	files
	saved   monitorSettings
	monitor *monitor.Monitor
	accept  bool
}

// OpenMonitor is [Open] for a monitor. A damaged file gives [monitor.ErrCorruptState].
func OpenMonitor(ctx context.Context, path string, options Options) (*MonitorSession, error) {
	s := &MonitorSession{files: files{path: path, options: options}}
	if err := s.openState(ctx, s.parse); err != nil {
		return nil, err
	}
	return s, nil
}

// Monitor returns the monitor, which only Run may update. Before Start it is the saved one, or nil.
func (s *MonitorSession) Monitor() *monitor.Monitor { return s.monitor }

// Start opens the source, and makes the monitor unless it was resumed. Call it once.
func (s *MonitorSession) Start(ctx context.Context, source MonitorSource) (err error) {
	switch {
	case source.Accept && !s.resumed:
		return errors.New("there is no state of an earlier run, so there is nothing to accept")
	case source.Baseline == "" && !s.resumed:
		return ErrNoBaseline
	}
	source.Reading.Resume = s.saved.Reading
	if err := s.openReader(ctx, source.Paths, source.Reading); err != nil {
		return err
	}
	options := monitor.Options{Times: s.reader.TimeFormat()}
	if s.resumed {
		options = s.monitor.Options()
	}
	if source.Baseline != "" {
		options.Baseline, err = parseBaseline(source.Baseline, options.Times)
	}
	switch {
	case err != nil && len(s.reader.Head(0)) == 0:
		err = errNoRows // so there are no times to read the baseline by
	case err != nil:
	case !s.resumed:
		s.monitor, err = monitor.New(s.reader.Names(), options)
	case !reflect.DeepEqual(options.Baseline, s.monitor.Options().Baseline):
		err = fmt.Errorf("%s was made with another baseline: give none, or start another state", s.path)
	}
	if err == nil && source.Threshold != 0 {
		err = s.monitor.SetThreshold(source.Threshold)
	}
	s.accept, s.caughtUp = source.Accept, err == nil
	return err
}

func parseBaseline(text string, times table.TimeFormat) (monitor.Baseline, error) {
	if rows, err := strconv.Atoi(text); err == nil && rows > 0 {
		return monitor.Baseline{Rows: rows}, nil
	}
	var span track.Span
	isSpan := span.UnmarshalText([]byte(text)) == nil
	if isSpan && span.Seconds {
		if !times.Dated() && times.PerSecond == 0 {
			return monitor.Baseline{}, fmt.Errorf("the input's times are not dates: give the baseline as a number of rows, or say how to read them with %w", option.TimeFormat)
		}
		return monitor.Baseline{Duration: span.Value}, nil
	}
	_, notNumber := strconv.ParseFloat(text, 64)
	if t, err := times.Parse(text); err == nil && notNumber != nil && !math.IsNaN(t) {
		return monitor.Baseline{Until: &t}, nil
	}
	return monitor.Baseline{}, fmt.Errorf("the baseline %q is not a number of rows, a duration such as 14d, or a time like the input's", text)
}

// MonitorHooks are what Run does with the monitor's findings. Any may be nil.
type MonitorHooks struct {
	// After is called for every new row, judged or not. The slices are used again for the next.
	After func(panel.Row, monitor.Result) error
	// Ended is given each episode once it is over. For the others, see monitor.Monitor.Ongoing.
	Ended func(monitor.Episode) error
}

// Run gives the monitor every new row. Call it once, after Start. If ctx ends it, the session can still be saved.
// Without a state, it is an error for the input to end within the baseline.
func (s *MonitorSession) Run(ctx context.Context, hooks MonitorHooks) error {
	if !s.caughtUp {
		return errors.New("the session has not started")
	}
	if s.accept {
		if err := s.acceptPresent(ctx, hooks); err != nil {
			return err
		}
	}
	times, judged := s.newTimeCheck(), false
	for row, err := range s.reader.Rows() {
		if err != nil {
			return err
		}
		s.caughtUp = false
		if err := times.check(row); err != nil {
			return s.leftAsItWas(err)
		}
		if row.AfterGap {
			s.monitor.Break()
		}
		result, err := s.monitor.Update(ctx, row.Time, row.Values)
		if err != nil {
			return err
		}
		s.caughtUp, judged = true, judged || result.Judged
		err = s.announce(result.Ended, result.Learned, hooks)
		if err == nil && hooks.After != nil {
			err = hooks.After(row, result)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return s.finish(judged)
}

func (s *MonitorSession) acceptPresent(ctx context.Context, hooks MonitorHooks) error {
	ended, learned, err := s.monitor.Accept(ctx)
	if err != nil {
		return s.leftAsItWas(err)
	}
	if rows, needed := s.monitor.Gathered(); learned == nil && needed > 0 {
		s.notef("the new baseline has %d rows so far, and the next %d will complete it and not be judged", rows, needed-rows)
	}
	return s.announce(ended, learned, hooks)
}

func (s *MonitorSession) announce(ended []monitor.Episode, learned *monitor.Report, hooks MonitorHooks) error {
	if learned != nil {
		s.noteBaseline(learned)
	}
	for n := 0; n < len(ended) && hooks.Ended != nil; n++ {
		if err := hooks.Ended(ended[n]); err != nil {
			return err
		}
	}
	return nil
}

// Save replaces the state file in one step, if there is one, on the same terms as [Session.Save].
func (s *MonitorSession) Save() error {
	if s.path == "" {
		return nil
	}
	mark, err := s.bookmarkToSave()
	if err != nil {
		return err
	}
	settings, err := json.Marshal(monitorSettings{mark})
	if err != nil {
		return err
	}
	state, err := s.monitor.MarshalBinary()
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(s.path, monitorFormat.Seal(slices.Concat(settings, []byte("\n"), state)))
}

func (s *MonitorSession) parse(data []byte) error {
	body, _, err := monitorFormat.Unseal(data)
	if err != nil {
		return err
	}
	line, state, _ := bytes.Cut(body, []byte("\n"))
	if json.Unmarshal(line, &s.saved) != nil || s.saved.Reading == nil {
		return monitor.ErrCorruptState
	}
	s.monitor, err = monitor.Restore(state)
	if err == nil && !slices.Equal(s.monitor.Names(), s.saved.Reading.Variables) {
		return monitor.ErrCorruptState
	}
	return err
}
