package anomaly

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
)

// Visits counts the tracks that came to each node of a fine grid. The model's own grid is too coarse
// to tell a lane from the ground beside it.
type Visits struct {
	Grid   grid.Grid
	Counts []float32
}

// visitNodes is along the longer side.
const visitNodes = 40

// NoVisits covers the extent.
func NoVisits(scales *model.Scales) Visits {
	g := scales.Grid(visitNodes)
	return Visits{g, make([]float32, g.Nodes())}
}

// With keeps a share of the counts, and adds a weight for each piece at each node that it comes nearest
// to. So that no track vouches for itself, a node then loses the count of the track that gave it most.
// One part in the number of tracks stays, since a lone animal's visits are all that there is to know.
func (v Visits) With(keep float64, scales *model.Scales, tracks []sampling.Track, weight float64) Visits {
	type tally struct{ all, most, own, track, piece int }
	tallies := make([]tally, len(v.Counts))
	pieces := 0
	for i, t := range tracks {
		for _, piece := range t {
			pieces++
			for _, p := range piece.Points {
				place := scales.Chart.In(model.PlaceOf(p))
				cell, basis := v.Grid.Locate(place)
				n := &tallies[v.Grid.Corners(cell)[floats.MaxIdx(basis[:])]]
				if n.piece == pieces || cellsOutside(&v.Grid, place) >= 0.5 {
					continue
				}
				if n.track != i {
					n.own = 0
				}
				*n = tally{all: n.all + 1, most: max(n.most, n.own+1), own: n.own + 1, track: i, piece: pieces}
			}
		}
	}
	discount, counts := 1-1/float64(max(len(tracks), 1)), make([]float32, len(v.Counts))
	for node, n := range tallies {
		counts[node] = float32(float32(keep)*v.Counts[node]) + float32(weight*(float64(n.all)-discount*float64(n.most)))
	}
	return Visits{v.Grid, counts}
}

// IsValid reports whether the counts suit their grid.
func (v Visits) IsValid() bool {
	g := &v.Grid
	return min(g.Columns, g.Rows) >= 2 && max(g.Columns, g.Rows) <= visitNodes && len(v.Counts) == g.Nodes() &&
		min(g.Spacing.X, g.Spacing.Y) > 1e-100 && slices.Min(v.Counts) >= 0
}

// cellsOutside is how far a place lies off a grid.
func cellsOutside(g *grid.Grid, place plane.Vec) float64 {
	x, y := (place.X-g.Origin.X)/g.Spacing.X, (place.Y-g.Origin.Y)/g.Spacing.Y
	return max(0, -x, -y, x-float64(g.Columns-1), y-float64(g.Rows-1))
}

// A Density is a kernel density estimate of visits. The kernel falls as the fourth power of distance, so
// that the density goes on falling away from the last visit.
type Density struct {
	grid         grid.Grid
	negativeLogs []float64
}

// Density smooths the counts.
func (v Visits) Density() *Density {
	columns, rows := v.Grid.Columns, v.Grid.Rows
	// weights has a row for each distance north, from columns-1 cells west to as many east.
	width := 2*columns - 1
	weights := make([]float64, width*rows)
	for i := range weights {
		east, north := i%width-(columns-1), i/width
		spread := 1 + 2*float64(east*east+north*north)
		weights[i] = 1 / (spread * spread)
	}
	values, total := make([]float64, len(v.Counts)), 1e-9
	for node, count := range v.Counts {
		total += float64(count)
		for row := 0; row < rows && count > 0; row++ {
			north := max(row-node/columns, node/columns-row)
			floats.AddScaled(values[row*columns:][:columns], float64(count), weights[north*width+columns-1-node%columns:][:columns])
		}
	}
	for node, density := range values {
		values[node] = -math.Log(density/total + 1e-12)
	}
	return &Density{v.Grid, values}
}

func (d *Density) negativeLogAt(place plane.Vec) (value float64) {
	cell, basis := d.grid.Locate(place)
	for c, node := range d.grid.Corners(cell) {
		value += basis[c] * d.negativeLogs[node]
	}
	if outside := cellsOutside(&d.grid, place); outside > 0 {
		value += 4 * math.Log1p(min(outside, 1e9))
	}
	return value
}
