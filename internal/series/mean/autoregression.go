package mean

import (
	"math"

	"github.com/covary-go/covary/internal/series/record"
)

const (
	// meanMemory is the most rows that the mean and its dynamics remember.
	meanMemory = 2000
	noiseRate  = 0.03
	// A surprise is cut down to outlierSigmas. One of over glitchRatio times that is a glitch.
	outlierSigmas = 6
	glitchRatio   = 3
	// A mean or a dynamic counts only so far as its chi-squared statistic exceeds these. Returns
	// have little of either, and with many variables the noise in them is dear.
	meanEvidence    = 4
	dynamicEvidence = 15
)

func clip(x, limit float64) float64 { return min(max(x, -limit), limit) }

// An autoregression, the short one, forecasts one variable's mean: a running average, plus an AR(2) about it for a
// variable that clearly has one, as sensors do. Its zero value forecasts zero.
type autoregression struct {
	count    float64
	average  float64
	variance float64 // the variance about the average
	noise    float64 // the recent variance about the forecast
	lag      [2]float64
	phi      [2]float64
	// Running sums for the regression of a deviation y on its lags a and b, each row weighted by
	// its noise: aa, ab, bb, ay, by, yy and the number of rows.
	sums [7]float64
	// known is the number of lags that were seen rather than forecast.
	known int
	// lagCovariance is that of the errors in the lags that were forecast, over the noise: 00, 01 and 11.
	lagCovariance [3]float64
	shift         levelShift
}

// A levelShift is a run of large surprises that are all alike, as when a sensor is moved or a setting changed.
type levelShift struct {
	rows  int
	size  float64 // their mean
	noise float64 // from before the run
}

const (
	// shiftRows is few enough that the engine has not yet taken the run for a larger scale.
	shiftRows = 3
	// After a level shift the average counts as one of shiftCount rows.
	shiftCount = 10
)

// follow takes a surprise, and reports whether it completes a level shift.
func (s *levelShift) follow(surprise, noise, inflation float64) bool {
	switch {
	case s.rows > 0 && math.Abs(surprise-s.size) < min(4*math.Sqrt(s.noise), math.Abs(s.size)/2):
		s.rows++
		s.size += (surprise - s.size) / float64(s.rows)
	case surprise*surprise > 36*noise*inflation:
		*s = levelShift{1, surprise, noise}
	default:
		s.rows = 0
	}
	return s.rows == shiftRows
}

func (c *autoregression) level() float64 {
	if evidence := c.average * c.average * c.count; evidence > meanEvidence*c.variance {
		return c.average * (1 - meanEvidence*c.variance/evidence)
	}
	return 0
}

func (c *autoregression) deviation() float64 { return c.phi[0]*c.lag[0] + c.phi[1]*c.lag[1] }

// extrapolate moves the lags on by a row with no surprise, and returns its deviation.
func (c *autoregression) extrapolate() float64 {
	c.lag = [2]float64{c.deviation(), c.lag[0]}
	return c.lag[0]
}

// lagVariance is the variance, over the noise, that errors in the lags give to a lag[0] + b lag[1].
func (c *autoregression) lagVariance(a, b float64) float64 {
	p := &c.lagCovariance
	return max(0, a*a*p[0]+2*a*b*p[1]+b*b*p[2])
}

// inflation is the variance of the next surprise over the noise. It is 1 unless a lag was missing.
func (c *autoregression) inflation() float64 { return 1 + c.lagVariance(c.phi[0], c.phi[1]) }

// advance is a step of the Kalman filter for the lags, for a value with that surprise, or NaN if it
// is missing. Left uncorrected, a lag that was forecast gives a smooth signal a false slope, and
// the error grows from hole to hole.
func (c *autoregression) advance(surprise float64) {
	p := c.lagCovariance
	variance, covariance := c.inflation(), c.phi[0]*p[0]+c.phi[1]*p[1]
	c.extrapolate()
	if math.IsNaN(surprise) {
		c.lagCovariance = [3]float64{variance, covariance, p[0]}
		c.known = 0
		return
	}
	gain := covariance / variance
	c.lag[0] += surprise
	c.lag[1] += gain * surprise
	c.lagCovariance = [3]float64{2: p[0] - gain*covariance}
	c.known = min(c.known+1, len(c.lag))
}

