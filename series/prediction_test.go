package series_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/series"
)

// untidyMarket has three variables, of which one has a lag and one has holes; then a copy of the first, a constant, and an absentee.
func untidyMarket(rows int) [][]float64 {
	last := 0.0
	return edited(market(rows, 3, 7), func(t int, row []float64) []float64 {
		last = 0.5*last + row[2]
		if t%9 == 0 {
			row[1] = math.NaN()
		}
		return []float64{row[0], row[1], 3 + last, 1 - 2*row[0], 5, math.NaN()}
	})
}

func samplesOf(p *series.Prediction, n int) *mat.Dense {
	samples := mat.NewDense(n, len(p.Mean()), nil)
	for k, sample := range testkit.Must(p.Samples(n)) {
		samples.SetRow(k, sample)
	}
	return samples
}

func TestSamplesHaveThePredictionsMoments(t *testing.T) {
	const n, horizon = 12_000, 5
	for _, method := range []series.Method{series.Adaptive, series.Walk, series.EWMA, series.LedoitWolf} {
		options := series.Options{Method: method}
		if method == series.Walk {
			options.Walk.Particles = 64
		}
		f := fed(untidyMarket(400), options)
		for _, given := range [][]series.Given{nil, {{Variable: 1, Value: -9}}} {
			p := testkit.Must(f.Predict(horizon, given...))
			samples, want := samplesOf(p, n), covarianceOf(f, horizon)
			if given != nil {
				testkit.Check(t, p.Forecast(want, series.CovarianceQuantity))
			}
			var got mat.SymDense
			stat.CovarianceMatrix(&got, samples.Slice(0, n, 0, 4), nil)
			for i, volatility := range p.Volatilities()[:4] {
				testkit.Near(t, method.String()+": a mean", stat.Mean(mat.Col(nil, i, samples), nil), p.Mean()[i], 0.04*volatility)
				for j := range i + 1 {
					testkit.Near(t, method.String()+": a covariance", got.At(i, j), want.At(i, j), 0.08*volatility*p.Volatilities()[j])
				}
			}
			last := samples.RawRowView(n - 1)
			testkit.Near(t, "the copy", last[3], horizon-2*last[0], 1e-6)
			if last[4] != 5*horizon || !math.IsNaN(last[5]) {
				t.Errorf("%v: the constant and the absentee are %v", method, last[4:])
			}
		}
	}
}

func TestGivenValuesMatchTheInverseOfTheCovariance(t *testing.T) {
	const horizon = 3
	f := fed(untidyMarket(300), series.Options{Method: series.EWMA})
	var precision mat.Dense
	testkit.Check(t, precision.Inverse(covarianceOf(f, horizon).SliceSym(0, 3)))
	mean := f.Mean(nil, horizon)
	// The copy stands for a first variable of 4.
	p := testkit.Must(f.Predict(horizon, series.Given{Variable: 3, Value: horizon - 8}, series.Given{Variable: 2, Value: 1}))
	want := mean[1] - (precision.At(1, 0)*(4-mean[0])+precision.At(1, 2)*(1-mean[2]))/precision.At(1, 1)
	risk := testkit.Must(p.Risk([]float64{1, 2, 0, 0, 0, 0}, 0.99))
	testkit.Near(t, "the portfolio's mean", risk.Mean, 4+2*want, 1e-6)
	testkit.Near(t, "its volatility", risk.Volatility, 2/math.Sqrt(precision.At(1, 1)), 1e-6)
	if sure := testkit.Must(p.Risk([]float64{0, 0, -1, 0, 0, 0}, 0.99)); sure.ValueAtRisk != 1 || floats.HasNaN(sure.Shares) {
		t.Errorf("a loss that is given has the risk %+v", sure)
	}
	for _, given := range [][]series.Given{{{Variable: 0}, {Variable: 3}}, {{Variable: 4}}, {{Variable: 5}}, {{Variable: 6}}, {{Value: math.NaN()}}} {
		if _, err := f.Predict(horizon, given...); err == nil {
			t.Errorf("%v is taken", given)
		}
	}
}

// Rows in which one variable is far out have a wider spread in the other, as the prediction says.
func TestALargeGivenValueWidensTheRest(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 3))
	f := fed(edited(make([][]float64, 3000), func(int, []float64) []float64 {
		scale := 1 / math.Sqrt(random.ExpFloat64()+random.ExpFloat64()+random.ExpFloat64()) // ν = 6, and a variance of 1/2
		return []float64{scale * random.NormFloat64(), scale * random.NormFloat64()}
	}), series.Options{})
	usual := testkit.Must(f.Predict(1)).Volatilities()
	stressed := testkit.Must(f.Predict(1, series.Given{Value: 4 * usual[0]})).Volatilities()
	testkit.Near(t, "the widening", stressed[1]/usual[1], math.Sqrt((6.0-2+16)/(6-2+1)), 0.25)
}

