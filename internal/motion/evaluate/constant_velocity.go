package evaluate

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/track"
)

// constantVelocity is the baseline: each step repeats the last, plus isotropic noise.
type constantVelocity struct {
	*model.Scales
	// scale and inverseFreedom are of a Student-t, for densities. variance is of a Gaussian, for ellipses.
	// All are of the change in velocity, in the model's units.
	scale, inverseFreedom, variance float64
}

// velocity is that of a step from one point to the next, as it leaves and as it arrives.
func (c *constantVelocity) velocity(from, to track.Point) (leaving, arriving plane.Vec) {
	vector, turn := c.Chart.Displacement(model.PlaceOf(from), model.PlaceOf(to))
	leaving = vector.Scale(1 / (c.Unit * c.Intervals(to.T-from.T)))
	return leaving, leaving.Turn(turn)
}

// squaredChange is that of the velocity on the step that ends at a point.
func (c *constantVelocity) squaredChange(points []track.Point, at int) float64 {
	_, before := c.velocity(points[at-2], points[at-1])
	after, _ := c.velocity(points[at-1], points[at])
	return after.Sub(before).Outer().Trace()
}

// follows reports whether a step and the one before it are both valid, so that both methods can score it.
func follows(scores []infer.Score, i int) bool { return i > 0 && infer.Unbroken(scores[i-1:i+1]) == 1 }

// fitConstantVelocity finds the likeliest noise for the very tracks that it will be judged on.
func fitConstantVelocity(f *infer.Filter, pieces []sampling.Piece) *constantVelocity {
	c := &constantVelocity{Scales: f.Scales, scale: 1, inverseFreedom: 0.25}
	var squares []float64
	var scores []infer.Score
	for _, piece := range pieces {
		scores = f.Advance(scores[:0], infer.NewState(piece.Covariates), piece.Points)
		for i := range scores {
			if follows(scores, i) {
				squares = append(squares, c.squaredChange(piece.Points, scores[i].Point))
				c.variance += (squares[len(squares)-1]/2 - c.variance) / float64(len(squares))
			}
		}
	}
	c.variance = max(c.variance, c.Floor)
	const iterations = 20
	trial, best := *c, math.Inf(-1)
	trial.scale = c.variance
	for _, freedom := range []float64{30, 10, 6, 4, 3, 2, 1.5, 1} {
		for range iterations {
			sum := 0.0
			for _, square := range squares {
				sum += square * (freedom + 2) / (freedom + square/trial.scale)
			}
			trial.scale = max(sum/float64(2*len(squares)+1), c.Floor)
		}
		trial.inverseFreedom = 1 / freedom
		total := 0.0
		for _, square := range squares {
			total += trial.logDensity(square)
		}
		if total > best {
			*c, best = trial, total
		}
	}
	return c
}

// logDensity is of a velocity with that squared change.
func (c *constantVelocity) logDensity(square float64) float64 {
	return -math.Log(2*math.Pi*c.scale) - (1/c.inverseFreedom+2)/2*math.Log1p(c.inverseFreedom*square/c.scale)
}

// path appends a point for each time, having turned the last velocity.
func (c *constantVelocity) path(dst, seen []track.Point, times []float64, turn plane.Vec) []track.Point {
	last := seen[len(seen)-1]
	_, velocity := c.velocity(seen[len(seen)-2], last)
	for _, time := range times {
		place, _ := c.Chart.Move(model.PlaceOf(last), velocity.Turn(turn).Scale(c.Unit*(time-last.T)/c.Interval))
		dst = append(dst, track.Point{T: time, X: place.X, Y: place.Y})
	}
	return dst
}

// predict gives a prediction for each time. The velocity takes a random walk, so the change at each
// point moves every later one.
func (c *constantVelocity) predict(seen []track.Point, times []float64) []forecast.Ellipse {
	starts, ellipses := append([]float64{seen[len(seen)-1].T}, times...), make([]forecast.Ellipse, len(times))
	for i, p := range c.path(nil, seen, times, plane.NoTurn) {
		squares := 0.0
		for _, start := range starts[:i+1] {
			squares += (p.T - start) * (p.T - start)
		}
		ellipses[i] = forecast.Ellipse{Centre: p, Covariance: plane.Diagonal(c.variance * squares * c.Speed() * c.Speed()), R90: math.Sqrt(-2 * math.Log(0.1))}
	}
	return ellipses
}

// baselineTurns are the headings of the baseline's sample paths: even quantiles of a normal distribution
// with a standard deviation of 25 degrees.
var baselineTurns = func() (turns [bestOf]plane.Vec) {
	for i := range turns {
		turns[i] = plane.Direction(25.0 / 360 * distuv.UnitNormal.Quantile((float64(i)+0.5)/bestOf))
	}
	return turns
}()
