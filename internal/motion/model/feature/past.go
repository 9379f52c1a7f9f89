package feature

import (
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
)

// A Past summarises a track's steps so far. The zero value is that of a track with none.
type Past struct {
	Steps int
	// Velocity is the last step's, and Smoothed and Slow are exponential moving averages.
	Velocity, Smoothed, Slow plane.Vec
	// Changes are those of Velocity, the latest first.
	Changes [Lags]plane.Vec
	// Accelerations has a moving average of their sizes for each covariate with a Rate.
	Accelerations [NumCovariates]float64
	// LogInterval is the last step's.
	LogInterval float64
}

// Lags is how many changes of velocity are kept.
const Lags = 4

// The weights of the latest interval in the moving averages.
const SmoothingRate, SlowRate = 0.35, 0.1

// Fade is the factor on the excess velocity and on the changes, which say less about a long step.
func Fade(intervals float64) float64 { return 1 / math.Sqrt(max(intervals, 1)) }

// LeastSize is added to a speed or an acceleration before its logarithm is taken, for a variance floor.
func LeastSize(floor float64) float64 { return 3 * math.Sqrt(floor) }

// FirstAcceleration is the share of speed that stands in for acceleration, which one step cannot show.
// The track's age, as a covariate, corrects the guess.
const FirstAcceleration = 0.25

// AccelerationGuess is that after one step, and otherwise zero.
func (p *Past) AccelerationGuess() float64 {
	if p.Steps == 1 {
		return FirstAcceleration
	}
	return 0
}

// Weights are those of a new step in each average. Change is the factor on its change of velocity.
type Weights struct{ Velocity, Smoothed, Slow, Change float64 }

// Weights are for a step of that many intervals.
func (p *Past) Weights(intervals float64) Weights {
	if p.Steps == 0 {
		return Weights{1, 1, 1, 0}
	}
	// A short step's velocity is mostly error of position, so it counts by its length.
	smoothed, slow := SmoothingRate, SlowRate
	length, fade := min(intervals, 1), 1.0
	if intervals != 1 {
		smoothed = -math.Expm1(intervals * math.Log(1-SmoothingRate))
		slow = -math.Expm1(intervals * math.Log(1-SlowRate))
		fade = Fade(intervals)
	}
	even := length / float64(p.Steps+1)
	return Weights{length, max(smoothed, even), max(slow, even), fade}
}

// AccelerationWeight is that of a new step in a mean absolute acceleration with that rate.
func (p *Past) AccelerationWeight(rate float64) float64 {
	if p.Steps == 0 {
		return 0
	}
	return max(rate, 1/float64(p.Steps))
}

// Add takes a step into the averages, and turns them into the axes at its end.
func (p *Past) Add(velocity plane.Vec, intervals, logInterval float64, turn plane.Vec) {
	weights, before := p.Weights(intervals), p.Velocity
	p.Velocity = before.Toward(velocity, weights.Velocity)
	p.Smoothed = p.Smoothed.Toward(velocity, weights.Smoothed)
	p.Slow = p.Slow.Toward(velocity, weights.Slow)
	change, direction := p.Velocity.Sub(before), DirectionOf(p.Velocity)
	copy(p.Changes[1:], p.Changes[:])
	p.Changes[0] = change.Scale(weights.Change)
	sizes := [...]float64{BothAxes: change.Norm(), Along: math.Abs(change.Dot(direction)), Across: math.Abs(change.Dot(Across.Of(direction)))}
	for i := range Covariates {
		if c := &Covariates[i]; c.Rate > 0 {
			p.Accelerations[i] += p.AccelerationWeight(c.Rate) * (sizes[c.Axis] - p.Accelerations[i])
		}
	}
	if turn != plane.NoTurn {
		p.turn(turn)
	}
	p.LogInterval = logInterval
	p.Steps++
}

func (p *Past) turn(by plane.Vec) {
	p.Velocity, p.Smoothed = p.Velocity.Turn(by), p.Smoothed.Turn(by)
	p.Slow = p.Slow.Turn(by)
	for i, change := range p.Changes {
		p.Changes[i] = change.Turn(by)
	}
}
