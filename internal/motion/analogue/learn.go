package analogue

import (
	"cmp"
	"context"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/forest"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/track"
)

// A Learner learns from the periods of a sample, which are the forest's folds.
type Learner struct {
	Scales    *model.Scales
	Exogenous *exogenous.Design
	Periods   sampling.Folds
	// Weight is the sample's.
	Weight           float64
	Members, Threads int
}

// design tells outcomes apart at 4, 10, 22 and 61 intervals. A model of one member was chosen for its speed,
// and gets a small forest.
func (l *Learner) design() *forest.Design {
	d := &forest.Design{
		Features: ownFeatures + l.Exogenous.Features(), Trees: 20, Leaves: 4500, Slots: 2, Clusters: 6000,
		Parts: [...]forest.Part{
			{Index: firstKnot + 3, Weight: 0.5}, {Index: firstKnot + 6, Weight: 0.4}, {Index: firstKnot + 11, Weight: 0.15}, {Index: firstKnot + 18, Weight: 0.04},
		},
	}
	if l.Members == 1 {
		d.Trees = 10
		d.Leaves, d.Clusters = 1000, 2000
	}
	return d
}

// Learn is nil unless every period has an example.
func (l *Learner) Learn(ctx context.Context) (*forest.Forest, error) {
	e := l.examples(func(plane.Vec) float64 { return 0 })
	if !e.FillsFolds() {
		return nil, nil
	}
	return forest.Grow(ctx, l.design(), e, l.Threads)
}

// Update returns a forest that has learned from the sample too. It keeps a share of the old evidence in all,
// and keptAt a place on the chart.
func (l *Learner) Update(ctx context.Context, old *forest.Forest, keep float64, keptAt func(plane.Vec) float64) (*forest.Forest, error) {
	e := l.examples(keptAt)
	if old.IsOutweighed(e, keep) {
		return forest.Grow(ctx, l.design(), e, l.Threads)
	}
	return old.Update(l.design(), e, keep), nil
}

// A moment is a track at one of its points.
type moment struct {
	// rest is that point and those that follow with no gap or fault, on the chart.
	rest     []track.Point
	velocity plane.Vec
	// knots counts those that the rest lasts to.
	knots int
}

// futures are the forest.Outcomes of moments.
type futures struct {
	*model.Scales
	moments []moment
}

func (f *futures) Len(row int) int { return firstKnot + f.moments[row].knots }

func (f *futures) At(row, pair int) plane.Vec {
	m, knot := &f.moments[row], pair-firstKnot
	if pair == velocityPair {
		return m.velocity.Scale(1 / resolution)
	}
	goal := m.rest[0].T + knots[knot]*f.Interval
	next, _ := slices.BinarySearchFunc(m.rest[:len(m.rest)-1], goal, func(p track.Point, t float64) int { return cmp.Compare(p.T, t) })
	next = max(next, 1)
	before, after := m.rest[next-1], m.rest[next]
	moved := f.Offset(m.rest[0], after)
	if after.T != goal {
		moved = moved.Toward(f.Offset(m.rest[0], before), (after.T-goal)/(after.T-before.T))
	}
	return moved.Scale(1 / f.Unit).Sub(m.velocity.Scale(carried[knot])).Scale(1 / resolution)
}

// examples has one for each point that follows a step, and that its track outlasts by an interval.
func (l *Learner) examples(keptAt func(plane.Vec) float64) *forest.Examples {
	s := l.Scales
	most := sampling.StepsIn(sampling.Join(slices.Concat(l.Periods...)))
	f := &futures{s, make([]moment, 0, most)}
	e := &forest.Examples{Outcomes: f, Features: make([]float64, 0, most*l.design().Features), Sources: make([]forest.Source, 0, most), Weight: l.Weight}
	path := 0
	for fold, tracks := range l.Periods {
		for _, piece := range sampling.Join(tracks) {
			for run := range unbrokenRuns(s, l.Exogenous, piece) {
				path++
				for i := range run.points {
					lasts := (run.points[len(run.points)-1].T - run.points[i].T) / s.Interval
					count, _ := slices.BinarySearch(knots[:], lasts*(1+1e-3))
					if count == 0 {
						break
					}
					f.moments = append(f.moments, moment{run.points[i:], run.histories[i].Smoothed, count})
					e.Features = appendFeatures(e.Features, s, l.Exogenous, &run.histories[i])
					e.Sources = append(e.Sources, forest.Source{Fold: fold, Path: path, Kept: keptAt(run.histories[i].Place)})
				}
			}
		}
	}
	return e
}
