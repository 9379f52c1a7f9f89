package mean

import (
	"math"

	"github.com/covary-go/covary/internal/series/record"
	"github.com/covary-go/covary/internal/series/season"
	"gonum.org/v1/gonum/floats"
)

const (
	ownLags = 16
	// A profile enters with its readings for the row itself and for those just before.
	profileLags  = 4
	profileCount = 4
)

// averageRates are those of the moving averages of the values before the lags.
var averageRates = [...]float64{1.0 / 8, 1.0 / 32, 1.0 / 128}

// profileKinds gives each profile's index in season.Cycles and its rate. Each follows what those before it leave.
var profileKinds = [profileCount]struct {
	cycle int
	rate  float64
}{{0, 0.03}, {0, 0.3}, {1, 0.05}, {1, 0.3}}

const ownRegressors = ownLags + len(averageRates) + profileCount*profileLags

// ownBlocks are the sizes of the blocks of regressors, in the order of history.regressors.
var ownBlocks = []int{2, 2, 4, 4, 4, len(averageRates), profileLags, profileLags, profileLags, profileLags}

// A history is what a variable's long autoregression keeps of its deviations. It is linear in them.
type history struct {
	lags     [ownLags]float64
	averages [len(averageRates)]float64
	profiles [profileCount]profile
	readings [profileCount][profileLags]float64 // latest first
}

func newHistory(clock *season.Clock) (h history) {
	for k, kind := range profileKinds {
		h.profiles[k] = newProfile(clock.Grids()[kind.cycle].Slots)
	}
	return h
}

func (h history) clone() *history {
	for k := range h.profiles {
		h.profiles[k] = h.profiles[k].clone()
	}
	return &h
}

// clear makes it the history of deviations that were all zero.
func (h *history) clear() {
	*h = history{profiles: h.profiles}
	for k := range h.profiles {
		h.profiles[k].clear()
	}
}

// extent bounds the size of the lags, and of a deviation that the profiles describe.
func (h *history) extent() float64 {
	extent := floats.Norm(h.lags[:], math.Inf(1))
	for k := range h.profiles {
		extent += floats.Norm(h.profiles[k].values, math.Inf(1))
	}
	return extent
}

// regressors fills x for a row at that phase.
func (h *history) regressors(x []float64, at *phase) {
	x = x[copy(x, h.lags[:]):]
	x = x[copy(x, h.averages[:]):]
	for k, kind := range profileKinds {
		h.readings[k][0] = h.profiles[k].at(at[kind.cycle])
		x = x[copy(x, h.readings[k][:]):]
	}
}

// push takes the deviation of the row for which regressors was last called.
func (h *history) push(y float64, at *phase) {
	for k, rate := range averageRates {
		h.averages[k] += rate * (h.lags[ownLags-1] - h.averages[k])
	}
	copy(h.lags[1:], h.lags[:])
	h.lags[0] = y
	for k, kind := range profileKinds {
		h.profiles[k].add(at[kind.cycle].slot, y, kind.rate)
		y -= h.readings[k][0]
		copy(h.readings[k][1:], h.readings[k][:])
	}
}

func (h *history) state(c *record.Codec) {
	c.Floats("long.lags", h.lags[:])
	c.Floats("long.averages", h.averages[:])
	for k := range h.profiles {
		h.profiles[k].state(c)
		c.Floats("profile.readings", h.readings[k][1:])
	}
}
