package motion

import (
	"context"
	"iter"

	"github.com/covary-go/covary/internal/motion/anomaly"
	"github.com/covary-go/covary/internal/motion/arrival"
	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/parallel"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/track"
)

// A workspace is one thread's scratch space.
type workspace struct {
	infer.Filter
	forecast forecast.Workspace
	anomaly  anomaly.Workspace
	arrival  arrival.Workspace
}

// eachTrack yields what job makes of each track, in order, working on several threads. A job gets
// its thread's workspace, and costs about as much as scoring overhead points more than its track has.
func eachTrack[R any](ctx context.Context, m *Model, tracks track.Source, threads, overhead int, job func(*workspace, track.Track) R) iter.Seq2[R, error] {
	const runLoad, runsAThread = 2048, 32
	loadOf := func(t track.Track) int { return len(t.Points) + overhead }
	return seq.Generate(func(emit func(R) error) error {
		if err := m.checkTracks(ctx, tracks); err != nil {
			return err
		}
		spaces := make([]workspace, parallel.Threads(threads))
		return seq.EachBatch(tracks.All(ctx), runLoad*runsAThread*len(spaces), loadOf, func(batch []track.Track) error {
			// bounds cuts the batch into runs that are worth a thread's while.
			bounds, load := []int{0}, 0
			for i, t := range batch {
				load += loadOf(t)
				if load >= runLoad*len(bounds) {
					bounds = append(bounds, i+1)
				}
			}
			bounds = append(bounds, len(batch))
			results := make([]R, len(batch))
			err := parallel.For(ctx, threads, len(bounds)-1, func(worker, run int) error {
				spaces[worker].Ensemble = m.ensemble()
				for i := bounds[run]; i < bounds[run+1]; i++ {
					results[i] = job(&spaces[worker], batch[i])
				}
				return nil
			})
			return seq.Each(seq.Of(results, err), emit)
		})
	})
}
