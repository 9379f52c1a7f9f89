package walk

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/engine"
	"github.com/covary-go/covary/internal/smc"
)

// started returns a filter whose variables have all started at unit variance.
func started(t testing.TB, c Config) *Filter {
	t.Helper()
	f, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	for i := range c.Dim {
		f.Start(i, 1)
	}
	return f
}

func observe(t testing.TB, f *Filter, row []float64) engine.Score {
	t.Helper()
	score, err := f.Observe(engine.Row{Values: row})
	if err != nil {
		t.Fatal(err)
	}
	return score
}

// chain is the precision with that partial correlation between neighbours.
func chain(d int, link float64) *mat.SymDense {
	k := mat.NewSymDense(d, nil)
	for i := range d {
		if k.SetSym(i, i, 1); i > 0 {
			k.SetSym(i, i-1, -link)
		}
	}
	return k
}

// steadyRows returns Gaussian rows of a given precision.
func steadyRows(t testing.TB, k *mat.SymDense, count int, seed uint64) [][]float64 {
	t.Helper()
	path, err := NewPath(Model{Dim: k.SymmetricDim()}, k)
	if err != nil {
		t.Fatal(err)
	}
	rows, random := make([][]float64, count), smc.NewStream(seed)
	for n := range rows {
		rows[n] = make([]float64, k.SymmetricDim())
		path.Draw(rows[n], math.Inf(1), random.Rand)
	}
	return rows
}

func BenchmarkObserve(b *testing.B) {
	rows := steadyRows(b, chain(7, 0.3), 500, 1)
	for mechanism, name := range []string{"isotropic", "geodesic", "resolvent"} {
		b.Run(name, func(b *testing.B) {
			model := Model{Dim: 7, Mechanism: Mechanism(mechanism), Standardize: true}
			f := started(b, Config{Model: model, Delta: 0.3, Gaussian: true, Particles: 1500, ESS: 0.75, Threads: 1})
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				observe(b, f, rows[n%len(rows)])
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*f.Particles), "ns/particle-step")
		})
	}
}

