// Package arrival foretells where and when a trip ends, by a quantile forest of the trips that were fitted.
package arrival

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/forest"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/internal/stats"
)

// A Model is what a fit learns of arrivals. It never changes.
type Model struct {
	Forest *forest.Forest
	// Exogenous is the motion model's, and may be nil.
	Exogenous *exogenous.Design
	// Duration is that of a usual trip.
	Duration float64
	// OneTripEach is whether nearly every track was a single trip. A short stop is then on the way, even at a
	// terminal, and only a long one is an arrival.
	OneTripEach bool
	// Widening has the factors on the lower and the upper half of an interval, in log time, that each leave
	// out 5% of held-out arrivals.
	Widening [2]float64
	// Corrections are added to a destination's share of the outcomes, at shares evenly spaced from 0 to 1, to
	// give how often it was right for held-out trips.
	Corrections [5]float64
}

const maxWidening, longestDuration = 20, 1e120

// IsValid reports whether all but the forest is in range.
func (m *Model) IsValid() bool {
	return m.Duration > 1e-120 && m.Duration <= longestDuration &&
		slices.Min(m.Widening[:]) >= 0 && slices.Max(m.Widening[:]) <= maxWidening &&
		slices.Min(m.Corrections[:]) >= -1 && slices.Max(m.Corrections[:]) <= 1
}

// An outcome has a pair for the end of a trip, in parts of a usual track's range, and one for the time left:
// log(1 + time / median interval), in parts of one.
const (
	endPair, timePair, pairs = 0, 1, 2
	placeParts, timeParts    = 2048, 512
)

// Unpack opens a saved forest of arrivals.
func Unpack(p *forest.Packed, d *exogenous.Design) (*forest.Forest, error) {
	return p.Unpack(ownFeatures+d.Features(), pairs, pairs)
}

// An Estimate is of the end of a track's present trip.
type Estimate struct {
	// End is the spatial median, as a flat position.
	End plane.Vec
	// Place is the likeliest, which may be journey.None.
	Place       int
	Probability float64
	// Remaining is the median time left, and Low and High bound it with a probability of 90%.
	Remaining, Low, High float64
}

// An Estimator is a model that is ready for tracks. It is safe to share.
type Estimator struct {
	*Model
	*journey.Cutter
	scales *model.Scales
	// places has that of each of the forest's outcomes.
	places map[*plane.Vec]int
}

// NewEstimator takes the atlas that the model was learned with.
func NewEstimator(m *Model, scales *model.Scales, atlas *journey.Atlas) *Estimator {
	e := newFollower(m, scales, atlas)
	e.places = map[*plane.Vec]int{}
	for o := range m.Forest.Outcomes() {
		e.places[&o[endPair]] = e.PlaceAt(e.endOf(o))
	}
	return e
}

// newFollower needs no forest, and serves only to follow tracks.
func newFollower(m *Model, scales *model.Scales, atlas *journey.Atlas) *Estimator {
	if m.OneTripEach {
		atlas = new(*atlas)
		atlas.Places = slices.Clone(atlas.Places)
		for i := range atlas.Places {
			atlas.Places[i].Terminal = false
		}
	}
	return &Estimator{Model: m, Cutter: journey.NewCutter(scales, atlas), scales: scales}
}

func (e *Estimator) endOf(o forest.Outcome) plane.Vec { return o[endPair].Scale(e.Size / placeParts) }

// A Workspace is one thread's space for estimating.
type Workspace struct {
	outcomes []forest.Outcome
	ends     []plane.Vec
	times    []float64
	// votes is by place, after those for none.
	votes []int
}

// Estimate needs a state that has had a point. A track in a stop that ended its trip has arrived.
func (e *Estimator) Estimate(w *Workspace, s *State) Estimate {
	if s.Resting {
		return Estimate{End: s.Latest.At, Place: e.PlaceAt(s.Latest.At), Probability: 1}
	}
	var room [forest.MaxFeatures]float64
	v := e.vote(w, forest.Whole, e.appendFeatures(room[:0], s))
	duration := func(logTime float64) float64 {
		return e.scales.Interval * math.Expm1(min(max(logTime/timeParts, 0), 100))
	}
	return Estimate{
		End: v.end, Place: v.place, Probability: e.probability(v.share),
		Remaining: duration(v.time), Low: duration(v.time - e.Widening[0]*v.below), High: duration(v.time + e.Widening[1]*v.above),
	}
}

// A vote sums up some outcomes, with no calibration. Its times are as theirs are.
type vote struct {
	end   plane.Vec
	place int
	share float64
	// time is the median, and below and above are how far the 10th and the 90th percentile lie from it.
	time, below, above float64
}

func (e *Estimator) vote(w *Workspace, trees forest.Subset, features []float64) (v vote) {
	// Outcomes that all agree are not that sure, so each half of an interval gets this much more.
	const iterations, leastWidth = 16, 0.05 * timeParts
	w.outcomes = e.Forest.Draw(w.outcomes[:0], trees, features)
	w.ends, w.times = w.ends[:0], w.times[:0]
	w.votes = append(w.votes[:0], make([]int, 1+len(e.Places))...)
	for _, o := range w.outcomes {
		w.ends = append(w.ends, e.endOf(o))
		w.times = append(w.times, o[timePair].X)
		w.votes[e.places[&o[endPair]]-journey.None]++
	}
	v.end = stats.SpatialMedian(w.ends, iterations)
	most := slices.Max(w.votes)
	v.place = slices.Index(w.votes, most) + journey.None
	v.share = float64(most) / float64(len(w.outcomes))
	slices.Sort(w.times)
	v.time = stats.Quantile(w.times, 0.5)
	v.below = v.time - stats.Quantile(w.times, 0.1) + leastWidth
	v.above = stats.Quantile(w.times, 0.9) - v.time + leastWidth
	return v
}

// correctionAt gives the index of the correction below a share, and the weight of the next.
func (m *Model) correctionAt(share float64) (below int, weight float64) {
	at := share * float64(len(m.Corrections)-1)
	below = min(int(at), len(m.Corrections)-2)
	return below, at - float64(below)
}

func (m *Model) probability(share float64) float64 {
	below, weight := m.correctionAt(share)
	return min(max(share+(1-weight)*m.Corrections[below]+weight*m.Corrections[below+1], 0), 1)
}