func TestTheTailOfManyIndependentRowsIsNearlyGaussian(t *testing.T) {
	random, f := rand.New(rand.NewPCG(4, 5)), filterFor(1, series.Options{Method: series.LedoitWolf, Mean: series.ZeroMean})
	testkit.Check(t, f.Hold([]float64{1}))
	for range 2500 {
		testkit.Must(f.Update([]float64{random.ExpFloat64() - random.ExpFloat64()}))
	}
	// A Laplace distribution's quantile at 99% is 2.77 of its standard deviations.
	for horizon, want := range map[int]float64{1: 2.77, 21: 2.36} {
		risk := testkit.Must(f.Risk(horizon, 0.99))
		testkit.Near(t, "the value at risk", risk.ValueAtRisk/risk.Volatility, want, 0.2)
		if far := testkit.Must(f.Risk(horizon, 0.99999)); !(far.ExpectedShortfall > far.ValueAtRisk && far.ValueAtRisk > risk.ExpectedShortfall) {
			t.Errorf("the far tail is %+v, and the near one %+v", far, risk)
		}
	}
}

// The backtest's figures are worked out again by buying shares at their prices.
func TestBacktestOverAHorizonMatchesAPlainRun(t *testing.T) {
	const d, horizon, periods, start, level = 3, 5, 30, 1 + series.WarmUp + 40, 0.8
	price := []float64{1, 1, 1}
	prices := edited(market(start+horizon*periods, d, 5), func(_ int, row []float64) []float64 {
		for i, x := range row {
			price[i] *= math.Exp(x / 100)
		}
		return slices.Clone(price)
	})
	options, limits := series.Options{Input: series.Prices, Method: series.LedoitWolf}, series.Limits{LongOnly: true, MaxWeight: 0.6}
	test := testkit.Must(series.NewBacktest(numbered(d), []series.Options{options},
		series.BacktestOptions{Weights: []float64{1, 0, 0}, Horizon: horizon, Limits: limits, Skip: 40, Level: level}))
	for _, row := range prices {
		testkit.Must(test.Update(row))
	}

	f := filterFor(d, options)
	testkit.Check(t, f.Hold([]float64{1, 0, 0}))
	feed(f, prices[:start])
	var held, turnover, squares, shortfalls []float64
	for n := start; n < len(prices); n += horizon {
		weights, risk := testkit.Must(f.MinimumVarianceWithin(horizon, limits)), testkit.Must(f.Risk(horizon, level))
		if held != nil {
			turnover = append(turnover, floats.Distance(weights, held, 1))
		}
		w := mat.NewVecDense(d, weights)
		variance := mat.Inner(w, covarianceOf(f, horizon), w) / horizon
		shares := floats.DivTo(make([]float64, d), weights, prices[n-1])
		held = weights
		for k, result := range feed(f, prices[n:n+horizon]) {
			squares = append(squares, math.Pow(floats.Dot(held, result.Values), 2)/variance)
			held = floats.MulTo(make([]float64, d), shares, prices[n+k])
			floats.Scale(1/floats.Sum(held), held)
		}
		if loss := math.Log(prices[n-1][0] / prices[n+horizon-1][0]); loss > risk.ValueAtRisk {
			shortfalls = append(shortfalls, (loss+risk.Mean)/(risk.ExpectedShortfall+risk.Mean))
		}
	}
	got := test.Performances()[0]
	if got.Periods != periods || got.Exceedances != len(shortfalls) || (got.ShortfallP < 0.5) != (got.ShortfallRatio > 1) {
		t.Errorf("got %+v, want %d exceedances", got, len(shortfalls))
	}
	testkit.Near(t, "the turnover", got.Turnover, stat.Mean(turnover, nil), 1e-9)
	testkit.Near(t, "realised over forecast", got.VolatilityRatio, math.Sqrt(stat.Mean(squares, nil)), 1e-9)
	testkit.Near(t, "the shortfall's ratio", got.ShortfallRatio, stat.Mean(shortfalls, nil), 1e-9)
}

func TestShrinkageBeatsTheSampleAndResumes(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 7))
	rows := edited(make([][]float64, 150), func(_ int, row []float64) []float64 {
		for range 40 {
			row = append(row, random.NormFloat64())
		}
		return row
	})
	f := fed(rows[:100], series.Options{Method: series.LedoitWolf})
	sample := fed(rows[:100], series.Options{Method: series.EWMA, HalfLife: 1e12})
	resumed := testkit.Must(series.Restore(testkit.Must(f.MarshalBinary()), 1))
	got, again := meanLogDensity(feed(f, rows[100:])), meanLogDensity(feed(resumed, rows[100:]))
	if plain := meanLogDensity(feed(sample, rows[100:])); got != again || !(got > plain) {
		t.Errorf("the log density is %v, resumed %v, and %v without shrinkage", got, again, plain)
	}
	testkit.Near(t, "the log density", got, -20*math.Log(2*math.Pi*math.E), 2)
}
