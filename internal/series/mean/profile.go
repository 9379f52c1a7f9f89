package mean

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/series/record"
	"github.com/covary-go/covary/internal/series/season"
)

// A phase places a row in the grid of each cycle. Its slot is -1 in a cycle that the rows do not resolve.
type phase [len(season.Cycles)]position

// A position lies between the centres of a slot and its neighbour, which has that share in an interpolation.
type position struct {
	slot, neighbour int
	share           float64
}

func phaseAt(clock *season.Clock, t float64) (p phase) {
	for k := range p {
		grid := &clock.Grids()[k]
		p[k].slot = -1
		if grid.Slots == 0 {
			continue
		}
		slot, offset := grid.Locate(t)
		p[k] = position{slot, (slot + 1) % grid.Slots, math.Abs(offset)}
		if offset < 0 {
			p[k].neighbour = (slot + grid.Slots - 1) % grid.Slots
		}
	}
	return p
}

// A profile is a seasonal index: for each slot of a cycle, a moving average of its means in earlier rounds.
type profile struct {
	values, visits []float64
	// The rows of the open slot are not in its value yet.
	open      int
	sum, rows float64
	// The slot that closed last is read at its value before, so that this round's rows are no part of a reading.
	closed int
	before float64
}

func newProfile(slots int) profile {
	return profile{values: make([]float64, slots), visits: make([]float64, slots), open: -1, closed: -1}
}

func (p profile) clone() profile {
	p.values, p.visits = slices.Clone(p.values), slices.Clone(p.visits)
	return p
}

// clear zeroes all that is linear in the values.
func (p *profile) clear() {
	clear(p.values)
	p.sum, p.before = 0, 0
}

// at interpolates between slots. It is zero in one that has had no row.
func (p *profile) at(where position) float64 {
	if where.slot < 0 {
		return 0
	}
	value := p.values[where.slot]
	switch {
	case where.neighbour == p.closed && p.visits[p.closed] > 1:
		return value + where.share*(p.before-value)
	case where.neighbour != p.closed && p.visits[where.neighbour] > 0:
		return value + where.share*(p.values[where.neighbour]-value)
	}
	return value
}

// add takes a row's value. A slot's mean enters its average at that rate, or a plain average while that is faster.
func (p *profile) add(slot int, y, rate float64) {
	if slot != p.open && p.open >= 0 {
		p.closed, p.before = p.open, p.values[p.open]
		p.visits[p.open]++
		p.values[p.open] += max(rate, 1/p.visits[p.open]) * (p.sum/p.rows - p.before)
		p.sum, p.rows = 0, 0
	}
	p.open = slot
	if slot >= 0 {
		p.sum += y
		p.rows++
	}
}

func (p *profile) state(c *record.Codec) {
	c.Floats("profile.values", p.values)
	c.Floats("profile.visits", p.visits)
	c.Int("profile.open", &p.open)
	c.Float("profile.sum", &p.sum)
	c.Float("profile.rows", &p.rows)
	c.Int("profile.closed", &p.closed)
	c.Float("profile.before", &p.before)
	c.Require(p.open < len(p.values) && p.closed < len(p.values))
}
