package mean

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/engine"
)

// maxJointRows is as far as the response of every variable to every other is followed, which is about as far as
// the regressions remember. After that each goes on at its mean over the second half of those rows.
const maxJointRows = 4000

// Sums returns each variable's expected sum over the next horizon rows.
func (m *Model) Sums(horizon int) []float64 {
	p := m.newPath()
	p.run(horizon)
	for i := range p.sums {
		p.sums[i] += float64(horizon) * m.variables[i].short.level()
	}
	return p.sums
}

// Inflate turns the covariance of the sum of the next horizon surprises into that of the rows' sum.
func (m *Model) Inflate(covariance []float64, horizon int) {
	d := len(m.variables)
	if m.zero {
		return
	}
	if horizon == 1 {
		for i := range d {
			scaleVariance(covariance, d, i, m.Inflation(i))
		}
		return
	}
	m.prepare()
	lagVariances := make([]float64, d)
	for i := range d {
		lagVariances[i] = covariance[i*d+i] / float64(horizon) * m.lagVariance(i, horizon)
	}
	// A surprise goes on adding to the sum after its own row, by the cumulative impulse response.
	if m.crossed() {
		m.inflateJointly(covariance, horizon)
	} else {
		m.inflateApart(covariance, horizon)
	}
	for i, variance := range lagVariances {
		if variance > 0 {
			scaleVariance(covariance, d, i, 1+variance/covariance[i*d+i])
		}
	}
}

// crossed reports whether the cross regression has weight in any forecast.
func (m *Model) crossed() bool {
	return m.cross != nil && m.cross.recordAfter(0).evidence.weight()+m.cross.complete.evidence.weight() > 0
}

// impulses returns a surprise of the usual size for each variable, since a path's bounds are in the variables' units.
func (m *Model) impulses() []float64 {
	sizes := make([]float64, len(m.variables))
	for i := range sizes {
		sizes[i] = max(math.Sqrt(m.variables[i].noise()), 1e-140)
	}
	return sizes
}

// inflateApart serves variables that do not respond to each other, so that one path holds every response.
func (m *Model) inflateApart(covariance []float64, horizon int) {
	d, impulses := len(m.variables), m.impulses()
	p := m.newResponse()
	copy(p.impulse, impulses)
	products, responses := linalg.New(d), linalg.Vector(d)
	for middle, count := range engine.Stages(horizon) {
		p.run(middle + 1)
		floats.DivTo(responses[:d], p.sums, impulses)
		products.RankOne(products, float64(count)/float64(horizon), responses)
	}
	for i := range d {
		floats.Mul(covariance[i*d:][:d], products.Row(i)[:d])
	}
}

// inflateJointly replaces the covariance S by the mean of R'S R, where row j of R is the cumulative response to variable j.
func (m *Model) inflateJointly(covariance []float64, horizon int) {
	d, impulses := len(m.variables), m.impulses()
	surprises, responses := linalg.NewGeneral(d), linalg.NewGeneral(d)
	term, sum := linalg.NewGeneral(d), linalg.NewGeneral(d)
	scratch := linalg.NewGeneral(d)
	paths := make([]jointResponse, d)
	for j := range paths {
		paths[j].path = m.newResponse()
		paths[j].impulse[j] = impulses[j]
		for i := range d {
			if m.active[i] && m.active[j] {
				surprises.Row(j)[i] = covariance[j*d+i] / impulses[i] / impulses[j]
			}
		}
	}
	for middle, count := range engine.Stages(horizon) {
		for j := range paths {
			row := responses.Row(j)[:d]
			paths[j].cumulative(row, middle+1)
			// The others do not follow a glitch, or a change of units, however much variance the engine gives it.
			own := row[j]
			floats.Scale(min(1, outlierSigmas*math.Sqrt(float64(horizon)/surprises.At(j, j))), row)
			row[j] = own
		}
		term.SetCongruence(responses, surprises, scratch)
		sum.Blend(1, float64(count)/float64(horizon), term)
	}
	for i := range d {
		for j := range d {
			covariance[i*d+j] = sum.At(min(i, j), max(i, j))
		}
		covariance[i*d+i] *= 1 + 1e-10 // a stuck variable may be left with nothing but its response to another
	}
}

// A jointResponse is a path that is followed for at most maxJointRows.
type jointResponse struct {
	*path
	halfway []float64 // its sums after half as many
}

// cumulative sets dst to the sums of so many rows, which must not fall from call to call.
func (r *jointResponse) cumulative(dst []float64, rows int) {
	const half = maxJointRows / 2
	if rows > half && r.halfway == nil {
		r.run(half)
		r.halfway = slices.Clone(r.sums)
	}
	r.run(min(rows, maxJointRows))
	copy(dst, r.sums)
	if beyond := float64(rows-maxJointRows) / half; beyond > 0 {
		floats.AddScaled(dst, beyond, r.sums)
		floats.AddScaled(dst, -beyond, r.halfway)
	}
}

// lagVariance is the variance, over the noise, that errors in variable i's lags give to its sum.
func (m *Model) lagVariance(i, horizon int) float64 {
	v := &m.variables[i]
	variance := v.short.sumVariance(horizon)
	if weight := v.longWeight(); weight > 0 {
		variance += weight * (m.longLagVariance(v, horizon) - variance)
	}
	return variance
}

// longLagVariance counts the part of the errors that goes with the next forecast's. After one hole that is all of them.
func (m *Model) longLagVariance(v *variable, horizon int) float64 {
	l := v.long
	if !(l.inflation > 1) {
		return 0
	}
	errors, regressors := l.history.clone(), make([]float64, ownRegressors)
	errors.clear()
	floats.ScaleTo(errors.lags[:], 1/math.Sqrt(l.inflation-1), l.covariances)
	bound := boundSigmas * math.Sqrt(max(v.short.variance/v.noise(), l.inflation))
	sum, now := 0.0, m.now
	for range horizon {
		at := phaseAt(&m.clock, now)
		now = m.clock.Next(now)
		errors.regressors(regressors, &at)
		y := clip(l.regression.predict(0, regressors), bound)
		errors.push(y, &at)
		sum += y
	}
	return sum * sum
}

// scaleVariance multiplies variance i of a d by d covariance, and keeps its correlations.
func scaleVariance(covariance []float64, d, i int, by float64) {
	if by == 1 {
		return
	}
	root := math.Sqrt(by)
	for j := range d {
		covariance[i*d+j] *= root
		covariance[j*d+i] *= root
	}
}
