// Package adaptive is the default covariance filter. It is score-driven, or GAS: after each row, its
// parameters move along the score, the gradient of that row's log density. docs/adaptive.md has the equations.
//
// A row x is D y. D is diagonal, and holds a scale for each variable (scales.go). y is Student-t with
// occasional jumps (density.go), and its scale matrix is a mean of moving averages (shape.go), stretched
// along its leading direction. The gains, weights and tails are learned by recursive maximum likelihood
// (hyperparameters.go), within a region where the filter is stable (stability.go). Variables that
// seldom move get their scales by other means (intermittent.go). Forecasts further ahead fade towards a
// long-run covariance (longrun.go). Nothing is random.
package adaptive

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/engine"
	"github.com/covary-go/covary/spd"
)

// The stretch along the leading direction is the exponential of a weighted sum of terms: that
// direction's own score at two speeds, and the mean signed value, since falls raise correlations.
const leadingTerms = 3

var leadingPersistence = [leadingTerms]float64{0.7, 0.97, 0.9}

const (
	// A variable's jump intensity follows its posterior jump probabilities at intensityRate, and is at least
	// minIntensity, where the average is about 1.
	intensityRate = 0.002
	minIntensity  = 0.15
	// The size of its jumps starts at initialJumpSize, and follows their score at jumpSizeRate.
	initialJumpSize = 15
	minJumpSize     = 5
	maxJumpSize     = 1000
	jumpSizeRate    = 0.07
	// largest bounds a scaled value, so that its square is finite.
	largest = 1e100
)

// Engine implements engine.Engine.
type Engine struct {
	hyper         *hyperparameters
	scales        *scales
	shape         *shape
	longRun       *longRun
	leading       [leadingTerms]float64
	jumpIntensity []float64
	jumpSize      []float64 // over the variable's variance given the others
	started       []bool
	calibration   calibration
	serial        autocorrelation
	intermittent  []intermittent // by variable

	// Derived from the above.
	active, intermittents []int
	marginal              *linalg.Matrix // the shape's inverse, with the intermittent variables swept out
	formed, swept         bool           // the shape, and marginal, are up to date

	// Scratch.
	density                 *density
	present, missing, cells []int
	precision, forecast     *linalg.Matrix
	values, y, z, sizes     []float64
	dual                    []float64 // inv(C) u, for the shape C and its leading direction u
	score                   []float64 // in each log scale
	standard                []float64 // the row over its forecast standard deviations
	filled                  []float64 // the row as it enters the shape's averages
}

// New returns an engine for d variables. The graph may be nil. With one there is no stretch and no
// jump, since either would fill in its zeros.
func New(d int, graph *spd.Graph) *Engine {
	e := &Engine{
		hyper: newHyperparameters(), scales: newScales(d), shape: newShape(d, graph), density: newDensity(d),
		longRun: newLongRun(d), started: make([]bool, d), precision: linalg.New(d), forecast: linalg.New(d),
		intermittent: make([]intermittent, d), marginal: linalg.New(d),
		serial: autocorrelation{lags: make([][2]float64, d), products: [3]float64{1}},
	}
	for _, v := range []*[]float64{&e.jumpIntensity, &e.jumpSize, &e.values, &e.y, &e.z, &e.dual, &e.score, &e.sizes, &e.standard, &e.filled} {
		*v = linalg.Vector(d)
	}
	e.shape.reweigh(e.hyper)
	return e
}

// Start implements engine.Engine.
func (e *Engine) Start(i int, variance float64) {
	nu := minDegrees + e.hyper.value[tailExcess]
	e.scales.start(i, variance, min(nu/(nu-2), 1.5))
	e.jumpIntensity[i], e.jumpSize[i] = 1, initialJumpSize
	e.setStarted(i, true)
}

// Stop implements engine.Engine.
func (e *Engine) Stop(i int) { e.setStarted(i, false) }

func (e *Engine) setStarted(i int, started bool) {
	e.started[i], e.formed = started, false
	e.intermittent[i] = intermittent{}
	e.shape.isolate(i)
	e.longRun.isolate(i, e.scales.of[i].level)
	e.listActive()
	// Power iteration needs a start with some of every variable in it. Equal parts keep results
	// independent of the order of the columns.
	for _, j := range e.active {
		if e.shape.leading[j] == 0 {
			e.shape.leading[j] = 1 / math.Sqrt(float64(len(e.started)))
		}
	}
}

func (e *Engine) listActive() {
	e.active, e.intermittents = e.active[:0], e.intermittents[:0]
	e.swept = false
	for i, started := range e.started {
		if !started {
			continue
		}
		e.active = append(e.active, i)
		if e.isIntermittent(i) {
			e.intermittents = append(e.intermittents, i)
		}
	}
}

// A stretch multiplies by factor the variance along the leading direction u, given all the others:
// it adds (factor - 1) u u' / precision to the shape C, where precision is u' inv(C) u.
type stretch struct{ factor, precision float64 }

// added is the multiple of u u' that the shape gains.
func (s stretch) added() float64 { return (s.factor - 1) / s.precision }

