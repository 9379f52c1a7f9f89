package fit

import (
	"context"
	"iter"
	"math"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/motion/scaling"
	"github.com/covary-go/covary/internal/parallel"
	"github.com/covary-go/covary/internal/simd"
	"github.com/covary-go/covary/track"
)

// A Window is a shard's place among the steps of all tracks, as a sample counts them. The zero value
// is everything.
//
// A piece belongs to the chunk in which its first step falls, and a chunk to the window in which it
// starts. So a window's last chunk runs on into the next window's tracks, and the chunks, with their
// rounding, are the same however the data are sharded.
type Window struct{ Before, Steps int }

// chunks returns the numbers of the window's chunks, from first up to end.
func (w Window) chunks(size int) (first, end int) {
	if w == (Window{}) {
		return 0, math.MaxInt
	}
	return (w.Before + size - 1) / size, (w.Before + w.Steps + size - 1) / size
}

const (
	// batchSteps is about the size of a batch: enough for long runs in each cell, and few enough for
	// the recursions to stay in cache.
	batchSteps = 4096
	// chunksAThread is how many chunks Lay makes at a time.
	chunksAThread = 2
)

// chunkSteps is about the size of a chunk. Joining the totals costs by the node.
func chunkSteps(g *grid.Grid) int { return max(1<<15, 128*g.Nodes()) }

// Lay lays out tracks for fitting, and gives each of the window's chunks to keep, in order, with its
// number. A chunk may be empty. The tracks start with the window's own.
func Lay[F simd.Float](ctx context.Context, scales *model.Scales, spec *model.Spec, tracks iter.Seq2[track.Track, error], window Window, threads int, keep func(int, kernel.Chunk[F]) error) error {
	size, position := chunkSteps(&spec.Grid), window.Before
	next, end := window.chunks(size)
	builders := make([]kernel.Builder[F], parallel.Threads(threads))
	// groups holds the pieces of the chunks from next on.
	var groups [][]sampling.Piece
	flush := func() error {
		chunks := make([]kernel.Chunk[F], len(groups))
		err := parallel.For(ctx, threads, len(groups), func(worker, i int) error {
			chunks[i] = newChunk(&builders[worker], scales, spec, groups[i])
			return nil
		})
		for i := 0; i < len(chunks) && err == nil; i++ {
			err = keep(next+i, chunks[i])
		}
		next += len(groups)
		groups = nil
		return err
	}
	for t, err := range tracks {
		if err != nil {
			return err
		}
		for piece := range sampling.PieceOf(t).Cut(sampling.MaxPiece) {
			number := position / size
			position += len(piece.Points) - 1
			switch {
			case number < next:
				continue
			case number >= end:
				return flush()
			case number-next == chunksAThread*len(builders):
				if err := flush(); err != nil {
					return err
				}
			}
			if number-next == len(groups) {
				groups = append(groups, nil)
			}
			groups[number-next] = append(groups[number-next], piece)
		}
	}
	return flush()
}

// newChunk lays out pieces without their faults, and within the surroundings.
func newChunk[F simd.Float](b *kernel.Builder[F], scales *model.Scales, spec *model.Spec, pieces []sampling.Piece) (chunk kernel.Chunk[F]) {
	var step model.Step
	surroundings := scaling.Surroundings(scales)
	b.Reset(spec, batchSteps+sampling.MaxPiece)
	for i, piece := range pieces {
		c := model.Cursor{Covariates: piece.Covariates}
		var last int32
		for _, p := range piece.Points {
			move := scales.Advance(&c, spec, p, &step)
			switch {
			case !move.Stepped || move.Fault:
			case !surroundings.Admits(&step):
				last = kernel.NoStep
			case move.First:
				last = b.Add(&step, kernel.NoStep)
			default:
				last = b.Add(&step, last)
			}
		}
		if b.Len() >= batchSteps || b.Len() > 0 && i == len(pieces)-1 {
			chunk = append(chunk, b.BuildByCell(spec.Grid.Nodes()))
			b.Reset(spec, 0)
		}
	}
	return chunk
}
