package anomaly

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/track"
)

// cause is the signal to blame. Any step is a surprise after a fault, or where no one has been, so
// those two are blamed first if they rank near enough to the rest.
func (r *rankedPart) cause() Signal {
	var ranks [signalCount]float64
	floats.AddConst(math.Inf(-1), ranks[:])
	for i, rank := range r.ranks {
		ranks[signalOf[i]] = max(ranks[signalOf[i]], rank)
	}
	highest := floats.Max(ranks[:])
	for _, signal := range [...]Signal{Fault, Unvisited} {
		if ranksNear(ranks[signal], highest) {
			return signal
		}
	}
	if ranks[GivenPlace] >= ranks[GivenPast] {
		return GivenPlace
	}
	return GivenPast
}

// ranksNear reports whether a rank is high enough to explain the highest.
func ranksNear(rank, highest float64) bool {
	const near, rare = 0.7, 6 // a rank of 6 is one track in 400
	return rank >= min(near*highest, highest, rare)
}

// HasSpike reports whether one of the steps starts or ends at a spike.
func (s *Scorer) HasSpike(points []track.Point, steps []Step) bool {
	return slices.ContainsFunc(steps, func(step Step) bool { return s.isSpike(points, step.Point-1) || s.isSpike(points, step.Point) })
}

// isSpike reports whether the track leaps to a point and straight back, far faster than it moves
// on either side, and than traffic does.
func (s *Scorer) isSpike(points []track.Point, at int) bool {
	const times = 4
	if at < 1 || at+1 >= len(points) {
		return false
	}
	speed := func(from, to int) float64 {
		a, b := points[max(from, 0)], points[min(to, len(points)-1)]
		return s.scales.Offset(a, b).Norm() / max((b.T-a.T)/s.scales.Interval, 1)
	}
	usual := max(speed(at-2, at-1), speed(at-1, at+1), speed(at+1, at+2), s.scales.Unit/2)
	return min(speed(at-1, at), speed(at, at+1)) > times*usual
}

// Correction asks which would make the steps more usual where they were taken: turning them all by
// one angle, or scaling them by one factor. Densities are of log speed and heading, so that slowing
// down gains nothing by itself. The gain is in nats a step.
func (s *Scorer) Correction(points []track.Point, steps []Step) (ofSpeed bool, gain float64) {
	const turns, scalings = 12, 12
	var turned [turns]float64
	var scaled [scalings]float64
	// A track at rest has no heading to be wrong about.
	still := 0
	for _, step := range steps {
		density := s.mixtureAt(s.scales.Chart.In(model.PlaceOf(points[step.Point-1])))
		if step.Velocity.Norm() < model.RestingSpeed {
			still++
		}
		for i := range turned {
			turned[i] += density(step.Velocity.Turn(plane.Direction(float64(i) / turns)))
		}
		for i := range scaled {
			logFactor := float64(i-scalings/2) * 0.35
			scaled[i] += density(step.Velocity.Scale(math.Exp(logFactor))) + 2*logFactor
		}
	}
	byTurning := (floats.Max(turned[:]) - turned[0]) / float64(len(steps))
	byScaling := (floats.Max(scaled[:]) - turned[0]) / float64(len(steps))
	if 2*still > len(steps) || byScaling > byTurning {
		return true, byScaling
	}
	return false, byTurning
}

// mixtureAt gives the log density of velocity at a place, over all fields, up to a constant.
func (s *Scorer) mixtureAt(place plane.Vec) func(velocity plane.Vec) float64 {
	type component struct {
		weight    float64
		mean      plane.Vec
		precision plane.Sym
	}
	best := s.best
	step, components := s.scales.StepFrom(&best.Grid, place), make([]component, best.Fields)
	for k := range components {
		support := 1e-3
		for c, node := range best.Grid.Corners(step.Node) {
			support += step.Basis[c] * best.Support[k][node]
		}
		mean, scale := best.Map()[k].At(&best.Grid, step)
		components[k] = component{support / math.Sqrt(scale.Det()), mean, scale.Inverse()}
	}
	return func(velocity plane.Vec) float64 {
		sum := 0.0
		for _, c := range components { // Student-t with 6 degrees of freedom
			fall := 1 + c.precision.Dot(velocity.Sub(c.mean).Outer())/6
			sum += c.weight / (fall * fall * fall * fall)
		}
		return math.Log(sum)
	}
}
