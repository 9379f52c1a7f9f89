package adaptive

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/shrinkage"
	"github.com/covary-go/covary/internal/stats"
)

// In D C D, a variable's loading on every factor follows its scale. That suits the next row, but over
// weeks most such changes pass, and a portfolio that hedges with them is riskier than it looks. So
// forecasts further ahead fade towards the long-run covariance of the unscaled rows.
const (
	// The long-run covariance's share of the row t after the next is longRunShare (1 - longRunFade^t),
	// times n / (n + longRunHalfRows) once it has n rows.
	longRunShare    = 0.7
	longRunFade     = 0.8
	longRunHalfRows = 100
	// Its diagonal starts as longRunPriorRows rows.
	longRunPriorRows = 20
	// In long-run standard deviations, a jump enters it as at most maxLongRunJump, and a row is scaled
	// down to a root mean square of maxLongRunRow and a largest cell of maxLongRunCell.
	maxLongRunJump = 6
	maxLongRunRow  = 2
	maxLongRunCell = 10
	// lastingGap is the gap in a log volatility, against the others', that is taken for a lasting change
	// and not closed at all.
	lastingGap = 1.4
	// Each variance gains regressionError √(d / n) of its part that the others leave unexplained.
	regressionError = 0.6
)

// longRun is a moving average of the rows' outer products, in their own units and at the rate of the long-run
// variances. It takes in its pending rows when the shape does.
type longRun struct {
	average, moments *linalg.Matrix
	rows, pending    int
	squaredWeights   float64 // summed over the rows: the inverse of their effective number

	// correlation is derived from the average when a forecast needs it, and is nil until then.
	correlation *mat.SymDense
	row         []float64
}

func newLongRun(d int) *longRun {
	return &longRun{average: linalg.New(d), moments: linalg.New(d), row: linalg.Vector(d)}
}

// isolate makes variable i independent of the others, with that variance.
func (l *longRun) isolate(i int, variance float64) {
	l.average.Isolate(i, variance)
	l.moments.Isolate(i, float64(l.pending)*variance)
	l.correlation = nil
}

// rescale follows a change in the units of variable i, which leaves it that long-run variance.
func (l *longRun) rescale(i int, variance float64) {
	by := math.Sqrt(variance) / math.Sqrt(l.average.At(i, i))
	rescaleVariable(l.average, i, by)
	l.moments.Isolate(i, float64(l.pending)*variance)
	l.correlation = nil
}

// absorb moves the pending rows into the average.
func (l *longRun) absorb() {
	count := float64(l.pending)
	l.rows += l.pending
	rate := max(batchRate(levelRate, l.pending), count/float64(l.rows+longRunPriorRows))
	l.average.Blend(1-rate, rate/count, l.moments)
	l.squaredWeights = (1-rate)*(1-rate)*l.squaredWeights + rate*rate/count
	for i := range l.average.N {
		l.average.Row(i)[i] = max(l.average.At(i, i), minVariance)
	}
	l.pending, l.correlation = 0, nil
	clear(l.moments.Data)
}

// backFill gives variable i a regression on the others, and a residual variance, that are in units of the scales.
func (l *longRun) backFill(i int, slopes []float64, residual float64, scales []float64, active []int) {
	unscaled := linalg.Vector(l.average.N)
	for _, j := range active {
		unscaled[j] = slopes[j] * scales[i] / scales[j]
	}
	setRegression(l.average, i, unscaled, residual*scales[i]*scales[i], l.row)
	l.correlation = nil
}

// share is the long-run covariance's part in the sum of the next horizon rows.
func (l *longRun) share(horizon int) float64 {
	h, n := float64(horizon), float64(l.rows)
	faded := 1 - (1-math.Pow(longRunFade, h))/((1-longRunFade)*h)
	return longRunShare * faded * n / (n + longRunHalfRows)
}

