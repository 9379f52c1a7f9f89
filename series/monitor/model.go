package monitor

import (
	"context"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/series/season"
)

const (
	// maxSigmas bounds a standardised reading, so that no sum overflows.
	maxSigmas = 1e9
	// explainedPrecision is that of a level whose variance the others explain three quarters of.
	explainedPrecision = 4
)

// A model is what healthy rows look like, for the sensors that vary.
type model struct {
	calendar calendar
	sensors  []sensor
	// levels and residuals are both standardised.
	levels, residuals *gaussian
	// shrinkage is that of the residuals' covariance.
	shrinkage float64
}

type sensor struct {
	column int // of the input
	// The mean and the deviation about it are in the unit (reading - origin) / unit.
	origin, unit float64
	mean         mean
	deviation    float64
	forecast     autoregression
	wanders      bool
}

func (s *sensor) rescale(x float64) float64 { return (x/2 - s.origin/2) / s.unit * 2 }

// columnsOf turns indices of the model's sensors into those of the input's.
func (m *model) columnsOf(sensors []int) (columns []int) {
	for _, i := range sensors {
		columns = append(columns, m.sensors[i].column)
	}
	return columns
}

// An observation is a row as the model sees it. Each slice has a number for each sensor, in standard deviations.
type observation struct {
	time float64
	// level is about the mean, and residual about the autoregression's forecast.
	level, residual []float64
	// These are about what the other sensors imply. adjustedLevel is missing unless they explain most of it.
	adjustedLevel, adjustedResidual []float64
}

func newObservation(d int) observation {
	return observation{level: make([]float64, d), residual: make([]float64, d), adjustedLevel: make([]float64, d), adjustedResidual: make([]float64, d)}
}

// observe fills o and moves the lags on. It returns Hotelling's T² of the residuals, to which a missing one
// adds its expected 1, or NaN if all are missing.
func (m *model) observe(r row, lags []lags, o *observation) (distance float64) {
	phases := m.calendar.phases(r.time)
	o.time = r.time
	for i := range m.sensors {
		s := &m.sensors[i]
		if r.afterGap {
			lags[i].forget()
		}
		y := (s.rescale(r.values[s.column]) - s.mean.at(phases)) / s.deviation
		o.level[i] = min(max(y, -maxSigmas), maxSigmas)
		o.residual[i] = s.forecast.residual(o.level[i], &lags[i])
	}
	m.levels.condition(o.level, o.adjustedLevel)
	for i := range m.sensors {
		// Without the sensors that explain it best, an adjusted level is another quantity.
		if full := m.levels.precision.At(i, i); full < explainedPrecision || m.levels.marginal[i] < full/2 {
			o.adjustedLevel[i] = math.NaN()
		}
	}
	distance = m.residuals.condition(o.residual, o.adjustedResidual)
	if len(m.residuals.missing) == len(m.sensors) {
		return math.NaN()
	}
	return distance + float64(len(m.residuals.missing))
}

func newLags(d int) []lags {
	var unknown lags
	unknown.forget()
	return slices.Repeat([]lags{unknown}, d)
}

// A fit is a model, with what is needed to fit it again without a fold.
type fit struct {
	*model
	sample                *sample
	persistence           []persistence
	levelFit, residualFit *covarianceFit
}

func fitModel(ctx context.Context, s *sample) (f *fit, err error) {
	f = &fit{model: &model{calendar: s.calendar}, sample: s}
	var levels, residuals [][]float64
	for _, column := range s.varying {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		level, residual := f.addSensor(column)
		levels, residuals = append(levels, level), append(residuals, residual)
	}
	f.levelFit, f.levels, err = fitCovariance(ctx, s, levels)
	if err != nil {
		return nil, err
	}
	f.residualFit, f.residuals, err = fitCovariance(ctx, s, residuals)
	if err != nil {
		return nil, err
	}
	f.shrinkage = f.residualFit.shrinkage
	return f, nil
}

// addSensor fits one column, and returns its standardised levels and residuals.
func (f *fit) addSensor(column int) (levels, residuals []float64) {
	rows := f.sample.rows
	_, values := present(columnOf(rows, column))
	s := sensor{column: column, origin: median(values), unit: min(slices.Max(values)-slices.Min(values), math.MaxFloat64)}
	values = f.rescaled(&s)
	s.mean, levels = f.sample.fitMean(values, f.sample.chooseKnots(values), noFold)
	s.deviation = max(minResidual, math.Sqrt(momentsOf(levels).meanSquare()))
	for n := range levels {
		levels[n] /= s.deviation
	}
	var p persistence
	s.forecast, p = fitAutoregression(levels, rows)
	s.wanders = p.wanders()
	var l lags
	for n, y := range levels {
		if n == 0 || rows[n].afterGap {
			l.forget()
		}
		residuals = append(residuals, s.forecast.residual(y, &l))
	}
	f.sensors, f.persistence = append(f.sensors, s), append(f.persistence, p)
	return levels, residuals
}

func (f *fit) rescaled(s *sensor) []float64 {
	values := columnOf(f.sample.rows, s.column)
	for n, x := range values {
		values[n] = s.rescale(x)
	}
	return values
}

// without returns the model whose means and covariances have not seen a fold.
func (f *fit) without(ctx context.Context, fold int) (_ *model, err error) {
	m := *f.model
	m.sensors = slices.Clone(m.sensors)
	for i := range m.sensors {
		s := &m.sensors[i]
		var knots [len(season.Cycles)]int
		for k, profile := range s.mean.profiles {
			knots[k] = len(profile)
		}
		s.mean, _ = f.sample.fitMean(f.rescaled(s), knots, fold)
	}
	m.levels, err = f.levelFit.without(ctx, fold)
	if err != nil {
		return nil, err
	}
	m.residuals, err = f.residualFit.without(ctx, fold)
	return &m, err
}

// replay calls use with each row of the sample, as the model sees it.
func (f *fit) replay(use func(n int, o *observation)) {
	lags, o := newLags(len(f.sensors)), newObservation(len(f.sensors))
	for n, r := range f.sample.rows {
		f.observe(r, lags, &o)
		use(n, &o)
	}
}

func (f *fit) describe(report *Report) {
	report.Absent, report.Constant = f.sample.absent, f.sample.constant
	for _, s := range f.sensors {
		if s.wanders {
			report.Wandering = append(report.Wandering, s.column)
		}
		for k, list := range []*[]int{&report.Daily, &report.Weekly} {
			if len(s.mean.profiles[k]) > 0 {
				*list = append(*list, s.column)
			}
		}
	}
}
