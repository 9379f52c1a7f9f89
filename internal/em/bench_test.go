package em_test

import (
	"fmt"
	"testing"

	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/motion"
)

func BenchmarkIteration(b *testing.B) {
	tracks := motion.Plaza().Simulate(motion.SimulateOptions{Tracks: 10000})
	sample, err := em.Draw(b.Context(), tracks, 0)
	if err != nil {
		b.Fatal(err)
	}
	scene, err := em.Survey(sample, 0)
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct {
		fields int
		full   bool
	}{{8, false}, {8, true}, {32, true}} {
		b.Run(fmt.Sprintf("fields=%d/memory=%v", c.fields, c.full), func(b *testing.B) {
			q := &em.Request{Settings: em.Settings{NoisePull: em.DefaultNoisePull, Iterations: 1 << 30}, Members: 1, Memory: c.full, Student: c.full, Threads: 1}
			d, err := em.Start(b.Context(), scene, sample, em.Size{Fields: c.fields, Nodes: 16}, q)
			if err != nil {
				b.Fatal(err)
			}
			data, err := em.Load[float32](b.Context(), scene, d.Runs[0].Member.Grid, tracks.All(b.Context()), 1)
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				totals, err := data.Sum(b.Context(), d.Passes())
				if err != nil {
					b.Fatal(err)
				}
				if err := d.Next(totals, 1); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N*sample.Steps)/b.Elapsed().Seconds()/1e6, "Msteps/s")
		})
	}
}
