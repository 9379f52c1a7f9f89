package em

import (
	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/lane/slot"
	"github.com/covary-go/covary/internal/plane"
)

// A MeanFlow is a velocity that is bilinear on a grid. The zero value is still.
type MeanFlow struct {
	Grid grid.Grid
	Mean []plane.Vec
}

// At is the velocity at a place on the chart.
func (f *MeanFlow) At(place plane.Vec) (velocity plane.Vec) {
	if f.Mean == nil {
		return velocity
	}
	node, basis := f.Grid.Locate(place)
	for c, corner := range f.Grid.Corners(node) {
		velocity = velocity.Add(f.Mean[corner].Scale(basis[c]))
	}
	return velocity
}

// A Drift is a velocity that was held at a place on the chart for so many intervals.
type Drift struct {
	Place, Velocity plane.Vec
	Intervals       float64
}

// cellSums are the normal equations of least squares in one cell.
type cellSums struct {
	mass [slot.Corners][slot.Corners]float64
	pull [slot.Corners]plane.Vec
}

// FitMeanFlow fits the drifts by least squares, on the grid that predicts each fold best from the
// others. If none beats still water, that is the result.
func FitMeanFlow(scene *Scene, folds [][]Drift) (best MeanFlow) {
	bestGain := 0.0
	for _, nodes := range []int{4, 6, 9, 13, 18, 25, 35} {
		g, sums := scene.Grid(nodes), make([][]cellSums, len(folds))
		for fold, drifts := range folds {
			sums[fold] = sumCells(&g, drifts)
		}
		gain := 0.0
		for fold := range folds {
			gain += squaresExplained(&g, sums[fold], solveFlow(&g, sums, fold))
		}
		if gain > bestGain {
			best, bestGain = MeanFlow{g, solveFlow(&g, sums, -1)}, gain
		}
	}
	return best
}

func sumCells(g *grid.Grid, drifts []Drift) []cellSums {
	cells := make([]cellSums, g.Nodes())
	for _, d := range drifts {
		node, basis := g.Locate(d.Place)
		for a, share := range basis {
			cells[node].pull[a] = cells[node].pull[a].Add(d.Velocity.Scale(share * d.Intervals))
			for b := range a + 1 {
				cells[node].mass[a][b] += share * basis[b] * d.Intervals
			}
		}
	}
	return cells
}

// solveFlow fits all folds but one.
func solveFlow(g *grid.Grid, sums [][]cellSums, without int) []plane.Vec {
	// In steps: the pulls towards a neighbour and towards stillness, which make the system definite.
	const stiffness, rest = 4, 1
	system := planeSystem{grid.NewSystem(*g, 2, 0)}
	for n := range g.Nodes() {
		system.add(system.Node(n), system.Node(n), plane.Diagonal(rest))
	}
	for a, b := range g.Edges() {
		system.tie(a, b, plane.Diagonal(stiffness))
	}
	for fold, cells := range sums {
		for node, cell := range cells {
			if fold == without || cell == (cellSums{}) {
				continue
			}
			corners := g.Corners(node)
			for a, corner := range corners {
				system.addRight(system.Node(corner), cell.pull[a])
				for b := range a + 1 {
					system.add(system.Node(corner), system.Node(corners[b]), plane.Diagonal(cell.mass[a][b]))
				}
			}
		}
	}
	mean := make([]plane.Vec, g.Nodes())
	if solution, _, ok := system.Solve(); ok {
		for n := range mean {
			mean[n] = vecAt(solution, system.Node(n))
		}
	}
	return mean
}

// squaresExplained is the fall in the sum of squared velocities when the mean is taken out.
func squaresExplained(g *grid.Grid, cells []cellSums, mean []plane.Vec) (gain float64) {
	for node, cell := range cells {
		if cell == (cellSums{}) {
			continue
		}
		corners := g.Corners(node)
		for a, corner := range corners {
			gain += mean[corner].Dot(cell.pull[a].Scale(2).Sub(mean[corner].Scale(cell.mass[a][a])))
			for b := range a {
				gain -= 2 * cell.mass[a][b] * mean[corner].Dot(mean[corners[b]])
			}
		}
	}
	return gain
}
