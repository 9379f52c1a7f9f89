package adaptive

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/engine"
	"github.com/covary-go/covary/internal/testkit"
)

// trained returns an engine that has seen correlated rows with jumps and changing volatility.
func trained(d int) *Engine {
	random := rand.New(rand.NewPCG(3, 4))
	e := New(d, nil)
	for i := range d {
		e.Start(i, 1)
	}
	row := engine.Row{Values: make([]float64, d), Still: make([]bool, d)}
	for n := range 1500 {
		factor := random.NormFloat64() * (1.2 + math.Sin(float64(n)/40))
		for i := range d {
			row.Values[i] = factor + random.NormFloat64()/math.Pow(random.Float64(), 0.3)
		}
		testkit.Must(e.Observe(row))
	}
	return e
}

func logDensity(e *Engine, values ...float64) float64 {
	return testkit.Must(e.Observe(engine.Row{Values: values, Stale: true})).LogDensity
}

// overLine integrates f over the real line, by x = 3 tan(u).
func overLine(f func(x float64) float64) float64 {
	return quad.Fixed(func(u float64) float64 { return 3 * f(3*math.Tan(u)) / math.Pow(math.Cos(u), 2) }, -math.Pi/2, math.Pi/2, 200, nil, 0)
}

func TestCovarianceIsThatOfTheDensity(t *testing.T) {
	e := trained(2)
	moment := func(f func(x, y float64) float64) float64 {
		return overLine(func(x float64) float64 {
			return overLine(func(y float64) float64 { return f(x, y) * math.Exp(logDensity(e, x, y)) })
		})
	}
	forecast := make([]float64, 4)
	e.Covariance(forecast, 1)
	got := []float64{
		moment(func(_, _ float64) float64 { return 1 }),
		moment(func(x, _ float64) float64 { return x * x }),
		moment(func(x, y float64) float64 { return x * y }),
	}
	if want := []float64{1, forecast[0], forecast[1]}; !floats.EqualApprox(got, want, 1e-3) {
		t.Errorf("mass and moments are %v, want %v", got, want)
	}
}

func TestAMissingCellIsIntegratedOut(t *testing.T) {
	e := trained(3)
	want := math.Log(overLine(func(x float64) float64 { return math.Exp(logDensity(e, 4, x, -1.5)) }))
	testkit.Near(t, "the log density", logDensity(e, 4, math.NaN(), -1.5), want, 1e-7)
}

// The density is a mixture of Student-t's, which gonum evaluates and samples one by one.
func TestDensityMatchesItsMixture(t *testing.T) {
	const d = 5
	e, source := trained(d), rand.NewPCG(5, 6)
	e.leading = [leadingTerms]float64{}
	e.jumpSize = slices.Repeat([]float64{initialJumpSize}, len(e.jumpSize))
	y := []float64{0.5, -7, 1, 2, 0}
	x := slices.Clone(y)
	floats.Mul(x, e.scales.value[:d])
	got := logDensity(e, x...) + floats.Sum(e.scales.log[:d])
	probability, q := e.density.probability(e.density.q, e.present), e.density.q

	var density, nearer float64
	for jump := -1; jump < d; jump++ {
		chance := 1 - floats.Sum(e.density.chance)
		scale := mat.NewSymDense(d, mat.DenseCopyOf(e.shape.matrix.View()).RawMatrix().Data)
		if jump >= 0 {
			chance = e.density.chance[jump]
			scale.SetSym(jump, jump, scale.At(jump, jump)+e.density.size[jump])
		}
		part, _ := distmv.NewStudentsT(make([]float64, d), scale, e.density.nu, source)
		density += chance * part.Prob(y)
		const draws = 20000
		for range draws {
			part.Rand(e.y[:d])
			e.shape.inverse.MulVec(e.z, e.y)
			if floats.Dot(e.y, e.z) < q {
				nearer += chance / draws
			}
		}
	}
	testkit.Near(t, "the log density", got, math.Log(density), 1e-11)
	testkit.Near(t, "the probability of a nearer draw", probability, nearer, 0.0015)
}

