// Package feature lists what the density of a step depends on, beside its place and its field. The
// model's parameters, the kernels' slots, the kernels and the model file all follow these lists.
//
// To add a feature, append it with the next format version, and run go generate ./... Saved models
// hold their coefficients in the order of the lists, and get zeros for features that they lack.
package feature

import "math"

// Regressors are the vectors that the mean velocity is linear in, each through a 2 by 2 matrix.
var Regressors = [...]Regressor{
	{Name: "velocity", Since: 1, Smoothed: 1, Excess: 1},
	{Name: "excess velocity", Since: 1, Excess: 1},
}

// Covariates are the numbers that the logarithm of the noise's scale is linear in. Those after the first
// NumIsotropic are among the heading terms.
var Covariates = [...]Covariate{
	logSpeed: {Name: "log speed", Since: 1, Velocity: 1},
	{Name: "log acceleration", Since: 1, Rate: SmoothingRate},
	{Name: "inverse square age", Since: 1, OfClock: func(c Clock) float64 { return min(float64(c.Steps), 1) / float64(max(c.Steps*c.Steps, 1)) }},
	LogInterval:         {Name: "log interval", Since: 1, Timed: true, OfClock: func(c Clock) float64 { return c.LogInterval }},
	logPreviousInterval: {Name: "log previous interval", Since: 1, Timed: true, OfClock: func(c Clock) float64 { return c.PreviousLogInterval }},
	logLast:             {Name: "log last acceleration", Since: 2, Rate: 1},
	{Name: "log slow acceleration", Since: 2, Rate: SlowRate},
	logAlong:  {Name: "log acceleration along", Since: 2, Rate: SmoothingRate, Axis: Along},
	logAcross: {Name: "log acceleration across", Since: 2, Rate: SmoothingRate, Axis: Across},
}

// Indices of covariates. LogInterval gives a step's duration.
const (
	logSpeed                         = 0
	LogInterval, logPreviousInterval = 3, 4
	logLast                          = 5
	logAlong, logAcross              = 7, 8
)

// NumIsotropic counts the covariates that serve without the heading terms.
const NumIsotropic = 5

// The numbers of scalar features. A regressor has an x and a y.
const NumRegressors, NumCovariates = 2 * len(Regressors), len(Covariates)

// MaxLogScale bounds the logarithm of the noise's scale, either way.
const MaxLogScale = 12

// A Regressor is a weighted sum of the smoothed velocity, and of the last velocity's excess over it.
type Regressor struct {
	Name string
	// Since is the first format version that has it.
	Since            int
	Smoothed, Excess float64
}

// A Covariate is a function of the clock, or else the logarithm of a size: that of a mean absolute
// acceleration, if it has a Rate, or of a weighted sum of the last and the smoothed velocity.
type Covariate struct {
	Name  string
	Since int
	// Timed covariates are used where intervals vary, and the others where the model is autoregressive.
	Timed   bool
	OfClock func(Clock) float64
	// Rate is the weight of the latest step in the moving average, which is of the part on an Axis.
	Rate               float64
	Axis               Axis
	Velocity, Smoothed float64
}

// A Clock is what all paths from one point share: the steps taken so far, and the log durations of
// the next step and of the last, in median intervals.
type Clock struct {
	Steps                            int
	LogInterval, PreviousLogInterval float64
}

// Covariate is the one with an index, for the next step. Least is added to a size, so that zero has a logarithm.
func (p *Past) Covariate(index int, logInterval, least float64) float64 {
	c := &Covariates[index]
	switch {
	case c.OfClock != nil:
		return c.OfClock(Clock{p.Steps, logInterval, p.LogInterval})
	case p.Steps == 0:
		return 0
	case c.Rate > 0:
		return math.Log(p.Accelerations[index] + p.Velocity.Norm()*p.AccelerationGuess() + least)
	}
	return math.Log(p.Velocity.Scale(c.Velocity).Add(p.Smoothed.Scale(c.Smoothed)).Norm() + least)
}

// Version is the first format version that has every feature.
func Version() (version int) {
	for _, r := range Regressors {
		version = max(version, r.Since)
	}
	for _, c := range Covariates {
		version = max(version, c.Since)
	}
	for _, r := range HeadingRegressors {
		version = max(version, r.Since)
	}
	return version
}
