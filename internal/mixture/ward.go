package mixture

import (
	"math"
	"slices"
)

// ward joins points into a binary tree by Ward's criterion, with a chain of nearest neighbours. The points are
// nodes 0 to n-1. Node n+i joins the ith pair of nodes, and the last is the root.
func ward(points []Point) (joins [][2]int) {
	type cluster struct {
		centre Vector
		size   float64
		node   int
	}
	// The chain is the last clusters of the list, from the index chained on.
	active := make([]cluster, len(points))
	for i, p := range points {
		active[i] = cluster{p.Vector, 1, i}
	}
	chained := len(active) - 1
	for len(active) > 1 {
		tip := &active[chained]
		// The tip's predecessor comes first, and so wins a tie. No earlier link can be nearer.
		nearest, least := 0, math.Inf(1)
		for i := min(chained+1, len(active)-1); i >= 0; i-- {
			other := &active[i]
			sum := 0.0
			for j := range Dim {
				d := other.centre[j] - tip.centre[j]
				sum += d * d
			}
			// The rise in the sum of squares is in proportion to sum * size / (size + the tip's).
			if sum*other.size < least*(other.size+tip.size) && i != chained {
				nearest, least = i, sum*other.size/(other.size+tip.size)
			}
		}
		if nearest < chained {
			chained--
			active[chained], active[nearest] = active[nearest], active[chained]
			continue
		}
		other := &active[nearest]
		joined := cluster{size: tip.size + other.size, node: len(points) + len(joins)}
		for j := range Dim {
			joined.centre[j] = (tip.size*tip.centre[j] + other.size*other.centre[j]) / joined.size
		}
		joins = append(joins, [2]int{tip.node, other.node})
		active = slices.Replace(active, chained, chained+2, joined)
		chained = min(chained+1, len(active)-1)
	}
	return joins
}
