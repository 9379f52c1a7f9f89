package paths_test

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
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/internal/testkit"
)

// With one Gaussian variable the law is an exponential GARCH, which is simulated here directly.
func TestPathsMatchAnExponentialGARCH(t *testing.T) {
	const horizon, n = 10, 30_000
	random := rand.New(rand.NewPCG(1, 2))
	direct, normals := make([]float64, n), make([]float64, 4000)
	for k := range direct {
		logScale := 0.0
		for range horizon {
			z := random.NormFloat64()
			direct[k] += math.Exp(logScale) * z
			logScale = 0.9*logScale + 0.03*(z*z-1) - 0.08*z
		}
	}
	floats.Scale(1/stat.StdDev(direct, nil), direct)
	for k := range normals {
		normals[k] = math.Sqrt2 * math.Erfinv((2*float64(k)+1)/float64(len(normals))-1)
	}
	law := engine.Law{Degrees: math.Inf(1), MaxScore: 100, MaxStep: 100}
	law.Scale[0] = engine.Term{Persistence: 0.9, Own: 0.03, Leverage: -0.08}
	process := paths.New(law, mat.NewDense(1, 1, []float64{1}), horizon, 1)
	sampler, drawn := testkit.Must(process.NewSampler()), make([]float64, n)
	for k := range drawn {
		sampler.Draw(drawn[k:k+1], k)
	}
	slices.Sort(direct)
	slices.Sort(drawn)
	long, short := process.Portfolio([]float64{2}, nil, normals), process.Portfolio([]float64{-2}, nil, normals)
	for _, p := range []float64{0.01, 0.5, 0.99} { // about -2.9, 0.1 and 2.0
		want := stats.Quantile(direct, p)
		testkit.Near(t, "a sample's quantile", stats.Quantile(drawn, p), want, 0.15)
		testkit.Near(t, "a long position's", stats.Quantile(long, p), want, 0.15)
		testkit.Near(t, "a short position's", -stats.Quantile(short, 1-p), want, 0.15)
	}
}

// Returns e(t) + e(t-1)/2 have a sum over 5 rows whose variance is 1.64 times that of independent ones.
func TestSerialCorrelationWidensThePathsAndOneCrashDoesNot(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 3))
	process := paths.New(engine.Law{Degrees: math.Inf(1)}, mat.NewDense(1, 1, []float64{1}), 5, 1)
	correlated, crashed, last := make([]float64, 5000), make([]float64, 300), 0.0
	for n := range correlated {
		e := random.NormFloat64()
		correlated[n], crashed[n%300] = (e+last/2)/math.Sqrt(1.25), e
		last = e
	}
	crashed[100] = -20
	testkit.Near(t, "the variance", stat.Variance(process.Portfolio([]float64{1}, correlated, nil), nil), 1.64, 0.15)
	testkit.Near(t, "the quantile", stats.Quantile(process.Portfolio([]float64{1}, crashed, nil), 0.01), -2.33, 0.35)
}
