package forecast

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/analogue"
	"github.com/covary-go/covary/internal/motion/forest"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/lanes"
	"github.com/covary-go/covary/internal/stats"
)

// A Pool joins a forecast of the fields with the analogues: what like tracks did next. With medians m and f,
// and mean squares M and F about them, the pooled median is
//
//	m + a W (f - m), for the gain W = M (M + F/2)^-1 and a weight a from 0 to 1.
//
// So the analogues count most along the axis on which they agree, which is across a lane. W is scaled
// down by their analogue.Set.Likeness.
type Pool struct {
	Analogues *forest.Forest
	// Lanes is nil where no traffic keeps to any.
	Lanes *lanes.Mask
	// Weights has a, and Factors are those of a Calibration for the pooled ellipses. Both have its rows, and
	// horizons up to the analogues' reach.
	Weights, Factors [2][poolHorizons]float64
}

// poolHorizons ends at analogue.Reach.
const poolHorizons = 15

// analogueVariance is the factor on F.
const analogueVariance = 0.5

// IsValid reports whether every weight and factor is in range.
func (p *Pool) IsValid() bool {
	weights := slices.Concat(p.Weights[0][:], p.Weights[1][:])
	return slices.Min(weights) >= 0 && slices.Max(weights) <= 1 && areFactors(p.Factors[0][:], p.Factors[1][:])
}

// A pooling is a workspace's part in it, for the last Predict. It has no steps if that was not pooled.
type pooling struct {
	analogues analogue.Set
	likeness  float64
	steps     []pooledStep
	// lanes is nil for a track that is at rest, or that has left them.
	lanes *lanes.Mask
	// offsets holds those of the steps' analogues, and paths the spread's, by step, axis and path.
	offsets []plane.Vec
	paths   []float32
	weights []float32
	pairing pairing
}

// A pooledStep is for one time. Its vectors are offsets from the fields' median, in the input's units.
type pooledStep struct {
	// analogues has none if too few of them last. The pull then stays that of the step before.
	analogues []plane.Vec
	// own is M, and inverse that of M + F/2, times the likeness.
	own, inverse plane.Sym
	// pull is W (f - m), and pooled the mean square about the pooled median. Both are for a weight of one.
	pull   plane.Vec
	pooled plane.Sym
	// weight and factor are the pool's for the time, and r90 the fields'.
	weight, factor, r90 float64
}

func (s *pooledStep) gain(v plane.Vec) plane.Vec { return s.own.Apply(s.inverse.Apply(v)) }

func (s *pooledStep) shift() plane.Vec { return s.pull.Scale(s.weight) }

// covariance is the pooled ellipse's. It keeps some of the fields' at any weight, since the analogues are few.
func (s *pooledStep) covariance() plane.Sym {
	const mostPooled = 0.7
	return s.own.Toward(s.pooled, mostPooled*s.weight).Scale(s.factor * s.factor)
}

// inLane moves a step's place on the chart towards the nearest lane, by the weight. It goes no further than
// the fields' root mean square error, and only at times that analogues last to, since lanes also end.
func (p *pooling) inLane(step int, place plane.Vec) plane.Vec {
	if p.lanes == nil || p.steps[step].analogues == nil {
		return place
	}
	s := &p.steps[step]
	return place.Toward(p.lanes.Nearest(place, math.Sqrt(s.own.Trace())), s.weight*p.likeness)
}

// start reports whether a track has analogues.
func (p *pooling) start(f *Forecaster, from *infer.State) bool {
	p.steps, p.offsets = p.steps[:0], p.offsets[:0]
	p.paths, p.weights = p.paths[:0], p.weights[:0]
	p.lanes, p.pairing.isReady = nil, false
	if f.Pool == nil {
		return false
	}
	p.analogues.Find(f.Pool.Analogues, f.trees, f.Scales, f.Members[0].Design, &from.History)
	if p.analogues.Len() == 0 {
		return false
	}
	p.likeness = p.analogues.Likeness()
	if rowOf(from) == movingRow && !f.Pool.Lanes.IsAstray(from.Place) {
		p.lanes = f.Pool.Lanes
	}
	return true
}

// add pools the fields' forecast for a time: its median on the chart, and its mean square and radius.
func (p *pooling) add(f *Forecaster, from *infer.State, goal float64, median plane.Vec, square plane.Sym, r90 float64) *pooledStep {
	// One in this many of the analogues must last to the time.
	const lasting, iterations = 6, 3
	intervals, row := (goal-from.LastTime())/f.Scales.Interval, rowOf(from)
	s := pooledStep{own: square, pooled: square, r90: r90}
	s.weight = atHorizon(f.Pool.Weights[row][:], intervals)
	s.factor = atHorizon(f.Pool.Factors[row][:], intervals)
	first := len(p.offsets)
	p.offsets = p.analogues.At(p.offsets, (goal-from.Time)/f.Scales.Interval)
	switch offsets := p.offsets[first:]; {
	case lasting*len(offsets) >= p.analogues.Len():
		moved, turn := f.Scales.Chart.Displacement(from.Place, median)
		for i, offset := range offsets {
			offsets[i] = offset.Scale(f.Scales.Unit).Sub(moved).Turn(turn)
		}
		s.take(offsets, stats.SpatialMedian(offsets, iterations), p.likeness)
	case len(p.steps) > 0:
		s.pull = p.steps[len(p.steps)-1].pull
	}
	p.steps = append(p.steps, s)
	return &p.steps[len(p.steps)-1]
}

// take pools some analogues and their median. The mean squares are pooled as the medians are: M + W (F - M).
func (s *pooledStep) take(analogues []plane.Vec, median plane.Vec, likeness float64) {
	var square plane.Sym
	for _, offset := range analogues {
		square = square.Add(offset.Sub(median).Outer())
	}
	s.analogues = analogues
	inverse := s.own.Add(square.Scale(analogueVariance / float64(len(analogues)))).Inverse()
	s.inverse = inverse.Scale(likeness)
	s.pull = s.gain(median)
	s.pooled = s.own.Toward(s.own.Sub(s.own.Around(inverse)).Scale(1+1/analogueVariance), likeness)
}

// keep records the spread's paths at the latest step, as offsets from a reference.
func (p *pooling) keep(spread *weightedPaths, reference plane.Vec) {
	count := len(spread.weights)
	p.paths = resizedKeeping(p.paths, len(p.paths)+2*count)
	latest := p.paths[len(p.paths)-2*count:]
	spread.Offsets(latest[:count], latest[count:], reference)
	p.weights = append(p.weights, spread.weights...)
}

func resizedKeeping(s []float32, n int) []float32 { return slices.Grow(s, n-len(s))[:n] }
