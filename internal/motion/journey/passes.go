package journey

import (
	"iter"
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
)

// markTypical sets Typical for each event near which a good share of the passing stretches have one. Tracks that
// break off at random do so most where there are most of them, and that makes no place.
func (c *Cutter) markTypical(events []Event, stretches []Stretch) {
	// A stay of many dwells is no accident, so fewer of them make a place.
	const leastShare, leastLongShare, manyDwells = 0.4, 0.15, 4
	l, nearest := newLattice(c.positions(events), c.bandwidth())
	// Each node counts what happens at it and at its neighbours.
	type tally struct{ events, passes, lastVisit int }
	tallies := make([]tally, len(l.nodes))
	for _, node := range nearest {
		for _, near := range l.blocks[node] {
			tallies[near].events++
		}
	}
	visit := 0
	for _, s := range stretches {
		visit++
		for position := range c.nodesAlong(s) {
			visit++
			node, known := l.index[position]
			if !known {
				continue
			}
			for _, near := range l.blocks[node] {
				t := &tallies[near]
				if t.lastVisit != visit-1 {
					t.passes++
				}
				t.lastVisit = visit
			}
		}
	}
	for i, node := range nearest {
		least := leastShare
		if c.isLong(events[i]) && events[i].Dwells >= manyDwells {
			least = leastLongShare
		}
		events[i].Typical = float64(tallies[node].events) >= least*float64(tallies[node].passes)
	}
}

// nodesAlong yields the nodes of a lattice that a stretch comes to in turn, at its points and between them.
func (c *Cutter) nodesAlong(s Stretch) iter.Seq[[2]int] {
	const most = 20 // in a step
	return func(yield func([2]int) bool) {
		var from plane.Vec
		last := [2]int{math.MinInt}
		for i, p := range s.Points {
			to, count := c.Flat(p).Scale(1/c.bandwidth()), 1.0
			if i > 0 && p.T-s.Points[i-1].T <= c.scales.MaxGap {
				count = math.Ceil(min(to.Sub(from).Norm(), most))
			}
			for step := 1.0; step <= count; step++ {
				node := nodeNear(from.Toward(to, step/count))
				if node != last && !yield(node) {
					return
				}
				last = node
			}
			from = to
		}
	}
}