// shrink derives the correlation of the active variables, by nonlinear shrinkage. Its diagonal then gains
// an allowance for the error in each variable's regression on the others.
func (l *longRun) shrink(active []int) error {
	d, n := len(active), max(1, 1/l.squaredWeights)
	correlation := mat.NewSymDense(d, nil)
	for a, i := range active {
		for b, j := range active[:a+1] {
			correlation.SetSym(a, b, l.average.At(i, j))
		}
	}
	linalg.Standardize(correlation, 1)
	if err := shrinkage.Nonlinear(correlation, n); err != nil {
		return err
	}
	linalg.Standardize(correlation, 1)

	precision := linalg.New(d)
	precision.View().Copy(correlation)
	if !math.IsNaN(precision.Invert()) {
		allowance := regressionError * math.Sqrt(min(1, float64(d)/n))
		for a := range d {
			correlation.SetSym(a, a, 1+allowance/precision.At(a, a))
		}
	}
	l.correlation = correlation
	return nil
}

// longRunDeviation is the standard deviation by which variable i's cells are bounded.
func (e *Engine) longRunDeviation(i int) float64 {
	if e.isIntermittent(i) {
		return e.intermittent[i].moveSize()
	}
	return math.Sqrt(e.scales.of[i].level)
}

// addLongRun gives the long-run covariance the row, before the scales move. Unlike the shape, it keeps the jumps.
func (e *Engine) addLongRun() {
	l := e.longRun
	clear(l.row)
	for _, i := range e.missing {
		l.row[i] = e.filled[i] * e.scales.value[i]
	}
	for _, i := range e.present {
		cleaned := e.density.cleaned[i] * e.scales.value[i]
		l.row[i] = cleaned + clip(e.values[i]-cleaned, maxLongRunJump*e.longRunDeviation(i))
	}
	var sum, peak float64
	for _, i := range e.active {
		z := clip(l.row[i]/e.longRunDeviation(i), largest)
		sum += z * z
		peak = max(peak, z*z)
	}
	excess := max(1, sum/float64(len(e.active))/(maxLongRunRow*maxLongRunRow), peak/(maxLongRunCell*maxLongRunCell))
	l.moments.RankOne(l.moments, 1/excess, l.row)
	l.pending++
}

// fadeToLongRun blends the long-run covariance into that of the sum of the next horizon rows. It brings
// the correlations and the volatilities relative to each other, and leaves their common level as it is.
func (e *Engine) fadeToLongRun(covariance []float64, horizon int) {
	l, d := e.longRun, len(e.started)
	if horizon == 1 || len(e.active) < 2 || l.rows == 0 || e.shape.graph != nil {
		return
	}
	if l.correlation == nil && l.shrink(e.active) != nil {
		return // the forecast is sound without it
	}
	e.revertVolatilities(covariance)
	share := l.share(horizon)
	for a, i := range e.active {
		for b, j := range e.active {
			covariance[i*d+j] += share * (e.sizes[i]*e.sizes[j]*l.correlation.At(a, b) - covariance[i*d+j])
		}
	}
}

// revertVolatilities sets e.sizes to the long-run volatilities, at the median level of those in a covariance.
// An intermittent variable keeps its own.
func (e *Engine) revertVolatilities(covariance []float64) {
	d := len(e.started)
	var regular []int
	var gaps []float64
	for _, i := range e.active {
		e.sizes[i] = math.Sqrt(covariance[i*d+i])
		if !e.isIntermittent(i) {
			regular = append(regular, i)
			gaps = append(gaps, math.Log(e.longRun.average.At(i, i))/2-math.Log(e.sizes[i]))
		}
	}
	if len(regular) == 0 {
		return
	}
	median := stats.Quantile(slices.Sorted(slices.Values(gaps)), 0.5)
	for a, i := range regular {
		gap := gaps[a] - median
		taper := max(0, 1-gap*gap/(lastingGap*lastingGap))
		e.sizes[i] *= math.Exp(gap * taper * taper) // Tukey's biweight
	}
}