func (c *autoregression) learn(x float64, still bool) {
	if math.IsNaN(x) {
		c.advance(x)
		return
	}
	level, deviation := c.level(), c.deviation()
	inflation := c.inflation()
	if c.shift.follow(x-level-deviation, c.noise, inflation) {
		c.average, c.count = level+c.shift.size, shiftCount
		c.noise = c.shift.noise
		c.shift = levelShift{}
		level = c.level()
	}
	// An outlier is cut down to size, and a glitch passed over. A lasting rise in scale inflates the noise until it gets through.
	limit := outlierSigmas * math.Sqrt(c.noise*inflation)
	surprise := x - level - deviation
	if math.Abs(surprise) > glitchRatio*limit {
		c.noise += noiseRate * limit * limit / inflation
		c.advance(math.NaN())
		return
	}
	surprise = clip(surprise, limit)
	y := deviation + surprise
	a, b := c.lag[0], c.lag[1]
	complete := c.known == len(c.lag)
	c.advance(surprise)
	if complete {
		variance := c.noise + surprise*surprise/8
		weight := 1 / variance
		for k, term := range [...]float64{a * a, a * b, b * b, a * y, b * y, y * y, variance} {
			c.sums[k] += weight*term - c.sums[k]*(1.0/meanMemory)
		}
		c.fit()
	}
	if !still {
		c.noise += noiseRate * (surprise*surprise/inflation - c.noise)
	}
	c.count = min(c.count+1, meanMemory)
	c.variance += (y*y - c.variance) / c.count
	c.average += (level + y - c.average) / c.count
}

func (c *autoregression) fit() {
	aa, bb := c.sums[0], c.sums[2]
	ay, by := c.sums[3], c.sums[4]
	ab, yy := c.sums[1], c.sums[5]
	rows := c.sums[6]
	c.phi = [2]float64{}
	determinant := aa*bb - ab*ab
	if rows < 10 || !(determinant > 1e-12*aa*bb) {
		return
	}
	first, second := (ay*bb-by*ab)/determinant, (by*aa-ay*ab)/determinant
	explained := first*ay + second*by
	if shrinkage := 1 - dynamicEvidence*max(0, yy-explained)/(rows*explained); shrinkage > 0 {
		// Outside this triangle the autoregression would explode.
		second = min(max(shrinkage*second, -1), 1)
		c.phi = [2]float64{min(max(shrinkage*first, second-1), 1-second), second}
	}
}

// sum returns the expected sum of the next horizon values.
func (c autoregression) sum(horizon int) float64 {
	sum := float64(horizon) * c.level()
	for range horizon {
		sum += c.extrapolate()
	}
	return sum
}

// sumVariance is the variance, over the noise, that errors in the lags give to that sum.
func (c *autoregression) sumVariance(horizon int) float64 {
	if c.lagCovariance == [3]float64{} {
		return 0
	}
	first, second := autoregression{phi: c.phi, lag: [2]float64{1, 0}}, autoregression{phi: c.phi, lag: [2]float64{0, 1}}
	return c.lagVariance(first.sum(horizon), second.sum(horizon))
}

func (c *autoregression) state(codec *record.Codec) {
	codec.Float("mean.count", &c.count)
	codec.Float("mean.average", &c.average)
	codec.Float("mean.variance", &c.variance)
	codec.Float("mean.noise", &c.noise)
	codec.Floats("mean.lags", c.lag[:])
	codec.Floats("mean.coefficients", c.phi[:])
	codec.Floats("mean.sums", c.sums[:])
	codec.Int("mean.known_lags", &c.known)
	codec.Floats("mean.lag_covariance", c.lagCovariance[:])
	c.shift.state(codec, "mean")
}

func (s *levelShift) state(c *record.Codec, owner string) {
	c.Int(owner+".shift_rows", &s.rows)
	c.Float(owner+".shift_size", &s.size)
	c.Float(owner+".shift_noise", &s.noise)
	c.Require(s.rows >= 0 && s.rows < shiftRows)
}
