package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/covary-go/covary/internal/gather"
	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/parallel"
	"github.com/covary-go/covary/track"
)

// MinTracks is what a class needs.
const MinTracks = 5

// ErrFewTracks occurs when a class has fewer.
var ErrFewTracks = fmt.Errorf("a class needs at least %d tracks of two points or more", MinTracks)

// A class is learned from about classSteps at most, of which one track gives at most exampleSteps.
const classSteps, exampleSteps = 1 << 17, 1 << 13

// A Training is the classes of some tracks, on their way to a Classifier.
type Training struct {
	Classifier
	tracks  track.Source
	classOf func(track.Track) string
	// steps is what each class has to offer.
	steps map[string]int
	// examples has a bounded sample of each class's tracks, and folds and summaries have those of each.
	examples  [][]sampling.Track
	folds     [][]int
	summaries [][]summary
	refitter  fit.Refitter
}

// NewTraining counts the classes, and reports what would keep them from being learned.
func NewTraining(ctx context.Context, tracks track.Source, classOf func(track.Track) string) (*Training, error) {
	tr, counts := &Training{tracks: tracks, classOf: classOf, steps: map[string]int{}}, map[string]int{}
	for t, err := range tracks.All(ctx) {
		if err != nil {
			return nil, err
		}
		if name := classOf(t); name != "" && len(t.Points) > 1 {
			counts[name]++
			tr.steps[name] += min(len(t.Points)-1, exampleSteps)
		}
		if len(counts) > MaxClasses {
			return nil, fmt.Errorf("there are over %d classes, which is the limit", MaxClasses)
		}
	}
	tr.Names = slices.SortedFunc(maps.Keys(counts), gather.CompareIDs)
	var small []string
	for _, name := range tr.Names {
		tr.Tracks = append(tr.Tracks, counts[name])
		if counts[name] < MinTracks {
			small = append(small, fmt.Sprintf("%q has %d", name, counts[name]))
		}
	}
	switch {
	case len(counts) == 0:
		return nil, errors.New("no track has a class")
	case len(counts) == 1:
		return nil, fmt.Errorf("there is only one class, %q", tr.Names[0])
	case small != nil:
		return nil, fmt.Errorf("%w, but %s", ErrFewTracks, strings.Join(small, ", "))
	}
	return tr, nil
}

// Run completes the Classifier. Each class starts from the refitter's members, and learns either its own
// transitions alone or its own fields too, whichever classifies held-out tracks better.
// The cutter may be nil.
func (tr *Training) Run(ctx context.Context, refitter fit.Refitter, cutter *journey.Cutter) error {
	tr.refitter = refitter
	if err := tr.drawExamples(ctx, cutter); err != nil {
		return err
	}
	var candidates []candidate
	priors := logPriors(tr.Tracks)
	for _, shared := range []bool{true, false} {
		outcomes, err := tr.crossValidate(ctx, shared)
		if err != nil {
			return err
		}
		candidates = append(candidates, candidatesOf(priors, shared, outcomes)...)
	}
	best := slices.MinFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.loss, b.loss) })
	classifier, err := tr.learn(ctx, refitter, best.sharedFields, noFold)
	if err != nil {
		return err
	}
	tr.Classifier = *classifier
	tr.Temperature = best.temperature
	tr.Accuracy, err = nestedAccuracy(ctx, priors, candidates, refitter.Threads)
	return err
}

// drawExamples takes a systematic sample of each class.
func (tr *Training) drawExamples(ctx context.Context, cutter *journey.Cutter) error {
	tr.examples = make([][]sampling.Track, len(tr.Names))
	due := make([]float64, len(tr.Names))
	for t, err := range tr.tracks.All(ctx) {
		if err != nil {
			return err
		}
		class := slices.Index(tr.Names, tr.classOf(t))
		if class < 0 || len(t.Points) < 2 {
			continue
		}
		due[class] += min(classSteps/float64(tr.steps[tr.Names[class]]), 1)
		if due[class] >= 1 {
			due[class]--
			tr.examples[class] = append(tr.examples[class], sampling.Track{sampling.PieceOf(t).Slice(0, min(len(t.Points), exampleSteps+1)).Clone()})
		}
	}
	for _, examples := range tr.examples {
		_, folds := sampling.AssignFolds(examples, sampling.FoldCount)
		summaries := make([]summary, len(examples))
		for i, example := range examples {
			summaries[i] = summarise(tr.refitter.Scales, cutter, example[0].Points)
		}
		tr.folds, tr.summaries = append(tr.folds, folds), append(tr.summaries, summaries)
	}
	return nil
}

const noFold = -1

// outside returns those of a class's examples that are not in a fold, and their summaries.
func (tr *Training) outside(class, fold int) (pieces []sampling.Piece, summaries []summary) {
	for i, example := range tr.examples[class] {
		if tr.folds[class][i] != fold {
			pieces, summaries = append(pieces, example...), append(summaries, tr.summaries[class][i])
		}
	}
	return pieces, summaries
}

// learn fits each class, leaving one fold of its tracks out.
func (tr *Training) learn(ctx context.Context, from fit.Refitter, shared bool, fold int) (*Classifier, error) {
	c := &Classifier{Names: tr.Names, Tracks: tr.Tracks, SharedFields: shared}
	refit, passes := from.Quick, 8
	if shared {
		refit, passes = from.Transitions, 5
	} else if fold == noFold {
		refit = from.Whole
	}
	for class, name := range tr.Names {
		pieces, summaries := tr.outside(class, fold)
		members, err := refit(ctx, pieces, passes)
		if err != nil {
			return nil, fmt.Errorf("class %q: %w", name, err)
		}
		c.Members = append(c.Members, members)
		c.Speeds = append(c.Speeds, newSpeedHistogram(from.Scales, pieces))
		c.Exemplars = append(c.Exemplars, newExemplars(summaries, len(tr.Names)))
	}
	return c, nil
}

// crossValidate uses the best member alone.
func (tr *Training) crossValidate(ctx context.Context, shared bool) (outcomes []outcome, err error) {
	best := tr.refitter
	best.Members = best.Members[:1]
	filters := make([]infer.Filter, parallel.Threads(best.Threads))
	for fold := range sampling.FoldCount {
		c, err := tr.learn(ctx, best, shared, fold)
		if err != nil {
			return nil, err
		}
		ensembles := Ensembles(best.Scales, c.Members)
		for class, examples := range tr.examples {
			var heldOut []int
			for i, own := range tr.folds[class] {
				if own == fold {
					heldOut = append(heldOut, i)
				}
			}
			own, weight := make([]outcome, len(heldOut)), float64(tr.Tracks[class])/float64(len(examples))
			err := parallel.For(ctx, best.Threads, len(own), func(worker, i int) error {
				l := c.likelihoodsOf(&filters[worker], ensembles, examples[heldOut[i]][0], &tr.summaries[class][heldOut[i]])
				own[i] = outcome{l, class, fold, weight}
				return nil
			})
			if err != nil {
				return nil, err
			}
			outcomes = append(outcomes, own...)
		}
	}
	return outcomes, nil
}
