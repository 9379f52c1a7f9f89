package adaptive

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/covary-go/covary/internal/series/engine"
	"github.com/covary-go/covary/internal/series/paths"
	"github.com/covary-go/covary/internal/series/record"
	"github.com/covary-go/covary/internal/testkit"
)

// For draws from a density p, the mean of g/p is one for any other density g. The narrow g tests the
// centre and the jumps' share of the variance, and the wide one the tails.
func TestSamplesOfOneRowFollowTheDensity(t *testing.T) {
	random, e := rand.New(rand.NewPCG(3, 4)), New(2, nil)
	e.Start(0, 1)
	e.Start(1, 1)
	for n := range 1500 {
		row := []float64{random.NormFloat64(), random.NormFloat64()}
		row[1] += row[0] / 2
		if n%20 == 0 {
			row[0] += 8 * random.NormFloat64()
		}
		testkit.Must(e.Observe(engine.Row{Values: row, Still: make([]bool, 2)}))
	}
	before := record.Save(e.State).Append(nil)
	covariance, law := mat.NewDense(2, 2, nil), e.Law()
	e.Covariance(covariance.RawMatrix().Data, 1)
	if !slices.Equal(before, record.Save(e.State).Append(nil)) || !(law.Jumps[0].Share > 0.3) {
		t.Fatalf("the law changed the state, or misses the jumps: %+v", law.Jumps)
	}
	sampler := testkit.Must(paths.New(law, covariance, 1, 0).NewSampler())
	row, ratios := make([]float64, 2), [2][]float64{}
	for n := range 40_000 {
		sampler.Draw(row, n)
		p := testkit.Must(e.Observe(engine.Row{Values: row, Stale: true, Still: make([]bool, 2)})).LogDensity
		for k, width := range []float64{0.7, 4} {
			g := -floats.Dot([]float64{1 / (width * width), 1}, []float64{row[0] * row[0], row[1] * row[1]})/2 - math.Log(2*math.Pi*width)
			ratios[k] = append(ratios[k], math.Exp(g-p))
		}
	}
	testkit.Near(t, "the narrow density's integral", stat.Mean(ratios[0], nil), 1, 0.02)
	testkit.Near(t, "the wide density's integral", stat.Mean(ratios[1], nil), 1, 0.06)
}
