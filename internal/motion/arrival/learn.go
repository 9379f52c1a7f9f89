package arrival

import (
	"context"
	"slices"

	"github.com/covary-go/covary/internal/motion/forest"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/stats"
)

// FewestTrips is how many must end in a sample for arrivals to be learned.
const FewestTrips = 10

// A Learner learns from the trips of a sample, as an atlas cuts them.
type Learner struct {
	Scales           *model.Scales
	Exogenous        *exogenous.Design
	Atlas            *journey.Atlas
	Sample           *sampling.Sample
	Members, Threads int
}

// design counts an error of 6% of a usual range like one of 10% in the time. A model of one member
// was chosen for its speed, and gets a small forest.
func (l *Learner) design() *forest.Design {
	d := &forest.Design{
		Features: ownFeatures + l.Exogenous.Features(), Trees: 30, Leaves: 1500, Slots: 4, Clusters: 4000,
		Parts: [4]forest.Part{{Index: endPair, Weight: 1.0 / placeParts}, {Index: timePair, Weight: 0.6 / timeParts}},
	}
	if l.Members == 1 {
		d.Trees = 10
		d.Leaves, d.Clusters = 500, 1000
	}
	return d
}

// Learn is nil if too few trips end.
func (l *Learner) Learn(ctx context.Context) (*Model, error) {
	m := &Model{Exogenous: l.Exogenous, OneTripEach: isOneTripEach(journey.NewCutter(l.Scales, l.Atlas), l.Sample)}
	follower := newFollower(m, l.Scales, l.Atlas)
	legs := follower.legsOf(l.Sample)
	var durations []float64
	for _, leg := range legs {
		if leg.duration() > 0 {
			durations = append(durations, leg.duration())
		}
	}
	if len(durations) < FewestTrips {
		return nil, nil
	}
	m.Duration = min(max(stats.LowerQuantile(durations, 0.5), l.Scales.Interval), longestDuration)
	examples := follower.examplesOf(legs, l.Sample.Weight(), 0)
	trees, err := forest.Grow(ctx, l.design(), examples, l.Threads)
	if err != nil {
		return nil, err
	}
	m.Forest = trees
	NewEstimator(m, l.Scales, l.Atlas).calibrate(examples)
	m.Forest = trees.Refilled(l.design(), examples)
	return m, nil
}

// Update returns a model that has learned from the sample too, and kept a share of an old one's evidence. Its
// calibration stands. If the old one is nil or outweighed, and enough trips end, it is learned afresh.
func (l *Learner) Update(ctx context.Context, old *Model, keep float64) (*Model, error) {
	if old == nil {
		return l.Learn(ctx)
	}
	follower := newFollower(old, l.Scales, l.Atlas)
	examples := follower.examplesOf(follower.legsOf(l.Sample), l.Sample.Weight(), keep)
	if old.Forest.IsOutweighed(examples, keep) {
		fresh, err := l.Learn(ctx)
		if fresh != nil || err != nil {
			return fresh, err
		}
	}
	updated := *old
	updated.Forest = old.Forest.Update(l.design(), examples, keep)
	return &updated, nil
}

// calibrate sets the widening and the corrections, from some examples as seen by the trees that were not
// shown them.
func (e *Estimator) calibrate(examples *forest.Examples) {
	const enough, priorWeight = 3000, 20
	var w Workspace
	features := ownFeatures + e.Exogenous.Features()
	var early, late []float64
	var weights [len(e.Corrections)]float64
	for row := 0; row < len(examples.Sources); row += 1 + len(examples.Sources)/enough {
		v := e.vote(&w, forest.OutOfBag(examples.Sources[row].Fold), examples.Features[row*features:][:features])
		miss := examples.At(row, timePair).X - v.time
		early, late = append(early, -miss/v.below), append(late, miss/v.above)
		excess := -v.share
		if e.PlaceAt(e.endOf(forest.Outcome{examples.At(row, endPair)})) == v.place {
			excess++
		}
		below, weight := e.correctionAt(v.share)
		for i, weight := range [...]float64{1 - weight, weight} {
			e.Corrections[below+i] += weight * excess
			weights[below+i] += weight
		}
	}
	for i, weight := range weights {
		e.Corrections[i] /= weight + priorWeight
	}
	for i, misses := range [...][]float64{early, late} {
		slices.Sort(misses)
		e.Widening[i] = min(max(stats.Quantile(misses, 0.95), 0), maxWidening)
	}
}
