package adaptive

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/engine"
)

// An intermittent variable stands still on many rows, as a thinly traded share or a rare count does.
// The likelihood of such values has no maximum: it grows as the scale shrinks onto the still ones and
// the tail thickens to cover the moves, and every hyperparameter is drawn after it. So its variance comes
// from moving averages of its squares, and the scales and hyperparameters learn as if it were missing. It
// still enters the shape's averages, which give its correlations.

// varianceRates are those of the averages, per move, slowest last.
var varianceRates = [...]float64{0.4, 0.1, 0.02, 0.003}

const (
	// reversion is the slowest average's share in each candidate forecast.
	reversion = 0.2
	// forgetting is the rate, per move, at which the candidates' log likelihoods are discounted.
	forgetting = 0.01
	// largestMove bounds a move, in root mean square moves, so that a glitch is not learned.
	largestMove = 6
	// largestImputed bounds a missing cell's conditional mean, in root mean square moves.
	largestImputed = 3
	// The variance that the averages start from counts as priorRows rows.
	priorRows = 30
)

// An intermittent forecasts a variance by dynamic model averaging: a candidate from each moving average
// is weighted by its discounted Gaussian quasi-likelihood, which is consistent whatever the distribution.
type intermittent struct {
	spacing       float64 // the mean number of rows from move to move; zero for a regular variable
	rows          int
	variance      float64
	averages      [len(varianceRates)]float64
	logLikelihood [len(varianceRates)]float64 // less the best
}

// restart forgets all but the spacing.
func (v *intermittent) restart(variance float64) {
	*v = intermittent{spacing: v.spacing, variance: boundVariance(variance)}
	floats.AddConst(v.variance, v.averages[:])
}

// moveSize is the root mean square of a move.
func (v *intermittent) moveSize() float64 { return math.Sqrt(v.variance * v.spacing) }

func (v *intermittent) candidate(k int) float64 {
	return (1-reversion)*v.averages[k] + reversion*v.averages[len(v.averages)-1]
}

func (v *intermittent) learn(x float64) {
	v.rows++
	for k, average := range v.averages {
		candidate := v.candidate(k)
		loss := (math.Log(candidate) + x*x/candidate) / 2
		v.logLikelihood[k] -= (forgetting*v.logLikelihood[k] + loss) / v.spacing
		rate := max(varianceRates[k]/v.spacing, 1/float64(v.rows+priorRows))
		v.averages[k] = boundVariance(average + rate*(x*x-average))
	}
	floats.AddConst(-floats.Max(v.logLikelihood[:]), v.logLikelihood[:])
	sum, total := 0.0, 0.0
	for k := range v.averages {
		weight := math.Exp(v.logLikelihood[k])
		sum += weight * v.candidate(k)
		total += weight
	}
	v.variance = sum / total
}

func (e *Engine) isIntermittent(i int) bool { return e.intermittent[i].spacing > 0 }

// classify takes each variable's spacing. One that changes kind keeps its forecast variance.
func (e *Engine) classify(spacings []float64, s stretch) {
	changed := false
	for i, spacing := range spacings {
		v := &e.intermittent[i]
		switch was := e.isIntermittent(i); {
		case !e.started[i]:
			continue
		case spacing > 0 && !was:
			scale := e.scales.value[i]
			v.restart(scale * scale * e.scaledVariance(e.shape.matrix, s.added(), i))
			changed = true
		case spacing == 0 && was:
			e.scales.resume(i)
			changed = true
		}
		v.spacing = spacing
	}
	if changed {
		e.listActive()
	}
}

// matchedScale is the scale at which the density gives intermittent variable i its variance.
func (e *Engine) matchedScale(shape *linalg.Matrix, stretch float64, i int) float64 {
	return math.Sqrt(e.intermittent[i].variance / e.scaledVariance(shape, stretch, i))
}

// checkIntermittentRuns is scales.checkRuns for an intermittent variable.
func (e *Engine) checkIntermittentRuns(i int, still bool) (stuck bool) {
	v, runs := &e.intermittent[i], &e.scales.of[i]
	size := math.Abs(e.values[i]) / v.moveSize()
	run := runs.still.Add(still)
	if still {
		if size >= smallValue && runs.extremeRun < 0 {
			runs.extremeRun = 0 // the surprise in a flag that is mostly set is its fall to zero
		}
		return float64(run) > engine.StuckSpacings*v.spacing
	}
	if factor := runs.breakFactor(size); factor != 1 {
		v.restart(v.variance * factor * factor)
		e.longRun.rescale(i, v.variance)
	}
	return false
}

// distance returns the squared Mahalanobis distance of the row just evaluated, and the cells that it
// spans. A move is measured against other moves, and standing still is no evidence, or else routine
// moves would fill the top percentiles and hide what is odd in the other variables.
func (e *Engine) distance(still []bool) (q float64, cells []int) {
	if len(e.intermittents) == 0 {
		return e.density.q, e.present
	}
	copy(e.filled, e.y)
	e.cells = e.cells[:0]
	for _, i := range e.present {
		if e.isIntermittent(i) {
			e.filled[i] /= math.Sqrt(e.intermittent[i].spacing)
		}
		if !e.isIntermittent(i) || !still[i] {
			e.cells = append(e.cells, i)
		}
	}
	e.precision.MulVec(e.z, e.filled)
	if len(e.cells) == 0 {
		return floats.Dot(e.filled, e.z), e.present
	}
	return floats.Dot(e.filled, e.z), e.cells
}

// learnIntermittent learns the variances of the intermittent cells that are present, leaves their
// standardised values in e.filled, and evaluates the row again without them.
func (e *Engine) learnIntermittent(s stretch) {
	if len(e.intermittents) == 0 {
		return
	}
	// The row's weight will not allow for a rare move, so neither may what was imputed from one.
	for _, i := range e.missing {
		moveVariance := e.shape.matrix.At(i, i) * max(1, e.intermittent[i].spacing)
		e.filled[i] = clip(e.filled[i], largestImputed*math.Sqrt(moveVariance))
	}
	found := false
	for _, i := range e.intermittents {
		v, x := &e.intermittent[i], e.values[i]
		if math.IsNaN(x) {
			continue
		}
		e.filled[i] = x / math.Sqrt(v.variance)
		v.learn(x)
		e.values[i] = math.NaN()
		found = true
	}
	if !found {
		return
	}
	e.standardize()
	if len(e.present) == 0 {
		return
	}
	e.regularPrecision(s)
	for _, i := range e.missing {
		if !e.isIntermittent(i) {
			e.precision.Sweep(i)
		}
	}
	e.precision.MulVec(e.z, e.y)
	e.density.evaluate(e.y, e.z, e.present, e.precision, 0)
}

// regularPrecision sets e.precision to the stretched shape's inverse, K + a p p', with the intermittent
// variables S swept out. The sweep W of K lasts as long as the shape does, and by Sherman and Morrison
// the rest is a r r' / (1 + a p_S' r_S), where r is p_R - W p_S.
func (e *Engine) regularPrecision(s stretch) {
	if !e.swept {
		copy(e.marginal.Data, e.shape.inverse.Data)
		for _, i := range e.intermittents {
			e.marginal.Sweep(i)
		}
		e.swept = true
	}
	part, r := e.score, e.z
	clear(part)
	for _, i := range e.intermittents {
		part[i] = e.dual[i]
	}
	e.marginal.MulVec(r, part)
	for i := range r {
		r[i] = e.dual[i] - part[i] - r[i]
	}
	a := -s.removed()
	e.precision.RankOne(e.marginal, a/(1+a*floats.Dot(part, r)), r)
}
