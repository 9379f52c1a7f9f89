// Package mean forecasts each variable's mean, so that an engine sees only the surprises. docs/adaptive.md has
// the equations.
//
// Every variable has a short autoregression (autoregression.go). Where a test finds more in its surprises
// (screen.go), it also gets a long one with seasons (long.go), and all variables a regression on each other's
// lags (cross.go). Those count by their record (evidence.go), and are dropped where they do not pay.
package mean

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/series/record"
	"github.com/covary-go/covary/internal/series/season"
)

// A Model forecasts the means of a row.
type Model struct {
	zero      bool // it forecasts zero, and never learns
	variables []variable
	active    []bool // the caller's
	// At most one of these is set, and neither for one variable or very many.
	cross       *crossRegression
	crossScreen *crossScreen

	clock season.Clock
	now   float64 // the time of the next row, as expected or as told
	rows  int     // since the last tests

	// For the next row.
	prepared bool
	phase    phase

	// Scratch.
	surprises, standard []float64
}

type variable struct {
	short  autoregression
	long   *longAutoregression // or nil
	screen screen              // while there is no long

	// The next row's mean from its own past, and with the others'.
	own, mean float64
	// The factors by which errors in the lags raise the variances about those.
	ownInflation, inflation float64
}

// New returns a model for as many variables as active has, which always says those that have started and not
// stopped. If zero is set, the means are taken to be zero.
func New(active []bool, zero bool) *Model {
	d := len(active)
	m := &Model{zero: zero, variables: make([]variable, d), active: active, surprises: make([]float64, d), standard: make([]float64, d)}
	m.dropCross()
	return m
}

// dropCross goes back to testing for a cross regression.
func (m *Model) dropCross() {
	m.cross, m.prepared = nil, false
	if d := len(m.variables); d > 1 && d <= maxCrossVariables && !m.zero {
		m.crossScreen = newCrossScreen(d)
	}
}

// Start begins variable i from the moments of its first values, and returns their variance about its forecast.
func (m *Model) Start(i int, mean, variance float64, count int) float64 {
	short := autoregression{average: mean, variance: variance, noise: variance, count: float64(count)}
	if m.zero {
		short = autoregression{noise: variance + mean*mean}
	}
	m.variables[i], m.prepared = variable{short: short}, false
	return short.noise
}

// Stop says that variable i is no longer active.
func (m *Model) Stop(i int) {
	m.variables[i].long, m.prepared = nil, false
	if m.cross != nil && m.cross.members[i] {
		m.dropCross()
	}
}

// SetTime gives the time of the next row, by the wall clock. Rows that were due before it count as missing.
func (m *Model) SetTime(t float64) {
	if m.zero || t == m.now && m.clock.Running() {
		return
	}
	for skipped := range m.clock.Skipped(m.now, t) {
		m.skip(skipped)
	}
	m.now, m.prepared = t, false
	if !m.clock.Running() {
		m.clock.Add(t)
	}
}

// skip passes over a row that was due at time t. The short autoregressions know nothing of times.
func (m *Model) skip(t float64) {
	m.now, m.prepared = t, false
	m.prepare()
	for i := range m.variables {
		if v := &m.variables[i]; v.long != nil {
			v.learnLong(math.NaN(), false, &m.phase, t)
		}
	}
	if m.cross != nil {
		m.cross.skip()
	}
}

// prepare forecasts the next row.
func (m *Model) prepare() {
	if m.prepared {
		return
	}
	m.prepared, m.phase = true, phaseAt(&m.clock, m.now)
	for i := range m.variables {
		m.variables[i].prepare(&m.phase)
	}
	if m.cross == nil {
		return
	}
	forecasts := m.cross.forecasts()
	for i := range m.variables {
		forecasts[i] = 0
		if v := &m.variables[i]; m.cross.members[i] {
			forecasts[i] = v.own - v.short.average
		}
	}
	m.cross.prepare()
	weight := m.cross.recordAfter(0).evidence.weight()
	for i := range m.variables {
		m.variables[i].mean += weight * m.cross.fitted[i]
		m.variables[i].inflation *= m.cross.inflation(i)
	}
}

func (v *variable) prepare(at *phase) {
	v.own, v.ownInflation = v.short.level()+v.short.deviation(), v.short.inflation()
	if v.long != nil {
		v.long.prepare(at)
	}
	if weight := v.longWeight(); weight > 0 {
		v.own += weight * (v.long.centre + v.long.deviation - v.own)
		v.ownInflation += weight * (v.long.inflation - v.ownInflation)
	}
	v.mean, v.inflation = v.own, v.ownInflation
}

// Centre replaces each cell that is not NaN by its surprise over the root of its inflation. It
// returns the sum of the logarithms of those roots.
func (m *Model) Centre(row []float64) (logScale float64) {
	m.prepare()
	for i, x := range row {
		if math.IsNaN(x) {
			continue
		}
		v := &m.variables[i]
		row[i] = x - v.mean
		if v.inflation > 1 {
			row[i] /= math.Sqrt(v.inflation)
			logScale += math.Log(v.inflation) / 2
		}
	}
	return logScale
}

// Inflation is the factor by which errors in the model's state raise variable i's next variance.
func (m *Model) Inflation(i int) float64 {
	m.prepare()
	return m.variables[i].inflation
}

