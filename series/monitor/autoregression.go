package monitor

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// A series with under wanderingRows effective rows cannot be told from a random walk.
	wanderingRows = 30
	// maxWidening bounds the factor by which that widens a level's limit.
	maxWidening = 4
	// minResidual is the least standard deviation of a residual, as a share of the reading's.
	minResidual = 1e-6
)

// lags are the last two values of a series, in its own time: a sensor may report every tenth row.
type lags struct {
	values [2]float64 // NaN if not known
	age    int        // rows since the last
}

func (l *lags) forget() { l.values = [2]float64{math.NaN(), math.NaN()} }

// next takes a row's value, and returns its lags. A value that comes after more than spacing rows has none.
func (l *lags) next(y float64, spacing int) [2]float64 {
	l.age++
	if l.age > spacing {
		l.forget()
	}
	before := l.values
	if !math.IsNaN(y) {
		l.values, l.age = [2]float64{y, before[0]}, 0
	}
	return before
}

// An autoregression of order 2 turns a centred series into residuals of unit variance.
type autoregression struct {
	coefficients [2]float64
	deviation    float64
	spacing      int
}

func (a *autoregression) residual(y float64, l *lags) float64 {
	before := l.next(y, a.spacing)
	return (y - a.coefficients[0]*before[0] - a.coefficients[1]*before[1]) / a.deviation
}

// persistence says how slowly a series moves.
type persistence struct {
	// autocorrelation is at the first lag, and not negative.
	autocorrelation float64
	// effectiveRows is n (1-ρ)/(1+ρ), where ρ is the sum of the autoregression's coefficients.
	effectiveRows float64
}

func (p persistence) wanders() bool { return p.effectiveRows < wanderingRows }

// widening is the factor by which a series may stray further than it did in the baseline.
func (p persistence) widening() float64 {
	return min(maxWidening, math.Sqrt(1+math.Pow(wanderingRows/p.effectiveRows, 4)))
}

// averageVariance is that of an EWMA of a first-order autoregression with unit variance.
func (p persistence) averageVariance(span float64) float64 {
	carried := (1 - gainOf(span)) * p.autocorrelation
	return (1 + carried) / (1 - carried) / span
}

// fitAutoregression fits by least squares. A series that wanders is given a unit root, so that its
// residuals do not depend on where it has got to.
func fitAutoregression(series []float64, rows []row) (autoregression, persistence) {
	at, _ := present(series)
	var gaps []float64
	for k := 1; k < len(at); k++ {
		gaps = append(gaps, float64(at[k]-at[k-1]))
	}
	a := autoregression{deviation: 1, spacing: max(1, int(1.5*median(gaps)))}

	// In the Dickey-Fuller form, y = ρ lag + β change + e, where change is the first lag less the second.
	var y, lag, change []float64
	var l lags
	for n, value := range series {
		if n == 0 || rows[n].afterGap {
			l.forget()
		}
		before := l.next(value, a.spacing)
		if !math.IsNaN(value + before[0] + before[1]) {
			y = append(y, value)
			lag = append(lag, before[0])
			change = append(change, before[0]-before[1])
		}
	}
	p := persistence{effectiveRows: float64(len(at))}
	if len(y) < minValues/2 {
		return a, p
	}
	const ridge = 1e-9
	ll, cc := floats.Dot(lag, lag)+ridge, floats.Dot(change, change)+ridge
	lc := floats.Dot(lag, change)
	ly, cy := floats.Dot(lag, y), floats.Dot(change, y)
	rho := (ly - lc*cy/cc) / (ll - lc*lc/cc)
	bounded := min(max(rho, 0), 1)
	p.autocorrelation = min(max(ly/ll, 0), 1)
	p.effectiveRows *= (1 - bounded) / (1 + bounded)
	if p.wanders() && rho > 0.5 {
		rho = 1
	}
	beta := min(max((cy-rho*lc)/cc, -1), 1)
	a.coefficients = [2]float64{rho + beta, -beta}
	floats.AddScaled(y, -rho, lag)
	floats.AddScaled(y, -beta, change)
	a.deviation = max(minResidual, math.Sqrt(momentsOf(y).meanSquare()))
	return a, p
}
