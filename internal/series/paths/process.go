// Package paths runs a forecast's law on for several rows, to find the distribution of their sum
// about its mean and covariance, which the caller knows. docs/risk.md has the method.
//
// A path follows two volatilities: one that all variables share, and that of the market, the sum of
// the standardised variables. Given those, the rest of the sum is Gaussian. So a row of a path costs
// the same for any number of variables.
package paths

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/covary-go/covary/internal/series/engine"
	"github.com/covary-go/covary/internal/stats"
)

const (
	// MaxRows is as far as a path is followed. A longer horizon keeps the shape that it has there.
	MaxRows = 250
	// maxLogVolatility bounds a path's change in either log volatility, so that no one path rules a mean.
	maxLogVolatility = 2.5
)

// What a random stream serves, apart from those of the engines.
const (
	forPool uint64 = iota + 100
	forPaths
	forSamples
)

// A Process is the law of some rows, and the covariance of their sum.
type Process struct {
	law        engine.Law
	covariance *mat.Dense
	rows       int
	seed       uint64
	// loading is the mean correlation of a variable with the market.
	loading float64
}

// New returns the process whose sum over horizon rows has this covariance. The law's jumps are for the same variables.
func New(law engine.Law, covariance *mat.Dense, horizon int, seed uint64) *Process {
	weights, _ := market(covariance)
	loading := 1 / (weights[0] * math.Sqrt(covariance.At(0, 0)) * float64(len(weights)))
	return &Process{law: law, covariance: covariance, rows: min(horizon, MaxRows), seed: seed, loading: loading}
}

// market returns the weights that give the market a variance of one, and each variable's covariance with it.
func market(covariance *mat.Dense) (weights, betas []float64) {
	d, _ := covariance.Dims()
	w, b := mat.NewVecDense(d, nil), mat.NewVecDense(d, nil)
	for i := range d {
		w.SetVec(i, 1/math.Sqrt(covariance.At(i, i)))
	}
	b.MulVec(covariance, w)
	scale := 1 / math.Sqrt(max(mat.Dot(w, b), 1e-12))
	w.ScaleVec(scale, w)
	b.ScaleVec(scale, b)
	return w.RawVector().Data, b.RawVector().Data
}

// An innovation is one row of a path.
type innovation struct {
	// value is the standardised return of one portfolio, and mixing the variance of the row's
	// Gaussian part, whose mean is one.
	value, mixing float64
	// The steps in the law's terms.
	scale, market [engine.Terms]float64
}

func chiSquared(degrees float64, random *stats.Stream) float64 {
	if !(degrees > 0) {
		return 0
	}
	return distuv.ChiSquared{K: degrees, Src: random}.Rand()
}

// draw returns a row of the law, with the market as its portfolio.
func (p *Process) draw(random *stats.Stream) innovation {
	value := random.NormFloat64()
	if nu := p.law.Degrees; !math.IsInf(nu, 1) {
		value *= math.Sqrt((nu - 2) / chiSquared(nu, random))
	}
	return p.drawGiven(value, 1, random)
}

// drawGiven returns a row in which a portfolio, of that correlation with the market, has that value.
// For a Student-t of unit variance, the mixing variance is then (ν - 2 + value²)/χ²(ν + 1).
func (p *Process) drawGiven(value, correlation float64, random *stats.Stream) innovation {
	row := innovation{value: value, mixing: 1}
	inverse, d := 1/p.law.Degrees, float64(p.covariance.RawMatrix().Rows)
	if nu := p.law.Degrees; inverse > 0 {
		row.mixing = (nu - 2 + value*value) / chiSquared(nu+1, random)
	}
	if p.rows == 1 {
		return row
	}
	// Scores are in the units of the scale matrix. The row is the portfolio, the part of the
	// market that is apart from it, and d - 2 more directions.
	unit := 1 / (1 - 2*inverse)
	apart := math.Sqrt(row.mixing) * random.NormFloat64()
	market := math.Sqrt(unit) * (correlation*value + math.Sqrt(1-correlation*correlation)*apart)
	distance := unit * (value*value + min(d-1, 1)*apart*apart + row.mixing*chiSquared(d-2, random))
	share := min(1, p.loading*p.loading)
	square := share*market*market + (1-share)*max(0, distance-market*market)/max(1, d-1)
	weight := (1 + d*inverse) / (1 + distance*inverse)
	meanScore := weight*distance/d - 1

	limit := p.law.MaxScore
	source := engine.Term{
		Own:      min((1+inverse)*square/(1+square*inverse)-1, limit),
		Common:   min(max(meanScore*(1+(d+2)*inverse), -1.5), limit),
		Market:   clip(weight*market*market-1-meanScore, limit),
		Leverage: clip(p.loading*market/math.Sqrt(1+square*inverse), math.Sqrt(limit)),
	}
	total := 0.0
	for k := range engine.Terms {
		row.scale[k], row.market[k] = step(p.law.Scale[k], source), step(p.law.Market[k], source)
		total += row.scale[k]
	}
	for k := 0; k < engine.Terms && math.Abs(total) > p.law.MaxStep; k++ {
		row.scale[k] *= p.law.MaxStep / math.Abs(total)
	}
	return row
}

func step(gain, source engine.Term) float64 {
	return gain.Own*source.Own + gain.Common*source.Common + gain.Market*source.Market + gain.Leverage*source.Leverage
}

func clip(x, limit float64) float64 {
	if math.Abs(x) > limit {
		return math.Copysign(limit, x)
	}
	return x
}

// A state holds a path's terms. They start at zero, since the covariance has what is known today.
type state struct{ scale, market [engine.Terms]float64 }

// advance takes a row, and returns the changes so far in two log variances: that which all variables share, and the market's.
func (s *state) advance(law *engine.Law, row *innovation) (shared, market float64) {
	for k := range engine.Terms {
		s.scale[k] = law.Scale[k].Persistence*s.scale[k] + row.scale[k]
		s.market[k] = law.Market[k].Persistence*s.market[k] + row.market[k]
		shared += s.scale[k]
		market += s.market[k]
	}
	return 2 * clip(shared, maxLogVolatility), 2 * clip(shared+market, maxLogVolatility)
}
