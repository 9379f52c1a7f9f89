package cluster

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/spill"
	"github.com/covary-go/covary/motion"
)

// scoreIndex is that of a shard's scores. Each block holds some stored ones.
type scoreIndex struct {
	Blocks      []spill.Block
	Suitability motion.Suitability
}

// stored is a track's score, with no more than will be written: the points of its worst stretch, and
// its steps or only their number.
type stored struct {
	Score motion.TrackScore
	Steps int
}

func store(scores []motion.TrackScore, withSteps bool) (all []stored) {
	for _, s := range scores {
		steps := len(s.Steps)
		s.Track = s.Track.Slice(s.Worst.First, s.Worst.Last+1)
		s.Worst = motion.Stretch{Last: s.Worst.Last - s.Worst.First}
		if !withSteps {
			s.Steps = nil
		}
		all = append(all, stored{s, steps})
	}
	return all
}

func (a *attempt) score(ctx context.Context, shard int) error {
	model, err := motion.Load(bytes.NewReader(a.job.Model))
	if err != nil {
		return err
	}
	model = model.WithMaxGap(a.start.MaxGap)
	// The units are checked for the job as a whole, once every shard has been seen.
	tracks := motion.AssumeUnits(shards{a, a.start.Report.Frame, shard, shard + 1})
	options := motion.ScoreOptions{Threads: 1, PartOf: shards{a, a.start.Report.Frame, 0, a.Shards}}
	scores := model.Score(ctx, tracks, options)
	if top := a.job.Score.Top; top > 0 {
		scores = seq.Of(model.Oddest(ctx, tracks, top, options))
	}
	const blockPoints, pointsATrack = 1 << 16, 8
	size := func(s motion.TrackScore) int { return len(s.Track.Points) + pointsATrack }
	return spill.Create(a.files.scores(shard), func(w *spill.Writer) (index scoreIndex, err error) {
		err = seq.EachBatch(scores, blockPoints, size, func(batch []motion.TrackScore) error {
			block, err := spill.Put(w, store(batch, a.job.Score.Steps))
			index.Blocks = append(index.Blocks, block)
			return err
		})
		if err == nil {
			index.Suitability, err = model.SuitabilityOf(ctx, tracks)
		}
		return index, err
	})
}

func (a *attempt) endScores(context.Context) (stage, error) {
	discard(a.files.tracks, a.Shards)
	return a.then(done), spill.Save(a.files.outcome(), outcome{Report: a.start.Report, Shards: a.Shards})
}

// suitability joins that of the shards. They have about as many points each, so their medians stand for all.
func (f folder) suitability(shards int) (suit motion.Suitability, err error) {
	var intervals, timeFactors, lengthFactors []float64
	for shard := range shards {
		index, err := spill.Load[scoreIndex](f.scores(shard))
		if err != nil {
			return suit, err
		}
		own := index.Suitability
		suit.Outside += own.Outside
		suit.Tracks += own.Tracks
		intervals = append(intervals, own.Interval)
		timeFactors = append(timeFactors, own.TimeFactor)
		lengthFactors = append(lengthFactors, own.LengthFactor)
	}
	suit.Interval = median(intervals)
	suit.TimeFactor = median(timeFactors)
	suit.LengthFactor = median(lengthFactors)
	return suit, nil
}

// median is the upper one, and never a mean of two: a factor of zero stands for none.
func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// allScores yields the shards' scores in order. Steps that were not stored are blank.
func (f folder) allScores(ctx context.Context, shards int) iter.Seq2[motion.TrackScore, error] {
	return seq.Generate(func(emit func(motion.TrackScore) error) error {
		var blank []motion.StepScore
		return eachFile(f.scores, 0, shards, func(file *spill.File, index *scoreIndex) error {
			for _, block := range index.Blocks {
				var batch []stored
				if err := cmp.Or(ctx.Err(), spill.Get(file, block, &batch)); err != nil {
					return err
				}
				for _, s := range batch {
					if s.Score.Steps == nil {
						blank = slices.Grow(blank, s.Steps)
						s.Score.Steps = blank[:s.Steps]
					}
					if err := emit(s.Score); err != nil {
						return err
					}
				}
			}
			return nil
		})
	})
}

// oddest picks the oddest of the shards' oddest.
func oddest(scores iter.Seq2[motion.TrackScore, error], top int) ([]motion.TrackScore, error) {
	all, err := seq.Collect(scores)
	slices.SortStableFunc(all, func(a, b motion.TrackScore) int { return cmp.Compare(b.Oddness, a.Oddness) })
	return all[:min(top, len(all))], err
}
