package season

import (
	"iter"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/series/record"
)

const (
	// The usual step is the median of each stepBatch steps in turn.
	stepBatch = 15
	// The grids are laid again once the usual step has changed by a factor of regridRatio.
	regridRatio          = 2.5
	irregularRegridRatio = 15
	// A slot of the week is closed after closedMisses weeks without a row, or after one if it never had any.
	closedMisses = 2
	// maxSkipped bounds the rows that one gap counts for. It is over a week of hours.
	maxSkipped = 200
)

// A Clock follows the times of rows: their usual step, and the parts of the week that have none, such as
// nights and weekends. Its zero value has seen no row, and resolves no cycle.
type Clock struct {
	last    float64
	running bool // last is known
	steps   [stepBatch]float64
	pending int // of those steps
	step    float64
	regular bool // two thirds of the steps are within a tenth of the usual one

	// The grids suit rows gridStep apart, and were laid at the time laid.
	gridStep, laid float64
	grids          [len(Cycles)]Grid
	misses         [maxWeeklySlots]float64
}

// Running reports whether the clock has been given a time.
func (c *Clock) Running() bool { return c.running }

// Grids has a grid for each of Cycles. One that the rows do not resolve has no slots.
func (c *Clock) Grids() *[len(Cycles)]Grid { return &c.grids }

func (c *Clock) week() *Grid { return &c.grids[len(Cycles)-1] }

// Add takes the time of a row, and reports whether that has changed the grids.
func (c *Clock) Add(t float64) (regridded bool) {
	c.visit(t)
	if c.running && t > c.last {
		c.steps[c.pending] = t - c.last
		c.pending++
	}
	c.last, c.running = t, true
	if c.pending < stepBatch {
		return false
	}
	c.pending = 0
	slices.Sort(c.steps[:])
	c.step = c.steps[stepBatch/2]
	usual := 0
	for _, step := range c.steps {
		if math.Abs(step-c.step) <= c.step/10 {
			usual++
		}
	}
	c.regular = 3*usual >= 2*stepBatch
	if !c.outgrown() {
		return false
	}
	c.gridStep, c.laid = c.step, t
	c.layGrids()
	for k := range c.misses {
		c.misses[k] = closedMisses - 1
	}
	return true
}

// outgrown reports whether the usual step calls for other grids. The median of irregular steps is noisy, and
// must move further before it undoes what was learned on these.
func (c *Clock) outgrown() bool {
	ratio := max(c.step/c.gridStep, c.gridStep/c.step)
	if ratio < regridRatio || !c.regular && ratio < irregularRegridRatio {
		return false
	}
	for k, cycle := range Cycles {
		if newGrid(cycle, c.step, c.last).Slots != c.grids[k].Slots {
			return true
		}
	}
	return false
}

func (c *Clock) layGrids() {
	for k, cycle := range Cycles {
		c.grids[k] = newGrid(cycle, c.gridStep, c.laid)
	}
}

// visit counts a miss in each slot of the week since the last row's, and none in that of time t.
func (c *Clock) visit(t float64) {
	week := c.week()
	if week.Slots == 0 {
		return
	}
	slot := week.Slot(t)
	if from := week.Slot(c.last); t > c.last && slot != from {
		for k := (from + 1) % week.Slots; k != slot; k = (k + 1) % week.Slots {
			c.misses[k]++
		}
	}
	c.misses[slot] = 0
}

// Next returns the time at which a row is expected after one at time t.
func (c *Clock) Next(t float64) float64 {
	week := c.week()
	next := t + c.step
	for range 2 * week.Slots {
		if c.misses[week.Slot(next)] < closedMisses {
			return next
		}
		next += c.step * max(1, math.Ceil(week.remaining(next)/c.step))
	}
	return t + c.step
}

// Skipped yields the times at which rows were expected, from the time due until a row at time t. Only rows
// that are regular, and have shown a cycle twice, are expected that surely.
func (c *Clock) Skipped(due, t float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		if !c.regular || c.week().Slots == 0 || c.last-c.laid < 2*float64(Daily) {
			return
		}
		count := c.rowsBetween(due, t)
		if count > maxSkipped { // only the last of them
			due = c.Next(t - (maxSkipped+1)*c.step)
			count = c.rowsBetween(due, t)
		}
		for n := 0; n < count && yield(due); n++ {
			due = c.Next(due)
		}
	}
}

// rowsBetween counts the rows expected from the time due until a row at time t, up to one over maxSkipped.
func (c *Clock) rowsBetween(due, t float64) (rows int) {
	for ; rows <= maxSkipped && due < t-c.step/2; rows++ {
		due = c.Next(due)
	}
	return rows
}

// State passes the clock through a codec.
func (c *Clock) State(codec *record.Codec) {
	codec.Bool("clock.running", &c.running)
	if !c.running {
		return
	}
	codec.Float("clock.last", &c.last)
	codec.Floats("clock.steps", c.steps[:])
	codec.Int("clock.pending", &c.pending)
	codec.Float("clock.step", &c.step)
	codec.Bool("clock.regular", &c.regular)
	codec.Float("clock.grid_step", &c.gridStep)
	codec.Float("clock.laid", &c.laid)
	codec.Floats("clock.misses", c.misses[:])
	codec.Require(c.pending >= 0 && c.pending < stepBatch)
	c.layGrids()
}
