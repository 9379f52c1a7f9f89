package motion

import (
	"math"

	"github.com/covary-go/covary/internal/plane"
)

// A Covariance is a symmetric matrix in two dimensions: x and y, or east and north.
type Covariance struct{ XX, XY, YY float64 }

// Ellipse gives the standard deviations along the principal axes, and the direction of the major
// one in degrees from the x axis towards the y axis.
func (c Covariance) Ellipse() (major, minor, angle float64) {
	large, small := plane.Sym(c).Eigenvalues()
	return math.Sqrt(large), math.Sqrt(max(small, 0)), plane.Sym(c).Angle() * 180 / math.Pi
}
