package mean

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/record"
)

const (
	// The cross regression has at most maxCrossRegressors, and so serves half as many variables.
	maxCrossRegressors = 128
	maxCrossVariables  = maxCrossRegressors / 2
	maxCrossLags       = 8
	slowNoiseRate      = 0.005
)

// A crossRegression is a vector autoregression for the surprises that each variable's own past leaves. Its regressors
// are all the variables' own forecasts, and then their latest values, a row at a time. Both are about the running means.
type crossRegression struct {
	d, lags    int
	regression *regression
	// members marks the variables that take part. Each coefficient holds only beside the same others.
	members []bool
	// known is the number of rows since one that had a hole, up to lags.
	known int
	// Rows whose lags are complete, and the others, are judged apart.
	complete, holed crossRecord
	// noise and slowNoise are running variances of each surprise, and scale is that of the whitened residuals.
	noise, slowNoise []float64
	scale            float64

	// fitted is the next row's surprises, from prepare.
	fitted []float64

	// Scratch.
	precision       *linalg.Matrix
	errors, product []float64
	missing         []int
}

type crossRecord struct {
	evidence evidence
	// before and after are the running mean squares of each standardised surprise, without the regression and with it.
	before, after []float64
}

func newCrossRecord(d int) crossRecord {
	return crossRecord{before: slices.Repeat([]float64{1}, d), after: slices.Repeat([]float64{1}, d)}
}

func newCrossRegression(members []bool, noise []float64) *crossRegression {
	d := len(noise)
	lags := min(maxCrossRegressors/d-1, maxCrossLags)
	return &crossRegression{
		d: d, lags: lags, members: slices.Clone(members), regression: newRegression(slices.Repeat([]int{1}, d*(lags+1)), d),
		complete: newCrossRecord(d), holed: newCrossRecord(d), noise: noise, slowNoise: slices.Clone(noise), scale: 1,
		fitted: make([]float64, d), precision: linalg.New(d), errors: linalg.Vector(d), product: linalg.Vector(d), missing: make([]int, 0, d),
	}
}

// recordAfter is the record for the row that follows so many more without a hole.
func (r *crossRegression) recordAfter(rows int) *crossRecord {
	if r.known+rows < r.lags {
		return &r.holed
	}
	return &r.complete
}

// forecasts is where the variables' own forecasts go, before prepare.
func (r *crossRegression) forecasts() []float64 { return r.regression.row[:r.d] }

func (r *crossRegression) prepare() {
	for i := range r.fitted {
		r.fitted[i] = r.predict(i, r.regression.row)
	}
}

// predict returns variable i's surprise for a row of regressors. It is bounded as the responses are, since a
// regressor may leave the range in which it was fitted.
func (r *crossRegression) predict(i int, row []float64) float64 {
	return clip(r.regression.predict(i, row), outlierSigmas*math.Sqrt(r.noise[i]))
}

// inflation is the factor by which holes among the lags raise variable i's next variance.
func (r *crossRegression) inflation(i int) float64 {
	if r.known >= r.lags || r.complete.evidence.weight() == 0 {
		return 1
	}
	return max(1, r.holed.after[i]/r.holed.before[i]*r.complete.before[i]/r.complete.after[i])
}

// push moves a row of regressors on, given the surprises about the forecasts in it.
func (r *crossRegression) push(row, surprises []float64) {
	copy(row[2*r.d:r.regression.regressors], row[r.d:])
	for i, member := range r.members {
		if member {
			row[r.d+i] = row[i] + surprises[i]
		}
	}
}

// skip passes over the row that was prepared, which is missing altogether.
func (r *crossRegression) skip() {
	clear(r.errors)
	r.push(r.regression.row, r.errors[:r.d])
	r.known = 0
}

