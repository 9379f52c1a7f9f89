package mean

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/record"
	"github.com/covary-go/covary/internal/series/season"
)

// settlingTime is how long the profiles are given to learn a schedule. Until then its steps are not taken for
// level shifts, and the model is not dropped.
const settlingTime = 3 * float64(season.Weekly)

// From shiftPersistence, the sum of their coefficients, the lags follow a level shift by themselves.
const shiftPersistence = 0.5

// A longAutoregression forecasts a variable from its history: many lags, slow averages and seasonal profiles.
type longAutoregression struct {
	centre, count float64 // the running mean, from which deviations are taken
	noise         float64
	history       history
	regression    *regression
	evidence      evidence // against the short autoregression
	shift         levelShift
	settled       float64 // the time at which settlingTime is over
	// known is the number of lags since the last that was missing. lagCovariance is that of their errors, over the noise.
	known         int
	lagCovariance *linalg.Matrix

	// For the next row, from prepare.
	deviation, inflation float64
	covariances          []float64 // of each lag's error with the forecast's
}

// newLongAutoregression returns one that forecasts as short does, until its first fit.
func newLongAutoregression(short *autoregression, clock *season.Clock, now float64) *longAutoregression {
	l := &longAutoregression{
		centre: short.average, count: short.count, noise: short.noise, history: newHistory(clock), regression: newRegression(ownBlocks, 1),
		settled: now, known: ownLags, lagCovariance: linalg.New(ownLags), covariances: linalg.Vector(ownLags),
	}
	if clock.Grids()[len(season.Cycles)-1].Slots > 0 {
		l.settled += settlingTime
	}
	for k := range ownLags {
		l.history.lags[k] = short.lag[min(k, 1)] + short.level() - l.centre
	}
	copy(l.regression.coefficients, short.phi[:])
	return l
}

// prepare forecasts a row at that phase.
func (l *longAutoregression) prepare(at *phase) {
	l.history.regressors(l.regression.row, at)
	l.deviation, l.inflation = l.regression.predict(0, l.regression.row), 1
	if l.known < ownLags {
		l.lagCovariance.MulVec(l.covariances, l.regression.coefficients)
		l.inflation += max(0, floats.Dot(l.covariances, l.regression.coefficients[:ownLags]))
	}
}

// learn takes the value of the row that was prepared.
func (l *longAutoregression) learn(x float64, still bool, at *phase, now float64) {
	if math.IsNaN(x) {
		l.advance(x, at)
		return
	}
	if l.shift.follow(x-l.centre-l.deviation, l.noise, l.inflation) {
		if now >= l.settled && floats.Sum(l.regression.coefficients[:ownLags+len(averageRates)]) < shiftPersistence {
			l.centre += l.shift.size
			l.noise = l.shift.noise
		}
		l.shift = levelShift{}
	}
	limit := outlierSigmas * math.Sqrt(l.noise*l.inflation)
	whole := x - l.centre - l.deviation
	surprise := clip(whole, limit)
	y := l.deviation + surprise
	l.regression.row[l.regression.regressors] = y
	if math.Abs(whole) > glitchRatio*limit {
		l.advance(math.NaN(), at)
	} else {
		// A clipped lag would give a smooth signal a false slope.
		l.advance(whole, at)
	}
	l.regression.add(1 / (l.noise*l.inflation + surprise*surprise/8))
	if !still {
		l.noise += noiseRate * (surprise*surprise/l.inflation - l.noise)
	}
	l.count = min(l.count+1, meanMemory)
	l.centre += y / l.count
}

// advance is a step of the Kalman filter for the lags, for a value with that surprise, or NaN if it is missing.
func (l *longAutoregression) advance(surprise float64, at *phase) {
	p, missing := l.lagCovariance, math.IsNaN(surprise)
	if l.known == ownLags {
		if !missing {
			l.history.push(l.deviation+surprise, at)
			return
		}
		clear(p.Data)
		clear(l.covariances)
	}
	if missing {
		l.history.push(l.deviation, at)
	} else {
		floats.AddScaled(l.history.lags[:], surprise/l.inflation, l.covariances)
		l.history.push(l.deviation+surprise, at)
		p.RankOne(p, -1/l.inflation, l.covariances)
	}
	copy(p.Data[p.Stride+1:], p.Data) // each lag moves one place along the diagonal
	p.Isolate(0, 0)
	l.known++
	if missing {
		l.known = 0
		p.Set(0, 0, l.inflation)
		for k, covariance := range l.covariances[:ownLags-1] {
			p.Set(0, k+1, covariance)
		}
	}
}

// diverged reports whether a run of holes has left the lags with no meaning, as under a root outside the unit circle.
func (l *longAutoregression) diverged() bool { return !(l.inflation < 1e20) }

func (l *longAutoregression) state(c *record.Codec) {
	c.Float("long.centre", &l.centre)
	c.Float("long.count", &l.count)
	c.Float("long.noise", &l.noise)
	c.Float("long.settled", &l.settled)
	c.Int("long.known_lags", &l.known)
	c.Symmetric("long.lag_covariance", l.lagCovariance.Data, ownLags, l.lagCovariance.Stride)
	l.shift.state(c, "long")
	l.history.state(c)
	l.regression.state(c)
	l.evidence.state(c)
}
