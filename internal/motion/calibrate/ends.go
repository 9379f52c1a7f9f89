package calibrate

import (
	"context"
	"slices"

	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/modelfile"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/motion/survival"
	"github.com/covary-go/covary/internal/parallel"
	"github.com/covary-go/covary/track"
)

// learnEnds is nil for a model without autoregression, which stays the source paper's, and where too
// few tracks end to show where they do.
func learnEnds(ctx context.Context, e *infer.Ensemble, sample *sampling.Sample, threads int) (*survival.Counts, error) {
	const fewestEnds = 10
	if !e.Members[0].Autoregressive {
		return nil, nil
	}
	counts, err := countEnds(ctx, e, sample, sample.Pieces, nil, threads)
	if err != nil || counts.Total().Ends < fewestEnds {
		return nil, err
	}
	return counts, nil
}

// updateEnds counts the ends of an update's sample, and keeps as much of the old counts as the update
// kept of the old evidence at each place.
func updateEnds(ctx context.Context, old *modelfile.Contents, u *fit.Update, sample *sampling.Sample) (*survival.Counts, error) {
	if old.Ends == nil {
		return nil, nil
	}
	counts, err := countEnds(ctx, infer.EnsembleOf(old.Scales, u.Estimates), sample, sample.Pieces, old.Ends, u.Threads)
	if err != nil {
		return nil, err
	}
	counts.Inherit(old.Ends, oldFields(u), keptAt(u))
	return counts, nil
}

// oldFields lists, for each member, the number that each field had before the update, which numbers them
// afresh from the busiest. The update's refitter has the same fields in their old order.
func oldFields(u *fit.Update) [][]int {
	numbers := make([][]int, len(u.Estimates))
	for member, inOldOrder := range u.Refitter().Members {
		for _, field := range u.Estimates[member].Emission {
			same := func(other model.Field) bool {
				return slices.Equal(other.Mean, field.Mean) && slices.Equal(other.Noise, field.Noise)
			}
			numbers[member] = append(numbers[member], slices.IndexFunc(inOldOrder.Emission, same))
		}
	}
	return numbers
}

// A visit is what a point adds to the counts at a node.
type visit struct {
	node int32
	survival.Tally
}

// countEnds counts some pieces of a sample. Each member shares a point among its fields by their filtered
// probabilities, at the nodes where a track ends: in these pieces, or in the old counts, which may be nil.
func countEnds(ctx context.Context, e *infer.Ensemble, sample *sampling.Sample, pieces []sampling.Piece, old *survival.Counts, threads int) (*survival.Counts, error) {
	counts := survival.NewCounts(&e.Members[0].Spec, len(e.Members), sample.Weight())
	ends, visits := sample.Ends(e.Scales.Interval), make([][]visit, len(pieces))
	for i, piece := range pieces {
		visits[i] = make([]visit, len(piece.Points))
		for step := range e.Scales.ValidSteps(piece.Points) {
			node := survival.Nearest(&counts.Grid, step.To)
			tally := tallyOf(e.Scales, piece.Points[step.Point:], ends)
			visits[i][step.Point] = visit{int32(node), tally}
			counts.Pooled[node].Add(tally, 1)
			if tally.Ends > 0 || old != nil && old.ByField[node] != nil {
				counts.Row(node)
			}
		}
	}
	return counts, parallel.For(ctx, threads, len(e.Members), func(_, member int) error {
		filter := infer.Filter{Ensemble: &infer.Ensemble{Scales: e.Scales, Members: e.Members[member : member+1]}}
		for i, piece := range pieces {
			for point, probabilities := range filter.Probabilities(piece.Points, piece.Covariates, false) {
				v := visits[i][point]
				if row := counts.ByField[v.node]; row != nil {
					for field, p := range probabilities {
						row[member*counts.Fields+field].Add(v.Tally, p)
					}
				}
			}
		}
		return nil
	})
}

// tallyOf is for the first of the points that remain of a piece. A gap that splits a track ends it. Where
// a piece or the recording is cut, what follows is censored.
func tallyOf(s *model.Scales, rest []track.Point, ends map[*track.Point]bool) survival.Tally {
	const longest = 1e6 // intervals, which keeps sums finite
	switch {
	case ends[&rest[0]], len(rest) > 1 && rest[1].T-rest[0].T > s.MaxGap:
		return survival.Tally{Ends: 1, Exposure: 1}
	case len(rest) == 1:
		return survival.Tally{}
	}
	return survival.Tally{Exposure: float32(min(s.Intervals(rest[1].T-rest[0].T), longest))}
}
