package em

import (
	"context"
	"slices"

	"github.com/covary-go/covary/internal/parallel"
)

// A Size is a number of fields, and of nodes along the grid's longer side.
type Size struct {
	Fields int `json:"fields"`
	Nodes  int `json:"nodes"`
}

// A Trial is a size's log likelihood, a step, on data that it was not fitted to.
type Trial struct {
	Size
	Score float64 `json:"score"`
}

// The sizes that are tried, and the rungs that the search starts on.
var (
	fieldLadder = []int{1, 2, 4, 8, 16, 32}
	nodeLadder  = []int{2, 4, 6, 9, 13, 18, 25}
)

const (
	firstFields, firstNodes = 8, 6
)

var (
	// trialSteps bounds the sample that sizes are tried on, and trialPasses each trial.
	trialSteps  = int(tune("trial", 50000))
	trialPasses = int(tune("trialpasses", 16))
	// tie is the gain a step that a larger model must beat.
	tie = tune("tie", 0.003)
)

// A chooser tries sizes on part of a sample.
type chooser struct {
	*Request
	scene          *Scene
	train, heldOut []Piece
	trials         []Trial
	tried          func()
}

// Choose fills in whichever of the request's fields and nodes are zero. It walks each ladder for as
// long as the held-out score improves, and calls tried after each round of trials.
func Choose(ctx context.Context, scene *Scene, sample *Sample, q *Request, tried func()) (Size, []Trial, error) {
	c := &chooser{Request: q, scene: scene, tried: tried}
	c.split(sample)
	size := Size{q.Fields, q.Nodes}
	var ladders []ladder
	if q.Fields == 0 {
		size.Fields = firstFields
		ladders = append(ladders, ladder{fieldLadder, func(s *Size) *int { return &s.Fields }})
	}
	if q.Nodes == 0 {
		size.Nodes = firstNodes
		ladders = slices.Insert(ladders, 0, ladder{nodeLadder, func(s *Size) *int { return &s.Nodes }})
	}
	if len(ladders) > 0 && len(c.heldOut) == 0 {
		return Size{max(q.Fields, 1), max(q.Nodes, 2)}, nil, nil
	}
	for _, l := range slices.Concat(ladders, ladders[:len(ladders)/2]) {
		var err error
		if size, err = c.walk(ctx, size, l); err != nil {
			return Size{}, nil, err
		}
	}
	return size, c.trials, nil
}

// split holds out a fifth of the tracks, or of their stretches where tracks are few.
func (c *chooser) split(sample *Sample) {
	const enoughStretches, shortestStretch = 50, 8
	pieces, steps := leading(sample.Pieces, trialSteps)
	for _, piece := range pieces {
		for stretch := range Pieces(piece, max(steps/enoughStretches, shortestStretch)) {
			if (len(c.train)+len(c.heldOut))%5 == 4 {
				c.heldOut = append(c.heldOut, stretch)
			} else {
				c.train = append(c.train, stretch)
			}
		}
	}
}

type ladder struct {
	rungs []int
	part  func(*Size) *int
}

// walk climbs from a size while that gains; if the first rung up does not, it descends while that
// loses nothing.
func (c *chooser) walk(ctx context.Context, size Size, l ladder) (Size, error) {
	at := slices.Index(l.rungs, *l.part(&size))
	best := 0.0
	for _, direction := range []int{1, -1} {
		for from := at; at+direction >= 0 && at+direction < len(l.rungs); at += direction {
			next := size
			*l.part(&next) = l.rungs[at+direction]
			if CheckSize(next) != nil {
				break
			}
			if err := c.try(ctx, size, next); err != nil {
				return Size{}, err
			}
			if at == from {
				best = c.score(size)
			}
			if c.score(next) < best+float64(direction)*tie {
				break
			}
			size, best = next, max(best, c.score(next))
		}
	}
	return size, nil
}

func (c *chooser) find(size Size) int {
	return slices.IndexFunc(c.trials, func(t Trial) bool { return t.Size == size })
}

func (c *chooser) score(size Size) float64 { return c.trials[c.find(size)].Score }

// try scores those of the sizes that have not been tried.
func (c *chooser) try(ctx context.Context, sizes ...Size) error {
	sizes = slices.DeleteFunc(sizes, func(s Size) bool { return c.find(s) >= 0 })
	trials := make([]Trial, len(sizes))
	err := parallel.For(ctx, c.Threads, len(sizes), func(_, i int) error {
		form := c.form(c.scene, sizes[i])
		train, err := Load[float32](ctx, c.scene, form.Grid, asTracks(c.train), c.Threads)
		if err != nil {
			return err
		}
		heldOut, err := Load[float32](ctx, c.scene, form.Grid, asTracks(c.heldOut), c.Threads)
		if err != nil {
			return err
		}
		quick := *c.Request
		quick.Solver = MM
		d, err := quick.warm(ctx, c.scene, form, train, int(tune("trialruns", 1)), trialPasses)
		if err != nil {
			return err
		}
		trials[i].Size = sizes[i]
		trials[i].Score, _, err = d.leader(ctx, heldOut)
		return err
	})
	c.trials = append(c.trials, trials...)
	c.tried()
	return err
}
