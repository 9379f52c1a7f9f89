package adaptive

import (
	"math"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/engine"
	"github.com/covary-go/covary/internal/simd"
)

// The sources that drive a variable's scale. Each has mean zero under the forecast.
const (
	own      = iota // the score of the variable's marginal Student-t
	relative        // its score given the others, less their mean
	common          // the score of all scales together
	leverage        // its signed value: for prices, falls raise variance
	sources
)

// The expected fall in each score for a unit rise in the log scale that it measures.
const (
	ownSlope      = 1.5
	relativeSlope = 3
	commonSlope   = 2
)

// A log scale is a sum of components, whose terms fade at different speeds. The last barely fades.
const (
	components = 3
	permanent  = components - 1
)

var persistence = [components]float64{0.7, 0.98, 0.9998}

// A gain is the hyperparameter, at that index, that carries one source to one component.
type gain struct{ index, source, component int }

const gainCount = sources*components - 1

var gains = func() (all [gainCount]gain) {
	for k := range all {
		all[k] = gain{firstGain + k, k / components, k % components}
		if all[k].source == leverage {
			all[k].index = firstLeverage + all[k].component
		}
	}
	return all
}()

const (
	// floorDepth is how far a log scale may sink under its long-run level. Without a floor, a
	// stuck sensor drives its scale to zero and its next move is thousands of sigma.
	floorDepth = 1.3
	// The long-run variance moves at levelRate, and at calmRate while a variable sits on its
	// floor yet keeps moving: then it really has become calmer.
	levelRate = 0.002
	calmRate  = 0.02
	// maxScore bounds each source, so that a glitch is not learned.
	maxScore = 12
	// maxStep bounds a row's step in a log scale. A score is about a square, so without a bound its
	// exponential would make the next forecast far larger than the value that caused it.
	maxStep = math.Ln2
)

// A scale is the state of one variable's log scale, origin + the sum of terms.
type scale struct {
	origin float64
	terms  [components]float64
	level  float64 // the long-run variance
	age    int     // values seen
	still  engine.StillRun
	// The length of the current run of values far too large (positive) or small (negative), and its least extreme size.
	extremeRun   int
	leastExtreme float64
	// sensitivity is the derivative of each term in each gain.
	sensitivity [gainCount][components]float64
}

type scales struct {
	of []scale
	// stepCovariance is the running covariance of the steps of the two fading terms, over all variables.
	stepCovariance [3]float64

	// Derived from the above.
	log, value, floor []float64
}

func newScales(d int) *scales {
	s := &scales{of: make([]scale, d), log: linalg.Vector(d), value: linalg.Vector(d), floor: linalg.Vector(d)}
	for i := range d {
		s.start(i, 1, 1)
	}
	return s
}

func (s *scales) start(i int, variance, inflation float64) {
	s.of[i] = scale{origin: math.Log(variance/inflation) / 2, level: variance}
	s.log[i], s.floor[i] = s.of[i].origin, math.Inf(-1)
	simd.Exp(simd.Best, s.value, s.log)
}

// set overrides scale i until the scales next move.
func (s *scales) set(i int, value float64) { s.value[i], s.log[i] = value, math.Log(value) }

// resume lets scale i follow its scores again, from the value last set.
func (s *scales) resume(i int) {
	s.of[i] = scale{origin: s.log[i], level: s.value[i] * s.value[i], age: s.of[i].age}
}

// rescale multiplies scale i by a factor, for good.
func (s *scales) rescale(i int, by float64) {
	s.of[i].terms[permanent] += math.Log(by)
	s.set(i, by*s.value[i])
}

const minVariance = 1e-250

// boundVariance keeps a variance, and the products that it enters, within floating point.
func boundVariance(variance float64) float64 { return min(max(variance, minVariance), 1/minVariance) }

const (
	// A variable is stuck after stuckRun values without a move. Its log scale then sinks by
	// sinkRate a row towards its floor.
	stuckRun = 4
	sinkRate = 0.03
	// So many standardised values in a row beyond these sizes are no chance but a break, such as a
	// change of units. One glitch in a level makes two large differences.
	largeRun, largeValue = 4, 25
	smallRun, smallValue = 20, 0.02
)

