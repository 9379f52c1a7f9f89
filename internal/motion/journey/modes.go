package journey

import (
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
)

// A lattice is a kernel density estimate, at those nodes of an endless square grid that lie near some point.
type lattice struct {
	index     map[[2]int]int
	nodes     [][2]int
	densities []float64
	// blocks lists each node and its neighbours.
	blocks [][]int
}

func nodeNear(p plane.Vec) [2]int { return [2]int{int(math.Round(p.X)), int(math.Round(p.Y))} }

// newLattice has nodes one bandwidth apart. It also returns the node that is nearest to each point.
func newLattice(points []plane.Vec, bandwidth float64) (l lattice, nearest []int) {
	const reach = 2
	l.index = map[[2]int]int{}
	for _, p := range points {
		p = p.Scale(1 / bandwidth)
		centre := nodeNear(p)
		x, y := centre[0], centre[1]
		for i := x - reach; i <= x+reach; i++ {
			for j := y - reach; j <= y+reach; j++ {
				node, known := l.index[[2]int{i, j}]
				if !known {
					node = len(l.nodes)
					l.index[[2]int{i, j}] = node
					l.nodes, l.densities = append(l.nodes, [2]int{i, j}), append(l.densities, 0)
				}
				l.densities[node] += math.Exp(-squaredDistance(p, plane.Vec{X: float64(i), Y: float64(j)}) / 2)
			}
		}
		nearest = append(nearest, l.index[centre])
	}
	l.blocks = make([][]int, len(l.nodes))
	for node, at := range l.nodes {
		l.blocks[node] = make([]int, 0, 9)
		for k := range 9 {
			if other, known := l.index[[2]int{at[0] + k%3 - 1, at[1] + k/3 - 1}]; known {
				l.blocks[node] = append(l.blocks[node], other)
			}
		}
	}
	return l, nearest
}

// modes groups events by the peak of their density that each climbs to: a watershed, in which
// peaks with only a shallow dip between them are one (persistence-based clustering). The events far down a
// peak's skirts are in no group.
func (t Thresholds) modes(events []Event) [][]Event {
	const shallow, skirts = 0.6, 0.05 // shares of a peak's density
	l, nearest := newLattice(t.positions(events), t.bandwidth())
	// uphill is a forest whose roots are the peaks. It holds None for nodes that are not yet reached.
	uphill := make([]int, len(l.nodes))
	for i := range uphill {
		uphill[i] = None
	}
	peakOf := func(node int) int {
		for uphill[node] != node {
			uphill[node] = uphill[uphill[node]]
			node = uphill[node]
		}
		return node
	}
	var neighbours []int
	for _, node := range stats.Argsort(len(l.nodes), func(i int) float64 { return -l.densities[i] }) {
		uphill[node] = node
		neighbours = neighbours[:0]
		for _, other := range l.blocks[node] {
			if other != node && uphill[other] != None {
				neighbours = append(neighbours, other)
				if l.densities[other] >= l.densities[uphill[node]] {
					uphill[node] = other
				}
			}
		}
		for _, other := range neighbours {
			low, high := peakOf(other), peakOf(node)
			if l.densities[low] > l.densities[high] {
				low, high = high, low
			}
			if l.densities[node] >= shallow*l.densities[low] {
				uphill[low] = high
			}
		}
	}
	var groups [][]Event
	groupOf := map[int]int{}
	for i, node := range nearest {
		peak := peakOf(node)
		if l.densities[node] < skirts*l.densities[peak] {
			continue
		}
		if _, known := groupOf[peak]; !known {
			groupOf[peak] = len(groups)
			groups = append(groups, nil)
		}
		groups[groupOf[peak]] = append(groups[groupOf[peak]], events[i])
	}
	return groups
}