func TestScoresMatchFiniteDifferences(t *testing.T) {
	e := trained(3)
	logDensity(e, 9, -1, 0.5)
	tailScore, sizeScore := e.density.tailScore, e.density.sizeScore[0]
	slope := func(setting *float64) float64 {
		const h = 1e-6
		at := func(shift float64) float64 {
			defer func(was float64) { *setting = was }(*setting)
			*setting += shift
			return logDensity(e, 9, -1, 0.5)
		}
		return (at(h) - at(-h)) / (2 * h)
	}
	got, want := []float64{tailScore, sizeScore}, []float64{slope(&e.hyper.value[tailExcess]), e.jumpSize[0] * slope(&e.jumpSize[0])}
	if !floats.EqualApprox(got, want, 1e-5) {
		t.Errorf("slopes in the tail and the jump's size are %v, want %v", got, want)
	}
}

func TestCalibrationLearnsAHeavyTail(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var c calibration
	alarms := 0
	for n := range 30000 {
		p := 1 - math.Pow(random.Float64(), 1.5) // over 0.99 on 4.6% of rows
		if c.correct(p, true) > 0.99 && n >= 10000 {
			alarms++
		}
	}
	if alarms < 150 || alarms > 300 {
		t.Errorf("%d alarms in 20000 rows at the 99th percentile", alarms)
	}
}

func TestRegularPrecisionInvertsTheRegularBlock(t *testing.T) {
	e, regular := trained(5), []int{0, 2, 3}
	e.leading = [leadingTerms]float64{1}
	e.hyper.value[firstLeading] = 0.5
	s := testkit.Must(e.prepare())
	e.classify([]float64{0, 4, 0, 0, 9}, s)
	e.regularPrecision(s)

	block, got := mat.NewDense(3, 3, nil), mat.NewDense(3, 3, nil)
	for a, i := range regular {
		for b, j := range regular {
			block.Set(a, b, e.shape.matrix.At(i, j)+s.added()*e.shape.leading[i]*e.shape.leading[j])
			got.Set(a, b, e.precision.At(i, j))
		}
	}
	if err := block.Inverse(block); err != nil || !mat.EqualApprox(got, block, 1e-10) {
		t.Errorf("got\n%v, want\n%v (%v)", mat.Formatted(got), mat.Formatted(block), err)
	}
}

func TestStretchAheadIsTheUsualStretchAndKeepsAShapePositive(t *testing.T) {
	e := trained(3)
	e.leading = [leadingTerms]float64{-2}
	e.hyper.value[firstLeading] = 0.5
	s := testkit.Must(e.prepare())
	got, want := linalg.New(3), linalg.New(3)
	want.RankOne(e.shape.matrix, s.added(), e.shape.leading)
	copy(got.Data, e.shape.matrix.Data)
	e.stretchAhead(got, s.precision, 0)
	if !floats.EqualApprox(got.Data, want.Data, 1e-12) {
		t.Errorf("got %v, want %v", got.Data, want.Data)
	}
	got.Blend(0, 0.1, e.shape.matrix)
	e.stretchAhead(got, s.precision, 0)
	if math.IsNaN(got.Invert()) {
		t.Error("a smaller shape is no longer positive definite")
	}
}

func TestRebalancingKeepsTheForecast(t *testing.T) {
	e := trained(3)
	e.leading = [leadingTerms]float64{}
	e.shape.weights[identity] = 0
	forecast := func() []float64 {
		covariance := make([]float64, 9)
		e.formed = false
		e.Covariance(covariance, 1)
		return covariance
	}
	e.shape.rescale(1, 0.01)
	want := forecast()
	e.rebalance()
	if got, diagonal := forecast(), e.shape.target[0].At(1, 1); !floats.EqualApprox(got, want, 1e-12) || !(math.Abs(diagonal-1) <= 1e-12) {
		t.Errorf("forecast %v, want %v, with a diagonal of %v", got, want, diagonal)
	}
}

// A few large scores among many small ones must move the scales apart, and not all of them down.
func TestRelativeScoresLeaveTheCommonScale(t *testing.T) {
	const d = 640
	s, p := newScales(d), newHyperparameters()
	clear(p.value)
	p.value[firstGain+relative*components+permanent] = 0.01
	ones := slices.Repeat([]float64{1}, d) // whose own scores are zero
	row := scores{values: ones, y: ones, score: make([]float64, d), nu: 8}
	active := make([]int, d)
	for i := range d {
		active[i], row.score[i] = i, -1
		if i%10 == 0 {
			row.score[i] = 9
		}
	}
	s.learn(row, active, p)
	testkit.Near(t, "the mean log scale, which uncentred scores would make -0.0045,", floats.Sum(s.log[:d])/d, 0, 1e-4)
	testkit.Near(t, "the gap between a large score's and a small one's", s.log[0]-s.log[1], 0.01*(9.0/4+3.0/4), 1e-12)
}