// checkRuns follows variable i for what its score reacts to too slowly, given its standardised value y.
// It reports whether the variable is stuck.
func (s *scales) checkRuns(i int, y float64, still bool) (stuck bool) {
	v, size := &s.of[i], math.Abs(y)
	stuck = v.still.Add(still) >= stuckRun
	if stuck && size < 1 {
		v.terms[1] -= sinkRate
		v.level *= 1 - levelRate
	}
	if still {
		return stuck
	}
	if factor := v.breakFactor(size); factor != 1 {
		v.origin += math.Log(factor)
		s.set(i, factor*s.value[i])
		v.level = boundVariance(v.level * factor * factor)
	}
	return false
}

// breakFactor takes the size of a standardised value. It returns 1, or the factor by which a break has
// changed the scale.
func (v *scale) breakFactor(size float64) float64 {
	switch {
	case size > largeValue && v.extremeRun > 0:
		v.extremeRun, v.leastExtreme = v.extremeRun+1, min(v.leastExtreme, size)
	case size > largeValue:
		v.extremeRun, v.leastExtreme = 1, size
	case size < smallValue && v.extremeRun < 0:
		v.extremeRun, v.leastExtreme = v.extremeRun-1, max(v.leastExtreme, size)
	case size < smallValue:
		v.extremeRun, v.leastExtreme = -1, size
	default:
		v.extremeRun = 0
	}
	if v.extremeRun != largeRun && v.extremeRun != -smallRun {
		return 1
	}
	v.extremeRun = 0
	return max(v.leastExtreme, 1e-6)
}

// scores are what a row says about the scales.
type scores struct {
	values []float64
	// y is the row over its scales, and score the derivative of its log density in each log scale.
	y, score          []float64
	meanScore, common float64
	nu                float64
}

// relative is the excess of variable i's score over the mean, damped.
func (n *scores) relative(i int) float64 {
	excess := n.score[i] - n.meanScore
	return excess / (1 + math.Abs(excess)/3)
}

// manyVariables is the number past which the relative scores are centred, by degrees.
const manyVariables = 64

// meanRelative is what to take from each relative score. Scores are skewed, so damping leaves their mean
// negative. With few variables the common score makes up for that. With many, its gains are learned too
// slowly, and every scale would sink to its floor while the tail thickened to cover the rows.
func (n *scores) meanRelative(active []int) float64 {
	if len(active) <= manyVariables {
		return 0
	}
	var sum, count float64
	for _, i := range active {
		if !math.IsNaN(n.values[i]) {
			sum += n.relative(i)
			count++
		}
	}
	few := manyVariables / float64(len(active))
	return (1 - few*few) * sum / count
}

