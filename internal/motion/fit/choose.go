package fit

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/parallel"
)

// fieldCounts are the numbers of fields that are tried.
var fieldCounts = []int{1, 2, 4, 8, 16, 32}

const (
	// trialSteps bounds the sample that sizes are tried on, unless the data are so many that a
	// sixteenth of them is more. trialPasses bounds each trial.
	trialSteps, trialPasses = 50000, 14
	// tie is the gain a step that a larger model must beat.
	tie = 0.003
)

// coarsest is the least grid for that many steps. With autoregression a coarser one may score as well,
// but its map would hide what the steps show.
func coarsest(steps int) int {
	const stepsANode, fineEnough = 150, 13
	nodes := model.GridSizes[0]
	for _, n := range model.GridSizes {
		if n*n*stepsANode <= steps && n <= fineEnough {
			nodes = n
		}
	}
	return nodes
}

// A chooser tries sizes and terms on part of a sample.
type chooser struct {
	*starter
	train, heldOut []sampling.Piece
	// runs is how many members a trial pools.
	runs   int
	trials model.Trials
	// fits has that of each size that was tried.
	fits  map[model.Size]*trial
	tried func()
}

// A coordinate is one part of a size, with the values that it may take and the directions to try in turn.
type coordinate struct {
	values     []int
	part       func(*model.Size) *int
	directions []int
}

const up, down = 1, -1

func (s *starter) newChooser(tried func()) *chooser {
	part := s.sample.Leading(max(trialSteps, s.sample.Steps/16))
	// On few steps one member's score is noisy, and understates what pooling gains with more fields.
	c := &chooser{starter: s, tried: tried, fits: map[model.Size]*trial{}, runs: min(max(trialSteps/2/sampling.StepsIn(part.Pieces), 1), s.Members)}
	folds := sampling.NewFolds(part.Tracks(), sampling.FoldCount)
	if last := len(folds) - 1; last > 0 {
		c.train, c.heldOut = sampling.Join(folds.AllBut(last)), sampling.Join(folds[last])
	}
	return c
}

// chooseSize fills in whichever of the request's fields and nodes are zero, by a coordinate search on
// the score of a held-out fold.
func (c *chooser) chooseSize(ctx context.Context) (model.Size, model.Trials, error) {
	const firstFields = 8
	size := model.Size{Fields: cmp.Or(c.Fields, firstFields), Nodes: cmp.Or(c.Nodes, coarsest(c.sample.Steps))}
	for c.Fields == 0 && size.Fields > 1 && (len(c.heldOut) == 0 || !c.allows(size)) {
		size.Fields /= 2
	}
	for _, along := range c.coordinates() {
		next, err := c.search(ctx, size, along)
		switch {
		case errors.Is(err, model.ErrNoSteps): // the few steps that there are were all held out
			return size, model.Trials{}, nil
		case err != nil:
			return size, c.trials, err
		}
		size = next
	}
	return size, c.trials, nil
}

func (c *chooser) coordinates() (all []coordinate) {
	if len(c.heldOut) == 0 {
		return nil
	}
	fields, nodes := func(s *model.Size) *int { return &s.Fields }, func(s *model.Size) *int { return &s.Nodes }
	if c.Nodes == 0 {
		all = []coordinate{{model.GridSizes, nodes, []int{up}}}
	}
	if c.Fields == 0 {
		// A finer grid may do the work of some fields.
		all = slices.Concat([]coordinate{{fieldCounts, fields, []int{up, down}}}, all, []coordinate{{fieldCounts, fields, []int{down}}})
	}
	return all
}

// allows reports whether a size is within the limits, and whatever is chosen of it within what the
// steps can support. On a few steps, the held-out score is mostly luck.
func (c *chooser) allows(size model.Size) bool {
	const stepsAField, stepsANode = 25, 2
	fieldsFit := c.Fields > 0 || size.Fields == 1 || size.Fields*stepsAField <= c.sample.Steps
	nodesFit := c.Nodes > 0 || size.Nodes == model.GridSizes[0] || size.Nodes*size.Nodes*stepsANode <= c.sample.Steps
	return fieldsFit && nodesFit && size.Validate() == nil
}

// search goes up while that gains more than a tie, and down while that loses less.
func (c *chooser) search(ctx context.Context, size model.Size, along coordinate) (model.Size, error) {
	at, best := slices.Index(along.values, *along.part(&size)), math.Inf(-1)
	for _, direction := range along.directions {
		for ; at+direction >= 0 && at+direction < len(along.values); at += direction {
			next := size
			*along.part(&next) = along.values[at+direction]
			if !c.allows(next) {
				break
			}
			if err := c.try(ctx, size, next); err != nil {
				return size, err
			}
			best = max(best, c.fits[size].score)
			if !(c.fits[next].score > best+float64(direction)*tie) {
				break
			}
			size = next
		}
	}
	return size, nil
}

// try scores those of the sizes that have not been tried.
func (c *chooser) try(ctx context.Context, sizes ...model.Size) error {
	sizes = slices.DeleteFunc(sizes, func(s model.Size) bool { return slices.Contains(c.trials.Sizes, s) })
	var candidates []candidate
	for _, size := range sizes {
		candidates = append(candidates, c.isotropic(size, c.runs))
	}
	fits, err := c.fitEach(ctx, candidates...)
	if err != nil {
		return err
	}
	for i, size := range sizes {
		c.trials.Sizes, c.trials.Scores = append(c.trials.Sizes, size), append(c.trials.Scores, fits[i].score)
		c.fits[size] = fits[i]
	}
	c.tried()
	return nil
}

// A trial is a quick fit of a candidate: its heldOutScore, and its logForecastError once that is asked for.
type trial struct {
	score    float64
	logError func() float64
}

func (c *chooser) fitEach(ctx context.Context, candidates ...candidate) ([]*trial, error) {
	trials := make([]*trial, len(candidates))
	return trials, parallel.For(ctx, c.threads, len(candidates), func(_, i int) error {
		d, _, err := c.warmUp(ctx, candidates[i], c.train, MM{}, trialPasses)
		if err != nil {
			return err
		}
		var members []*model.Member
		for _, r := range d.Runs {
			members = append(members, r.best())
		}
		trials[i] = &trial{c.heldOutScore(members), sync.OnceValue(func() float64 { return c.logForecastError(members) })}
		return nil
	})
}

// heldOutScore is the mean log density of the held-out steps, in the model's units and faults aside,
// under the pooled members.
func (c *chooser) heldOutScore(members []*model.Member) float64 {
	f := infer.Filter{Ensemble: infer.NewEnsemble(c.scales, members...)}
	var scores []infer.Score
	var total, steps float64
	for _, piece := range c.heldOut {
		scores = f.Advance(scores[:0], infer.NewState(piece.Covariates), piece.Points)
		for _, s := range scores {
			if !s.Fault {
				total = total + s.LogDensity + c.scales.LogArea()
				steps++
			}
		}
	}
	return total / max(steps, 1)
}