// Usual returns variable i's running mean, and the recent variance of its short autoregression's surprises.
func (m *Model) Usual(i int) (mean, variance float64) {
	return m.variables[i].short.average, m.variables[i].short.noise
}

// Learn takes a row, and which of its cells did not move. Only the regular variables, which are active and seldom
// still, are regressed on each other.
func (m *Model) Learn(row []float64, still, regular []bool) {
	if m.zero {
		return
	}
	m.prepare()
	hour, day := season.Daily.Slot(m.now, hours), season.Weekly.Slot(m.now, days)
	for i, x := range row {
		v := &m.variables[i]
		m.surprises[i], m.standard[i] = x-v.own, 0
		if !m.active[i] {
			continue
		}
		if z := m.surprises[i] / math.Sqrt(v.noise()*v.ownInflation); !still[i] && !math.IsNaN(z) {
			m.standard[i] = clip(z, screenClip)
		}
		if v.long != nil {
			v.learnLong(x, still[i], &m.phase, m.now)
		} else if !math.IsNaN(x) {
			v.screen.add(m.standard[i], hour, day)
		}
		v.short.learn(x, still[i])
		if !regular[i] {
			m.standard[i] = 0
		}
	}
	if m.cross != nil {
		m.cross.learn(m.surprises, still)
	} else if m.crossScreen != nil {
		m.crossScreen.add(m.standard)
	}
	m.tick()
	m.rows++
	if m.rows >= screenEvery {
		m.rows = 0
		m.selectLong(regular)
		m.selectCross(regular)
	}
}

// longWeight is the long autoregression's share in its own forecast.
func (v *variable) longWeight() float64 {
	if v.long == nil {
		return 0
	}
	return v.long.evidence.weight()
}

// noise is the recent variance of the surprises about its own forecast.
func (v *variable) noise() float64 {
	if weight := v.longWeight(); weight > 0 {
		return (1-weight)*v.short.noise + weight*v.long.noise
	}
	return v.short.noise
}

// learnLong judges the long autoregression by a value, which it then learns.
func (v *variable) learnLong(x float64, still bool, at *phase, now float64) {
	if !math.IsNaN(x) {
		short, long := x-v.short.level()-v.short.deviation(), x-v.long.centre-v.long.deviation
		variance := min(v.short.noise, v.long.noise) * v.ownInflation
		v.long.evidence.add(short*short/variance, long*long/variance, 1)
	}
	v.long.learn(x, still, at, now)
	if v.long.diverged() {
		v.long = nil
	}
}

// tick moves on to the time of the next row.
func (m *Model) tick() {
	m.prepared = false
	if !m.clock.Running() {
		return
	}
	if m.clock.Add(m.now) {
		for i := range m.variables {
			m.variables[i].long = nil // whose profiles were on the old grids
		}
	}
	m.now = m.clock.Next(m.now)
}

// selectLong starts the long autoregressions that the screens call for, and drops those that have been idle.
func (m *Model) selectLong(regular []bool) {
	for i := range m.variables {
		switch v := &m.variables[i]; {
		case !m.active[i]:
		case v.long == nil && v.screen.test(regular[i]):
			v.long, v.screen = newLongAutoregression(&v.short, &m.clock, m.now), screen{}
		case v.long != nil && v.long.evidence.idle > idleRows && m.now >= v.long.settled:
			v.long = nil
		}
	}
}

// selectCross does the same for the cross regression. Where most variables have long memory it is tried without a
// test, since it may then lie in their levels, which the screen does not see.
func (m *Model) selectCross(regular []bool) {
	members, long := 0, 0
	for i := range m.variables {
		if regular[i] {
			members++
			long += int(m.variables[i].longWeight())
		}
	}
	switch {
	case m.cross != nil && (m.cross.idle() || !slices.Equal(m.cross.members, regular)):
		m.dropCross()
	case m.crossScreen != nil && (m.crossScreen.test() || 2*long > members) && members > 1:
		m.startCross(regular)
	}
}

func (m *Model) startCross(members []bool) {
	noise := make([]float64, len(m.variables))
	for i := range noise {
		noise[i] = m.variables[i].noise()
	}
	m.cross, m.crossScreen = newCrossRegression(members, noise), nil
}

// State passes all that the model has learned through a codec.
func (m *Model) State(c *record.Codec) {
	m.clock.State(c)
	c.Float("clock.next", &m.now)
	c.Int("screen.untested_rows", &m.rows)
	for i := range m.variables {
		m.variables[i].state(c, &m.clock)
	}
	if m.cross == nil && m.crossScreen == nil {
		return
	}
	crossed := m.cross != nil
	c.Bool("cross.present", &crossed)
	if crossed && c.Reading() {
		m.startCross(m.active)
	}
	if crossed {
		m.cross.state(c)
	} else {
		m.crossScreen.state(c)
	}
}

func (v *variable) state(c *record.Codec, clock *season.Clock) {
	v.short.state(c)
	long := v.long != nil
	c.Bool("long.present", &long)
	if long && c.Reading() {
		v.long = newLongAutoregression(&v.short, clock, 0)
	}
	if long {
		v.long.state(c)
	} else {
		v.screen.state(c)
	}
}
