package report

import (
	"math"
	"slices"

	"github.com/covary-go/covary/motion"
)

// changeShade gives each cell the change at its nearest node, against what noise explains, and
// outlines the places that changed.
func (s *scene) changeShade() *shade {
	sh := &shade{Layer: ChangeLayer, Title: "Change, in multiples of sampling noise (outlined where significant)", Low: 0.5}
	nearest := s.nearestChanges()
	changed := func(n int) bool { return nearest[n] != nil && nearest[n].Changed }
	half := s.lattice.Spacing.Scale(0.5)
	for n, c := range nearest {
		value, speed, distance := math.NaN(), math.NaN(), math.NaN()
		if c != nil && c.HasData() {
			value, speed, distance = max(c.VelocityChange/c.VelocityNoise, c.Distance/c.DistanceNoise), c.VelocityChange, c.Distance
		}
		sh.Values, sh.Velocity, sh.Distance = append(sh.Values, value), append(sh.Velocity, speed), append(sh.Distance, distance)
		if !changed(n) {
			continue
		}
		p, column, row := s.lattice.Place(n), n%s.lattice.Columns, n/s.lattice.Columns
		corner := func(x, y int) vec { return p.Add(xy(float64(x)*half.X, float64(y)*half.Y)) }
		for _, side := range [][2]int{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
			x, y := side[0], side[1]
			if column+x < 0 || column+x >= s.lattice.Columns || row+y < 0 || row+y >= s.lattice.Rows || !changed(n+x+y*s.lattice.Columns) {
				sh.Outline = append(sh.Outline, line{corner(x-y, y-x), corner(x+y, y+x)})
			}
		}
	}
	_, sh.High = quantiles(sh.Values, 0, 0.98)
	sh.High = clamp(sh.High, 3, 8)
	return sh
}

// nearestChanges finds the comparison's node for each cell, or nil beyond its grid, which need not
// be the model's.
func (s *scene) nearestChanges() []*motion.Change {
	nodes, columns := s.Change.Nodes, s.Change.Columns
	place := func(n int) vec { return s.view.place(xy(nodes[n].X, nodes[n].Y)) }
	nearest, distances := make([]*motion.Change, len(s.steps)), slices.Repeat([]float64{math.Inf(1)}, len(s.steps))
	for n := range nodes {
		across, along := n%columns-1, n/columns-1 // towards a neighbour along each axis
		p := place(n)
		diagonal := place(max(along, -along)*columns + max(across, -across)).Sub(p)
		reach := min(0.55*diagonal.Norm(), viewSide)
		first, _ := s.lattice.Locate(p.Sub(xy(reach, reach)))
		last, _ := s.lattice.Locate(p.Add(xy(reach, reach)))
		for row := first / s.lattice.Columns; row <= last/s.lattice.Columns+1; row++ {
			for column := first % s.lattice.Columns; column <= last%s.lattice.Columns+1; column++ {
				cell := row*s.lattice.Columns + column
				if d := s.lattice.Place(cell).Sub(p).Norm(); d < min(reach, distances[cell]) {
					nearest[cell], distances[cell] = &nodes[n], d
				}
			}
		}
	}
	return nearest
}
