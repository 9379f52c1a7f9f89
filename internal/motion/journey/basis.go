package journey

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/covary-go/covary/internal/mixture"
)

// Coordinates are those of an outline's cells: x and y of each in turn.
type Coordinates [2 * OutlinePoints]float64

func (o *Outline) coordinates() (x Coordinates) {
	for i, cell := range o {
		x[2*i], x[2*i+1] = float64(cell.X), float64(cell.Y)
	}
	return x
}

// A Basis is the leading principal components of some outlines, scaled so that their total variance is one.
type Basis struct {
	Mean Coordinates
	Axes [mixture.Dim]Coordinates
}

// newBasis needs two trips or more.
func newBasis(trips []TripSummary) (b Basis) {
	const size = len(Coordinates{})
	rows := mat.NewDense(len(trips), size, nil)
	for i := range trips {
		x := trips[i].Outline.coordinates()
		rows.SetRow(i, x[:])
		floats.AddScaled(b.Mean[:], 1/float64(len(trips)), x[:])
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, rows, nil)
	var eigen mat.EigenSym
	if !eigen.Factorize(&covariance, true) {
		return b // every trip is then alike
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	// Where all trips take one route, its own width must not set the scale. The scene's size does.
	const leastSpread = 50 // cells
	variance := max(covariance.Trace(), OutlinePoints*leastSpread*leastSpread)
	for k := range b.Axes {
		mat.Col(b.Axes[k][:], size-1-k, &vectors)
		floats.Scale(1/math.Sqrt(variance), b.Axes[k][:])
	}
	return b
}

func (b *Basis) project(o *Outline) (scores mixture.Vector) {
	x := o.coordinates()
	floats.Sub(x[:], b.Mean[:])
	for k := range scores {
		scores[k] = floats.Dot(b.Axes[k][:], x[:])
	}
	return scores
}

// point gives an outline the size at which a spread of one is that of its own span, at each of its points.
func (a *Atlas) point(o *Outline) mixture.Point {
	line := a.lineOf(o)
	cells := max(line.span()/a.pitch(), 1)
	return mixture.Point{Vector: a.Basis.project(o), Size: cells * math.Sqrt(OutlinePoints) * floats.Norm(a.Basis.Axes[0][:], 2)}
}
