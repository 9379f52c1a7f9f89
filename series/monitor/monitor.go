package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/table"
)

const (
	// MinRows is the length of the shortest baseline.
	MinRows = 100
	// MaxCells bounds a baseline's rows times its sensors.
	MaxCells = 10_000_000
	// MaxBlame is the most sensors that a result or an episode names, but for an episode of stuck or constant ones.
	MaxBlame = 3
)

// A Baseline says which rows are healthy: those from the first up to one of three bounds.
type Baseline struct {
	Rows int `json:"rows,omitempty"`
	// Duration is in the unit of the times.
	Duration float64 `json:"duration,omitempty"`
	// Until is the time of the first row that is to be judged.
	Until *float64 `json:"until,omitempty"`
}

// Options are the settings of a Monitor. Only Baseline is needed.
type Options struct {
	Baseline Baseline `json:"baseline"`
	// Threshold is the score over which a row alarms; zero means 1. A lower one finds faults sooner,
	// and gives more false alarms.
	Threshold float64 `json:"threshold"`
	// Times says what the times are. Only dates, which are seconds since 1970, have seasons.
	Times table.TimeFormat `json:"times"`
}

// A Result is the judgement of one row. Its slices last until the next Update.
type Result struct {
	// Judged is false for a row of the baseline.
	Judged bool
	Alarm  bool
	// Began says that this is the first alarm of an episode.
	Began bool
	// Score is the highest of the control charts', each of which is 1 at its limit.
	Score float64
	// Kind and Blame are set for an alarm. Blame indexes the sensors, worst first.
	Kind  Kind
	Blame []int
	// Ended are the episodes that this row has shown to be over.
	Ended []Episode
	// Learned is set on the row with which the baseline was learned.
	Learned *Report
}

// A Monitor judges rows against a healthy baseline.
type Monitor struct {
	names   []string
	options Options
	// length is the baseline's number of rows, or zero until that is known.
	length int
	// recent holds the baseline while it is gathered, and then as many of the latest rows, for Accept.
	recent []row
	gap    bool // before the next row

	// The rest is nil until the baseline is learned.
	detector *detector
	runs     *runs
	episode  *episode

	readings []float64
}

// A row is one of the input's.
type row struct {
	time     float64
	values   []float64
	afterGap bool
}

