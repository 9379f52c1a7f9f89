package stats

import (
	"math"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
)

func TestTheSpatialMedianOfATriangleIsItsFermatPoint(t *testing.T) {
	got := SpatialMedian([]plane.Vec{{X: -1}, {X: 1}, {Y: 10}}, 100)
	if want := (plane.Vec{Y: 1 / math.Sqrt(3)}); !(got.Sub(want).Norm() <= 1e-6) {
		t.Errorf("got %v, want %v", got, want)
	}
}
