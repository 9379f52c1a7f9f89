package mean

import (
	"math"
	"slices"
)

// boundSigmas, times a variable's standard deviation, is how much further than its history a path may take it. Least
// squares can give a root just outside the unit circle, which would otherwise rule a long horizon.
const boundSigmas = 6

// A path runs the model on from its present state with no more surprises, and learns nothing.
type path struct {
	model     *Model
	variables []pathVariable
	// crossRow holds the regressors of the cross regression, or is nil if that has no weight.
	crossRow []float64
	// impulse is added to the first row.
	impulse []float64

	rows int
	now  float64
	sums []float64 // of the rows so far

	// Scratch.
	regressors, surprises []float64
}

// A pathVariable holds its values about the short autoregression's level.
type pathVariable struct {
	short autoregression
	// history is nil unless the long autoregression has weight.
	history *history
	// The long autoregression's centre, and the running mean, about that level.
	centre, average float64
	own, bound      float64
}

// newPath returns the path of the expected rows.
func (m *Model) newPath() *path {
	m.prepare()
	d := len(m.variables)
	p := &path{
		model: m, variables: make([]pathVariable, d), now: m.now,
		impulse: make([]float64, d), sums: make([]float64, d), regressors: make([]float64, ownRegressors), surprises: make([]float64, d),
	}
	if m.crossed() {
		p.crossRow = slices.Clone(m.cross.regression.row)
	}
	for i := range m.variables {
		v, level := &m.variables[i], m.variables[i].short.level()
		p.variables[i] = pathVariable{short: v.short, average: v.short.average - level, bound: math.Inf(1)}
		bound := math.Abs(v.mean-level) + boundSigmas*math.Sqrt(max(v.short.variance, v.noise()))
		if v.longWeight() > 0 {
			p.variables[i].history = v.long.history.clone()
			p.variables[i].centre = v.long.centre - level
			p.variables[i].bound = bound + math.Abs(v.long.centre-level) + v.long.history.extent()
		} else if m.crossed() {
			p.variables[i].bound = bound
		}
	}
	return p
}

// newResponse returns a path that stays at zero but for its impulse.
func (m *Model) newResponse() *path {
	p := m.newPath()
	clear(p.crossRow)
	for i := range p.variables {
		v := &p.variables[i]
		*v = pathVariable{short: autoregression{phi: v.short.phi}, history: v.history, bound: v.bound}
		if v.history != nil {
			v.history.clear()
		}
	}
	return p
}

// run goes on until the path has that many rows.
func (p *path) run(rows int) {
	m := p.model
	for ; p.rows < rows; p.rows++ {
		at := phaseAt(&m.clock, p.now)
		p.now = m.clock.Next(p.now)
		p.forecastOwn(&at)
		for i := range p.surprises {
			p.surprises[i] = p.impulse[i]
			if p.crossRow != nil {
				p.surprises[i] += m.cross.recordAfter(p.rows).evidence.weight() * m.cross.predict(i, p.crossRow)
			}
		}
		clear(p.impulse)
		for i := range p.variables {
			v := &p.variables[i]
			y := clip(v.own+p.surprises[i], v.bound)
			if math.Abs(y) < 1e-250 {
				y = 0 // subnormal numbers are slow
			}
			p.sums[i] += y
			p.surprises[i] = y - v.own
			v.short.lag = [2]float64{y, v.short.lag[0]}
			if v.history != nil {
				v.history.push(y-v.centre, &at)
			}
		}
		if p.crossRow != nil {
			m.cross.push(p.crossRow, p.surprises)
		}
	}
}

// forecastOwn forecasts each variable from its own past.
func (p *path) forecastOwn(at *phase) {
	for i := range p.variables {
		v := &p.variables[i]
		v.own = v.short.deviation()
		if v.history != nil {
			long := p.model.variables[i].long
			v.history.regressors(p.regressors, at)
			v.own += long.evidence.weight() * (v.centre + long.regression.predict(0, p.regressors) - v.own)
		}
		if p.crossRow != nil && p.model.cross.members[i] {
			p.crossRow[i] = v.own - v.average
		}
	}
}