// New returns a monitor of the named sensors, which has yet to see its baseline.
func New(names []string, options Options) (*Monitor, error) {
	if len(names) == 0 || len(names) > series.MaxVariables {
		return nil, fmt.Errorf("a monitor takes 1 to %d sensors, not %d", series.MaxVariables, len(names))
	}
	m := &Monitor{names: slices.Clone(names), options: options, length: options.Baseline.Rows, readings: make([]float64, len(names))}
	switch b := options.Baseline; {
	case b.Rows != 0 && b.Duration == 0 && b.Until == nil:
		if err := m.checkLength(b.Rows); err != nil {
			return nil, err
		}
	case b.Rows == 0 && b.Duration > 0 && isFinite(b.Duration) && b.Until == nil:
	case b.Rows == 0 && b.Duration == 0 && b.Until != nil && isFinite(*b.Until):
	default:
		return nil, errors.New("a baseline needs one bound: a number of rows, a duration or a time")
	}
	if err := m.SetThreshold(cmp.Or(options.Threshold, 1)); err != nil {
		return nil, err
	}
	return m, nil
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (m *Monitor) checkLength(rows int) error {
	if rows < MinRows {
		return fmt.Errorf("a baseline of %d rows is too short: it needs at least %d, and is better with %d or more", rows, MinRows, advisedRows(len(m.names)))
	}
	if most := MaxCells / len(m.names); rows > most {
		return fmt.Errorf("the baseline is too long: with %d sensors the limit is %d rows", len(m.names), most)
	}
	return nil
}

// Names returns the sensors' names, which the caller must not change.
func (m *Monitor) Names() []string { return m.names }

// Options returns the settings in force.
func (m *Monitor) Options() Options { return m.options }

// SetThreshold changes Options.Threshold from the next row on.
func (m *Monitor) SetThreshold(threshold float64) error {
	if !(threshold > 0 && isFinite(threshold)) {
		return fmt.Errorf("the threshold must be a positive number, not %v", threshold)
	}
	m.options.Threshold = threshold
	return nil
}

// Ready reports whether the baseline has been learned.
func (m *Monitor) Ready() bool { return m.detector != nil }

// Gathered returns how many rows of the baseline have come, and how many it needs: zero if a time is to end it.
func (m *Monitor) Gathered() (rows, needed int) { return len(m.recent), m.length }

// Break says that rows are missing before the next, which is then not forecast from the last.
func (m *Monitor) Break() { m.gap = true }

// Update takes the next row: a value for each sensor, at time t. An infinite value counts as missing.
// The row that ends the baseline takes longer, and is the only one that heeds ctx. After an error
// the monitor is as it was.
func (m *Monitor) Update(ctx context.Context, t float64, values []float64) (result Result, err error) {
	if len(values) != len(m.names) {
		return result, fmt.Errorf("the row has %d values, for %d sensors", len(values), len(m.names))
	}
	if !isFinite(t) {
		return result, fmt.Errorf("the row's time is %v", t)
	}
	if !m.Ready() && m.isPastBaseline(t) {
		result.Learned, err = m.learn(ctx, m.recent)
		if err != nil {
			return result, err
		}
	}
	next := row{time: t, afterGap: m.gap}
	if m.Ready() {
		next.values = m.recent[0].values
		m.recent = m.recent[1:]
	}
	next.values = append(next.values[:0], values...)
	for i, x := range values {
		if !isFinite(x) {
			next.values[i] = math.NaN()
		}
	}
	rows := append(m.recent, next) //nolint:gocritic // kept only if all goes well
	switch {
	case m.Ready():
		m.judge(next, &result)
	case len(rows) == m.length:
		result.Learned, err = m.learn(ctx, rows)
	case len(rows) > MinRows:
		err = m.checkLength(len(rows))
	}
	if err == nil {
		m.recent, m.gap = rows, false
	}
	return result, err
}

func (m *Monitor) isPastBaseline(t float64) bool {
	switch b := m.options.Baseline; {
	case m.length > 0:
		return false
	case b.Until != nil:
		return t >= *b.Until
	default:
		return len(m.recent) > 0 && t >= m.recent[0].time+b.Duration
	}
}

// judge leaves stuck sensors out of the charts, so that one of them hides no other fault.
func (m *Monitor) judge(r row, result *Result) {
	threshold := m.options.Threshold
	copy(m.readings, r.values)
	runs := m.runs.update(r.time, m.readings, threshold)
	if m.episode.beganWithin(runs.stuckRows) {
		// The charts had only seen the sensor stick.
		m.episode.clear()
		m.detector.restart()
	}
	r.values = m.readings
	score := m.detector.update(r, threshold)
	var found diagnosis
	if score > threshold {
		found = m.detector.diagnose(m.episode.age(), threshold)
	}
	result.Began = runs.began || found.kind != Healthy && !m.episode.isOpen()
	result.Ended = append(runs.ended, m.episode.update(found)...) //nolint:gocritic // runs is not used again
	result.Kind, result.Blame = found.kind, m.detector.model.columnsOf(found.blame)
	if found.kind == Healthy {
		result.Kind, result.Blame = m.runs.blame()
	}
	result.Judged = true
	result.Alarm, result.Score = result.Kind != Healthy, max(score, runs.score)
}

// Ongoing returns the episodes that have not ended, as they now stand, oldest first.
func (m *Monitor) Ongoing() []Episode {
	if !m.Ready() {
		return nil
	}
	episodes := m.runs.ongoing()
	if m.episode.isOpen() {
		episodes = append(episodes, m.episode.summary())
	}
	slices.SortStableFunc(episodes, func(a, b Episode) int { return cmp.Compare(a.Start, b.Start) })
	return episodes
}

// Accept takes the present as healthy, and returns the episodes that this ends. The new baseline is as long
// as the first. It is made of the latest rows, back to the start of the newest of those episodes. If
// they are enough it is learned at once, and has a report; if not, the next rows complete it.
func (m *Monitor) Accept(ctx context.Context) (ended []Episode, learned *Report, err error) {
	if !m.Ready() {
		return nil, nil, nil
	}
	ended = m.Ongoing()
	first := 0
	for len(ended) > 0 && first < len(m.recent) && m.recent[first].time < ended[len(ended)-1].Start {
		first++
	}
	if first > 0 {
		m.recent, m.detector = m.recent[first:], nil
		return ended, nil, nil
	}
	learned, err = m.learn(ctx, m.recent)
	if err != nil {
		return nil, nil, err
	}
	return ended, learned, nil
}