// removed is the multiple of p p' that the shape's inverse loses, where p is inv(C) u.
func (s stretch) removed() float64 { return (1 - 1/s.factor) / s.precision }

// logStretch returns the logarithm of the stretch's factor so many rows after the next.
func (e *Engine) logStretch(rows float64) float64 {
	if e.shape.graph != nil {
		return 0
	}
	sum := 0.0
	for k, term := range e.leading {
		if rows > 0 {
			term *= math.Pow(leadingPersistence[k], rows)
		}
		sum += 2 * e.hyper.value[firstLeading+k] * term
	}
	return clip(sum, 3)
}

// prepare sets up the density of the next row, and e.dual.
func (e *Engine) prepare() (stretch, error) {
	if !e.formed {
		if err := e.shape.form(); err != nil {
			return stretch{}, err
		}
		e.formed, e.swept = true, false
	}
	e.shape.inverse.MulVec(e.dual, e.shape.leading)
	s := stretch{math.Exp(e.logStretch(0)), floats.Dot(e.dual, e.shape.leading)}

	e.density.nu = minDegrees + e.hyper.value[tailExcess]
	total := 0.0
	for _, i := range e.active {
		total += e.jumpIntensity[i]
	}
	chance := e.jumpProbability()
	for _, i := range e.active {
		e.density.chance[i] = chance * e.jumpIntensity[i] / total
		e.density.size[i] = e.jumpSize[i] / (e.shape.inverse.At(i, i) - s.removed()*e.dual[i]*e.dual[i])
	}
	for _, i := range e.intermittents {
		e.scales.set(i, e.matchedScale(e.shape.matrix, s.added(), i))
	}
	return s, nil
}

// jumpProbability is that of a jump in any variable of a row.
func (e *Engine) jumpProbability() float64 {
	if e.shape.graph != nil {
		return 0
	}
	odds := e.hyper.value[jumpOdds] * float64(len(e.active))
	return odds / (1 + odds)
}

// Observe implements engine.Engine.
func (e *Engine) Observe(row engine.Row) (engine.Result, error) {
	s, err := e.prepare()
	if err != nil {
		return engine.Result{}, err
	}
	copy(e.values, row.Values)
	result := engine.Result{LogDensity: e.evaluate(s), ESS: math.NaN()}
	result.Probability = e.calibration.correct(e.density.probability(e.distance(row.Still)), !row.Stale)
	if row.Stale {
		return result, nil
	}
	e.classify(row.Spacing, s)
	changed, left := e.dropStuck(row.Still, s)
	if left == 0 {
		return result, nil
	}
	if changed {
		e.evaluate(s)
	}
	e.learn(s)
	return result, nil
}

// dropStuck takes out of e.values what must not be learned, and counts the cells left. A stuck variable
// is scored like any other, but it would teach the rest that rows are small and tails heavy. They
// learn as if it were missing.
func (e *Engine) dropStuck(still []bool, s stretch) (changed bool, left int) {
	added := s.added()
	for _, i := range e.present {
		x, scale := e.values[i], e.scales.value[i]
		var stuck bool
		if e.isIntermittent(i) {
			stuck = e.checkIntermittentRuns(i, still[i])
			x = clip(x, largestMove*e.intermittent[i].moveSize())
		} else {
			e.standard[i] = e.y[i] / math.Sqrt(e.scaledVariance(e.shape.matrix, added, i))
			stuck = e.scales.checkRuns(i, e.standard[i], still[i])
			if scale != e.scales.value[i] {
				e.longRun.rescale(i, e.scales.of[i].level)
			}
		}
		if stuck {
			x = math.NaN()
		} else {
			left++
		}
		changed = changed || x != e.values[i] || scale != e.scales.value[i]
		e.values[i] = x
	}
	return changed, left
}

// standardize sorts the cells of e.values into present and missing, and sets e.y. It returns the sum
// of the present ones' log scales.
func (e *Engine) standardize() (logScale float64) {
	e.present, e.missing = e.present[:0], e.missing[:0]
	clear(e.y)
	for _, i := range e.active {
		if math.IsNaN(e.values[i]) {
			e.missing = append(e.missing, i)
			continue
		}
		e.present = append(e.present, i)
		e.y[i] = clip(e.values[i]/e.scales.value[i], largest)
		logScale += e.scales.log[i]
	}
	return logScale
}

// evaluate returns the log density of e.values.
func (e *Engine) evaluate(s stretch) float64 {
	logScale := e.standardize()

	// Sweeping the missing cells out of the precision leaves that of the present ones, beside the
	// regression of the missing on the present and its covariance.
	e.precision.RankOne(e.shape.inverse, -s.removed(), e.dual)
	logDet := e.shape.logDet + e.logStretch(0)
	for _, i := range e.missing {
		logDet += math.Log(e.precision.Sweep(i))
	}
	e.precision.MulVec(e.z, e.y)
	return e.density.evaluate(e.y, e.z, e.present, e.precision, logDet) - logScale
}
