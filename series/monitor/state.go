package monitor

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/record"
	"github.com/covary-go/covary/internal/series/season"
	"github.com/covary-go/covary/internal/series/statefile"
)

// ErrCorruptState means that bytes are not a monitor's state, or have been damaged.
var ErrCorruptState = errors.New("it is not a monitor's state, or is damaged")

var stateFormat = statefile.Format{Name: "covary monitor", Version: 1, Corrupt: ErrCorruptState}

// stateSettings is a line of JSON, which a record follows.
type stateSettings struct {
	Names   []string `json:"names"`
	Options Options  `json:"options"`
}

// MarshalBinary returns all that the monitor holds, with its names and options. Once the baseline is
// learned, its size does not grow.
func (m *Monitor) MarshalBinary() ([]byte, error) {
	settings, err := json.Marshal(stateSettings{m.names, m.options})
	if err != nil {
		return nil, err
	}
	return stateFormat.Seal(record.Save(m.state).Append(append(settings, '\n'))), nil
}

// Restore returns the monitor that MarshalBinary saved. It carries on bit for bit as that one would
// have on the same processor.
func Restore(data []byte) (*Monitor, error) {
	body, _, err := stateFormat.Unseal(data)
	if err != nil {
		return nil, err
	}
	line, body, _ := bytes.Cut(body, []byte("\n"))
	var settings stateSettings
	if json.Unmarshal(line, &settings) != nil {
		return nil, ErrCorruptState
	}
	m, err := New(settings.Names, settings.Options)
	saved, rest, ok := record.Cut(body)
	if err != nil || !ok || len(rest) > 0 || !record.Load(saved, m.state) {
		return nil, ErrCorruptState
	}
	return m, nil
}

// bounded passes a count or an index. One that is out of range fails the load, and is made harmless until then.
func bounded(c *record.Codec, name string, value *int, least, most int) {
	c.Int(name, value)
	c.Require(*value >= least && *value <= most)
	*value = max(least, min(*value, most))
}

// maxCount leaves room to count on.
const maxCount = math.MaxInt / 2

func (m *Monitor) state(c *record.Codec) {
	d := len(m.names)
	rows, ready := len(m.recent), m.Ready()
	bounded(c, "baseline.rows", &m.length, 0, MaxCells/d)
	bounded(c, "recent.rows", &rows, 0, MaxCells/d)
	c.Bool("gap", &m.gap)
	c.Bool("ready", &ready)
	for len(m.recent) < rows {
		m.recent = append(m.recent, row{values: make([]float64, d)})
	}
	for n := range m.recent {
		c.Float("recent.time", &m.recent[n].time)
		c.Floats("recent.values", m.recent[n].values)
		c.Bool("recent.after_gap", &m.recent[n].afterGap)
	}
	if !ready {
		c.Require(m.length == 0 || rows < m.length)
		return
	}
	c.Require(rows == m.length && rows >= MinRows)
	fitted := &model{calendar: calendar{times: m.options.Times}}
	if !c.Reading() {
		fitted = m.detector.model
	}
	fitted.state(c, d)
	if c.Reading() {
		if fitted.levels == nil || fitted.residuals == nil {
			c.Require(false)
			return
		}
		m.detector, m.runs = newDetector(fitted, rows), &runs{sensors: make([]run, d)}
		m.episode = newEpisode(m.detector)
	}
	m.detector.state(c)
	m.runs.state(c)
	m.episode.state(c)
}

func (m *model) state(c *record.Codec, columns int) {
	d := len(m.sensors)
	bounded(c, "model.sensors", &d, 1, columns)
	if c.Reading() {
		m.sensors = make([]sensor, d)
	}
	c.Float("model.clock_offset", &m.calendar.offset)
	c.Float("model.shrinkage", &m.shrinkage)
	for i := range m.sensors {
		s := &m.sensors[i]
		bounded(c, "sensor.column", &s.column, 0, columns-1)
		c.Float("sensor.origin", &s.origin)
		c.Float("sensor.unit", &s.unit)
		c.Float("sensor.level", &s.mean.level)
		c.Float("sensor.deviation", &s.deviation)
		c.Bool("sensor.wanders", &s.wanders)
		c.Floats("autoregression.coefficients", s.forecast.coefficients[:])
		c.Float("autoregression.deviation", &s.forecast.deviation)
		c.Int("autoregression.spacing", &s.forecast.spacing)
		for k, cycle := range season.Cycles {
			knots := len(s.mean.profiles[k])
			bounded(c, "profile.knots", &knots, 0, int(cycle)/minKnotSpacing)
			if c.Reading() {
				s.mean.profiles[k] = make(profile, knots)
			}
			c.Floats("profile.values", s.mean.profiles[k])
		}
	}
	gaussianState(c, "model.levels", &m.levels, d)
	gaussianState(c, "model.residuals", &m.residuals, d)
}

func gaussianState(c *record.Codec, name string, g **gaussian, d int) {
	if !c.Reading() {
		matrixState(c, name, (*g).covariance)
		return
	}
	covariance := linalg.New(d)
	matrixState(c, name, covariance)
	*g = newGaussian(covariance)
}

func matrixState(c *record.Codec, name string, m *linalg.Matrix) {
	c.Symmetric(name, m.Data, m.N, m.Stride)
}

func (d *detector) state(c *record.Codec) {
	bounded(c, "detector.rows", &d.rows, MinRows, maxCount)
	bounded(c, "detector.quiet", &d.quiet, 0, maxCount)
	for i := range d.lags {
		c.Floats("lags.values", d.lags[i].values[:])
		c.Int("lags.age", &d.lags[i].age)
	}
	for k := range d.charts {
		chart := &d.charts[k]
		c.Floats(chart.name+".average", chart.average)
		c.Floats(chart.name+".centre", chart.centre)
		c.Floats(chart.name+".width", chart.width)
		c.Float(chart.name+".score", &chart.score)
		for _, width := range chart.width {
			c.Require(width > 0)
		}
	}
	c.Float("window.span", &d.window.span)
	matrixState(c, "window.covariance", d.window.covariance)
	for n := range historyRows {
		o := d.ago(n)
		c.Float("history.time", &o.time)
		c.Floats("history.level", o.level)
		c.Floats("history.residual", o.residual)
		c.Floats("history.adjusted_level", o.adjustedLevel)
		c.Floats("history.adjusted_residual", o.adjustedResidual)
	}
}

func (all *runs) state(c *record.Codec) {
	c.Float("run.last", &all.last)
	for i := range all.sensors {
		r := &all.sensors[i]
		c.Bool("run.constant", &r.constant)
		c.Float("run.value", &r.value)
		c.Float("run.limit", &r.limit)
		c.Int("run.rows", &r.rows)
		c.Float("run.start", &r.start)
		c.Bool("run.alarmed", &r.alarmed)
	}
}

func (e *episode) state(c *record.Codec) {
	rows := e.detector.rows
	bounded(c, "episode.last", &e.last, 0, rows)
	bounded(c, "episode.first", &e.first, 0, e.last)
	bounded(c, "episode.before", &e.before, 0, rows)
	c.Float("episode.start", &e.start)
	c.Float("episode.end", &e.end)
	c.Floats("episode.rows", e.rows[:])
	for kind := range kinds {
		c.Floats("episode.blame", e.blame[kind])
		for i := range e.sizes[kind] {
			c.Float("episode.size_count", &e.sizes[kind][i].count)
			c.Float("episode.size_sum", &e.sizes[kind][i].sum)
		}
	}
	if e.isOpen() {
		_, sensors := e.verdict()
		c.Require(e.before < e.first && sensors != nil)
	}
}