// learn adds the row's gradient in the gains to p, and then moves the scales.
func (s *scales) learn(n scores, active []int, p *hyperparameters) {
	var weight [sources][components]float64
	var meanSensitivity, gradient [gainCount]float64
	present := 0.0
	for _, i := range active {
		if math.IsNaN(n.values[i]) {
			continue
		}
		present++
		slope, sensitivity := n.score[i], &s.of[i].sensitivity
		for k := range gains {
			by := &sensitivity[k]
			total := by[0] + by[1] + by[2]
			meanSensitivity[k] += total
			gradient[k] += slope * total
		}
	}
	for k := range gains {
		g := &gains[k]
		weight[g.source][g.component] = p.value[g.index]
		meanSensitivity[k] /= present
		p.gradient[g.index] += gradient[k]
	}

	meanRelative := n.meanRelative(active)
	var products [3]float64
	for _, i := range active {
		v, x := &s.of[i], n.values[i]
		source := [sources]float64{common: n.common}
		// A larger scale makes later scores smaller. These are the expected slopes of that
		// feedback: each term falls by ownFeedback times the variable's own excess, and by
		// meanFeedback times the mean excess.
		var ownFeedback, meanFeedback [components]float64
		for h := range components {
			meanFeedback[h] = commonSlope * weight[common][h]
		}
		if !math.IsNaN(x) {
			y := n.y[i]
			damped := y / math.Sqrt(n.nu+y*y)
			source[own] = min((n.nu+1)*damped*damped-1, maxScore)
			source[relative] = n.relative(i) - meanRelative
			source[leverage] = clip(damped*math.Sqrt(n.nu), math.Sqrt(maxScore))
			for h := range components {
				ownFeedback[h] = ownSlope*weight[own][h] + relativeSlope*weight[relative][h]
				meanFeedback[h] -= relativeSlope * weight[relative][h]
			}
			// Early on, the origin is in effect a running mean.
			v.age++
			startGain := 0.5 / float64(v.age+10)
			v.origin += startGain * source[own]
			ownFeedback[permanent] += ownSlope * startGain
			rate := levelRate
			if s.log[i] <= s.floor[i]+0.05 && v.still == 0 {
				rate = calmRate
			}
			v.level += rate * (min(x*x, 9*v.level) - v.level)
		}
		var step [components]float64
		for h := range components {
			step[h] = weight[own][h]*source[own] + weight[relative][h]*source[relative] +
				weight[common][h]*source[common] + weight[leverage][h]*source[leverage]
		}
		if total := math.Abs(step[0] + step[1] + step[2]); total > maxStep {
			for h := range step {
				step[h] *= maxStep / total
			}
			for from := range source {
				source[from] *= maxStep / total
			}
		}
		for h := range components {
			v.terms[h] = persistence[h]*v.terms[h] + step[h]
		}
		products[0] += step[0] * step[0]
		products[1] += step[0] * step[1]
		products[2] += step[1] * step[1]
		for k := range gains {
			by := &v.sensitivity[k]
			total, mean := by[0]+by[1]+by[2], meanSensitivity[k]
			by[0] = persistence[0]*by[0] - ownFeedback[0]*total - meanFeedback[0]*mean
			by[1] = persistence[1]*by[1] - ownFeedback[1]*total - meanFeedback[1]*mean
			by[2] = persistence[2]*by[2] - ownFeedback[2]*total - meanFeedback[2]*mean
			by[gains[k].component] += source[gains[k].source]
		}
		s.floor[i] = v.level
	}
	for k, sum := range products {
		s.stepCovariance[k] += 0.005 * (sum/float64(len(active)) - s.stepCovariance[k])
	}
	s.applyFloor(active)
}

// applyFloor adds up each log scale and holds it on or over its floor. On entry, floor holds the
// long-run variances.
func (s *scales) applyFloor(active []int) {
	simd.Log(simd.Best, s.floor, s.floor)
	for _, i := range active {
		v := &s.of[i]
		s.floor[i] = s.floor[i]/2 - floorDepth
		s.log[i] = v.origin + v.terms[0] + v.terms[1] + v.terms[2]
		if shortfall := s.floor[i] - s.log[i]; shortfall > 0 {
			v.terms[permanent] += shortfall
			s.log[i] = s.floor[i]
			for k := range v.sensitivity {
				by := &v.sensitivity[k]
				by[permanent] = -by[0] - by[1]
			}
		}
	}
	simd.Exp(simd.Best, s.value, s.log)
}

// ahead sets dst to the root mean square of each scale, so many rows after the next. The fading
// terms decay, and the scores that will arrive meanwhile make them uncertain.
func (s *scales) ahead(dst []float64, rows float64) {
	if rows == 0 {
		copy(dst, s.value)
		return
	}
	fast, slow := math.Pow(persistence[0], rows), math.Pow(persistence[1], rows)
	variance := s.stepCovariance[0]*(1-fast*fast)/(1-persistence[0]*persistence[0]) +
		2*s.stepCovariance[1]*(1-fast*slow)/(1-persistence[0]*persistence[1]) +
		s.stepCovariance[2]*(1-slow*slow)/(1-persistence[1]*persistence[1])
	for i := range s.of {
		terms := &s.of[i].terms
		dst[i] = math.Exp(s.log[i] + (fast-1)*terms[0] + (slow-1)*terms[1] + variance)
	}
}
