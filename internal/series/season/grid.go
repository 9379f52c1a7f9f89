package season

import "math"

const maxWeeklySlots = 336

// slotMinutes are the widths that a slot may have. Each divides a day.
var slotMinutes = [...]float64{5, 10, 15, 20, 30, 60, 120, 180, 240, 360, 480, 720, 1440}

// A Grid divides a cycle into equal slots, each of which gets a row every time round.
type Grid struct {
	Slots int

	cycle  Cycle
	origin float64 // the phase at the centre of slot 0, in slots
}

// newGrid returns the finest grid for rows that are step apart, one of them at time t.
func newGrid(cycle Cycle, step, t float64) Grid {
	if !cycle.Resolved(step) {
		return Grid{}
	}
	var width float64
	for _, minutes := range slotMinutes {
		width = 60 * minutes
		if width >= 0.9*step && width*maxWeeklySlots >= float64(cycle) {
			break
		}
	}
	g := Grid{Slots: int(float64(cycle) / width), cycle: cycle}
	// A lone row is put at its slot's centre. Several are grouped from a round time, at which a shift or a market opens.
	g.origin = (1 - step/width) / 2
	if step > width/1.5 {
		g.origin = cycle.Phase(t) * float64(g.Slots)
	}
	return g
}

// Locate returns the slot whose centre is nearest to time t, and t's offset from it, within half a slot.
func (g *Grid) Locate(t float64) (slot int, offset float64) {
	position := g.cycle.Phase(t)*float64(g.Slots) - g.origin + float64(g.Slots)
	nearest := math.Floor(position + 0.5)
	return int(uint(nearest) % uint(g.Slots)), position - nearest
}

// Slot is the first result of Locate.
func (g *Grid) Slot(t float64) int {
	slot, _ := g.Locate(t)
	return slot
}

// remaining is the time from t to the end of its slot.
func (g *Grid) remaining(t float64) float64 {
	_, offset := g.Locate(t)
	return (0.5 - offset) * float64(g.cycle) / float64(g.Slots)
}
