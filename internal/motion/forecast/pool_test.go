package forecast

import (
	"math"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/internal/testkit"
)

func TestAnaloguesCountWhereTheyAgree(t *testing.T) {
	// They have a mean square of 8 along x and none across it, and the fields have 4 each way.
	median, along := plane.Vec{X: 6, Y: 3}, plane.Vec{X: math.Sqrt(8)}
	s := pooledStep{own: plane.Diagonal(4)}
	s.take([]plane.Vec{median.Add(along), median.Sub(along)}, median, 1)
	testkit.Near(t, "the pull along", s.pull.X, 3, 1e-12)
	testkit.Near(t, "the pull across", s.pull.Y, 3, 1e-12)
	testkit.Near(t, "the mean square along", s.pooled.XX, 6, 1e-12)
	testkit.Near(t, "the mean square across", s.pooled.YY, 0, 1e-12)
}

func TestTheBestWeightIsTheTrueOne(t *testing.T) {
	rng := stats.NewStream(1)
	for _, truth := range []float64{-1, 0.3, 2} {
		trials := make([]*trial, 2000)
		for i := range trials {
			pull := plane.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64()}
			noise := plane.Direction(rng.Float64()).Scale(rng.ExpFloat64())
			trials[i] = &trial{pooledStep: pooledStep{pull: pull}, outcome: pull.Scale(truth).Add(noise)}
		}
		testkit.Near(t, "the weight", bestWeight(trials), min(max(truth, 0), 1), 0.03)
	}
}
