package monitor

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/series/season"
	"github.com/covary-go/covary/table"
)

const (
	// A profile has a knot for each row of its cycle, but at most one a minute, or fewer by powers of knotRatio.
	minKnotSpacing = 60
	knotRatio      = 3
	minKnots       = 2
	// minSeasonalGain is the fall in the logarithm of the held-out error that earns a profile its place.
	minSeasonalGain = 0.05
)

// phases are a time's in each of season.Cycles.
type phases [len(season.Cycles)]float64

// A calendar turns times into phases.
type calendar struct {
	times table.TimeFormat
	// offset is in seconds. It puts the knots on regular rows, so that a sharp edge stays sharp.
	offset float64
}

func (c *calendar) phases(t float64) (p phases) {
	if c.times.Dated() {
		clock := season.WallClock(c.times.Local(t)) - c.offset
		for k, cycle := range season.Cycles {
			p[k] = cycle.Phase(clock)
		}
	}
	return p
}

// A profile is a periodic function, linear between evenly spaced knots. An empty one is zero.
type profile []float64

// around returns the knots on either side of a phase, and the weight of the second.
func (p profile) around(phase float64) (left, right int, weight float64) {
	position := phase * float64(len(p))
	left = min(max(int(position), 0), len(p)-1)
	right = left + 1
	if right == len(p) {
		right = 0
	}
	return left, right, position - float64(left)
}

func (p profile) at(phase float64) float64 {
	if len(p) == 0 {
		return 0
	}
	left, right, weight := p.around(phase)
	return p[left] + weight*(p[right]-p[left])
}

// A mean is a sensor's healthy reading: a level, and a profile for each cycle.
type mean struct {
	level    float64
	profiles [len(season.Cycles)]profile
}

func (m *mean) at(p phases) float64 {
	x := m.level
	for k, profile := range m.profiles {
		x += profile.at(p[k])
	}
	return x
}

// A seasonalSample is what all sensors share in fitting one cycle.
type seasonalSample struct {
	index    int // in season.Cycles
	maxKnots int
	phases   []float64
	// weights are the rows', without each fold and, first, with all. They taper over one cycle towards
	// every end, where a sensor's drift would otherwise leave a step in its profile.
	weights [folds + 1][]float64
}

func newSeasonalSample(s *sample, cycle season.Cycle, step float64) seasonalSample {
	c := seasonalSample{index: slices.Index(season.Cycles[:], cycle), maxKnots: int(math.Round(float64(cycle) / max(step, minKnotSpacing)))}
	for _, r := range s.rows {
		c.phases = append(c.phases, s.calendar.phases(r.time)[c.index])
	}
	for fold := noFold; fold < folds; fold++ {
		first, end := s.bounds(fold)
		weights := make([]float64, len(s.rows))
		taper := func(rows []row, weights []float64) {
			for n, r := range rows {
				weights[n] = min(1, (step+math.Abs(min(r.time-rows[0].time, rows[len(rows)-1].time-r.time)))/float64(cycle))
			}
		}
		taper(s.rows[:first], weights)
		taper(s.rows[end:], weights[end:])
		c.weights[fold+1] = weights
	}
	return c
}

// fit sets each knot to the weighted mean of the values about it (Nadaraya-Watson, with a triangular kernel).
func (c *seasonalSample) fit(values []float64, knots, fold int) profile {
	sums, totals := make(profile, knots), make([]float64, knots)
	for n, weight := range c.weights[fold+1] {
		if x := values[n]; !math.IsNaN(x) {
			left, right, share := sums.around(c.phases[n])
			sums[left] += weight * (1 - share) * x
			sums[right] += weight * share * x
			totals[left] += weight * (1 - share)
			totals[right] += weight * share
		}
	}
	for k := range sums {
		sums[k] /= totals[k] + 1e-9 // a knot with no rows is zero
	}
	return sums
}

// fitMean fits a level and profiles of so many knots, without a fold. It also returns what they leave of every value.
func (s *sample) fitMean(values []float64, knots [len(season.Cycles)]int, fold int) (m mean, deviations []float64) {
	first, end := s.bounds(fold)
	deviations = slices.Clone(values)
	centre := func() {
		var kept moments
		for n, x := range deviations {
			if n < first || n >= end {
				kept.add(x)
			}
		}
		if kept.count == 0 {
			kept = momentsOf(deviations)
		}
		shift := kept.mean()
		m.level += shift
		for n := range deviations {
			deviations[n] -= shift
		}
	}
	centre()
	for _, c := range s.seasons {
		if knots[c.index] == 0 {
			continue
		}
		p := c.fit(deviations, knots[c.index], fold)
		for n, phase := range c.phases {
			deviations[n] -= p.at(phase)
		}
		m.profiles[c.index] = p
		centre()
	}
	return m, deviations
}

// chooseKnots gives each cycle in turn the profile with the least held-out error, or none.
func (s *sample) chooseKnots(values []float64) (knots [len(season.Cycles)]int) {
	for _, c := range s.seasons {
		least, trial := s.heldOutError(values, knots)-minSeasonalGain, knots
		for count := c.maxKnots; count >= minKnots; count /= knotRatio {
			trial[c.index] = count
			if loss := s.heldOutError(values, trial); loss < least {
				least, knots = loss, trial
			}
		}
	}
	return knots
}

// heldOutError adds the logarithms of the mean squares of the deviations and of their changes,
// since the charts watch both.
func (s *sample) heldOutError(values []float64, knots [len(season.Cycles)]int) float64 {
	var levels, changes moments
	for fold := range folds {
		_, deviations := s.fitMean(values, knots, fold)
		first, end := s.bounds(fold)
		last := math.NaN()
		for _, y := range deviations[first:end] {
			if !math.IsNaN(y) {
				levels.add(y)
				changes.add(y - last)
				last = y
			}
		}
	}
	return math.Log(levels.meanSquare()) + math.Log(changes.meanSquare())
}