// learn takes the surprises of the row that was prepared, with NaN for those missing, which it fills in.
func (r *crossRegression) learn(surprises []float64, still []bool) {
	record, responses := r.recordAfter(0), r.regression.row[r.regression.regressors:][:r.d]
	r.missing = r.missing[:0]
	holed, variance := false, 0.0
	for i, surprise := range surprises {
		limit := outlierSigmas * math.Sqrt(r.noise[i])
		responses[i] = clip(surprise, limit)
		if r.members[i] && !still[i] && !math.IsNaN(surprise) {
			r.followNoise(record, i, responses[i], limit)
		}
		if r.members[i] && math.Abs(surprise) <= glitchRatio*limit {
			variance += (r.noise[i] + responses[i]*responses[i]/8) / r.slowNoise[i]
			continue
		}
		surprises[i], responses[i] = 0, 0
		r.missing = append(r.missing, i)
		holed = holed || r.members[i]
	}
	if cells := r.d - len(r.missing); cells > 0 {
		variance /= float64(cells)
		if r.regression.fitted() {
			r.judge(&record.evidence, responses, variance)
			r.impute(surprises, responses)
		}
		r.regression.add(1 / variance)
	}
	r.push(r.regression.row, surprises)
	r.known = min(r.known+1, r.lags)
	if holed {
		r.known = 0
	}
}

// followNoise takes variable i's surprise, which has been clipped at limit.
func (r *crossRegression) followNoise(record *crossRecord, i int, surprise, limit float64) {
	left := clip(surprise-record.evidence.weight()*r.fitted[i], limit)
	record.before[i] += slowNoiseRate * (surprise*surprise/r.noise[i] - record.before[i])
	record.after[i] += slowNoiseRate * (left*left/r.noise[i] - record.after[i])
	r.noise[i] += noiseRate * (surprise*surprise - r.noise[i])
	r.slowNoise[i] += slowNoiseRate * (r.noise[i] - r.slowNoise[i])
}

// judge adds a row of that relative variance to the evidence. The errors are measured by their Mahalanobis
// distance, since what helps each variable alone can still spoil a combination that they share closely.
func (r *crossRegression) judge(e *evidence, responses []float64, variance float64) {
	copy(r.precision.Data, r.regression.precision.Data)
	for _, i := range r.missing {
		r.precision.Sweep(i)
	}
	copy(r.errors, responses)
	without := r.distance() / variance
	floats.SubTo(r.errors[:r.d], responses, r.fitted)
	with := r.distance() / variance
	cells := r.d - len(r.missing)
	e.add(without/r.scale, with/r.scale, cells)
	if least := min(without, with) / float64(cells); least > 0 {
		r.scale += noiseRate * (min(least, 9*r.scale) - r.scale)
	}
}

// distance is the squared Mahalanobis length of the errors that are present. For each that is missing, it leaves
// minus its conditional mean in r.product.
func (r *crossRegression) distance() float64 {
	for _, i := range r.missing {
		r.errors[i] = 0
	}
	r.precision.MulVec(r.product, r.errors)
	return max(0, floats.Dot(r.product, r.errors))
}

// impute gives each missing surprise its mean given the others, after judge.
func (r *crossRegression) impute(surprises, responses []float64) {
	for _, i := range r.missing {
		if mean := r.fitted[i] - r.product[i]; r.members[i] && math.Abs(mean) < outlierSigmas*math.Sqrt(r.noise[i]) {
			surprises[i], responses[i] = mean, mean
		}
	}
}

// idle reports whether the regression has had time to learn, and has long been of no use.
func (r *crossRegression) idle() bool {
	return r.regression.rows > idleRows+8*r.regression.regressors && r.recordAfter(0).evidence.idle > idleRows &&
		r.complete.evidence.weight() < 1
}

func (r *crossRegression) state(c *record.Codec) {
	c.Floats("cross.lags", r.regression.row[r.d:r.regression.regressors])
	for i := range r.members {
		c.Bool("cross.members", &r.members[i])
	}
	c.Int("cross.known_lags", &r.known)
	c.Floats("cross.noise", r.noise)
	c.Floats("cross.slow_noise", r.slowNoise)
	c.Float("cross.scale", &r.scale)
	for _, record := range []*crossRecord{&r.complete, &r.holed} {
		record.evidence.state(c)
		c.Floats("cross.before", record.before)
		c.Floats("cross.after", record.after)
	}
	r.regression.state(c)
}
