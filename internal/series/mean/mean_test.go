package mean

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/series/season"
	"github.com/covary-go/covary/internal/testkit"
)

func TestARegressionFindsWhatIsThereAndShrinksTheRest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	r := newRegression([]int{2, 1, 20}, 2)
	for range 3000 {
		for k := range r.regressors {
			r.row[k] = random.NormFloat64()
		}
		r.row[1] *= 1e30
		r.row[2] = r.row[0] // collinear
		shared := random.NormFloat64()
		r.row[23] = 2*r.row[0] + shared
		r.row[24] = 1e-30*r.row[1] + shared + 0.5*random.NormFloat64()
		r.add(1)
	}
	x := make([]float64, r.regressors)
	x[0], x[1], x[2] = 1, 1e30, 1
	testkit.Near(t, "the first response", r.predict(0, x), 2, 0.03)
	testkit.Near(t, "the second response", r.predict(1, x), 1, 0.04)
	for k, want := range []float64{5, -4, -4, 4} { // the inverse of 1, 1; 1, 1.25
		testkit.Near(t, "the precision", r.precision.At(k/2, k%2), want, 0.1)
	}
	// Least squares would give the twenty idle coefficients a norm of about 0.1.
	if norm := mat.Norm(mat.NewVecDense(20, r.coefficients[3:23]), 2); !(norm < 0.03) {
		t.Errorf("the idle coefficients have a norm of %v", norm)
	}
}

// From rest an autoregression is y = Ψ e, so its forecast is a conditional mean under the covariance Ψ Ψ'.
func TestLagsWithHolesGiveTheGaussianConditional(t *testing.T) {
	const rows = 70
	random := rand.New(rand.NewPCG(1, 2))
	l := newLongAutoregression(&autoregression{noise: 1}, &season.Clock{}, 0)
	phi := l.regression.coefficients[:ownLags]
	phi[0], phi[1], phi[6], phi[ownLags-1] = 0.9, -0.4, 0.2, 0.25
	difference := mat.NewDense(rows, rows, nil)
	for n := range rows {
		difference.Set(n, n, 1)
		for k := range min(n, ownLags) {
			difference.Set(n, n-1-k, -phi[k])
		}
	}
	var psi mat.Dense
	var covariance mat.SymDense
	testkit.Check(t, psi.Inverse(difference))
	covariance.SymOuterK(1, &psi)

	at := phaseAt(&season.Clock{}, 0)
	var seen []int
	var values []float64
	for n := range rows {
		l.prepare(&at)
		var block mat.SymDense
		var precision mat.Dense
		block.SubsetSym(&covariance, append(seen, n))
		testkit.Check(t, precision.Inverse(&block))
		variance, mean := 1/precision.At(len(seen), len(seen)), 0.0
		for k, value := range values {
			mean -= variance * precision.At(len(seen), k) * value
		}
		testkit.Near(t, "the mean", l.deviation, mean, 1e-9)
		testkit.Near(t, "the variance", l.inflation, variance, 1e-9)
		surprise := math.NaN()
		if n >= 25 && n < 50 || random.IntN(3) > 0 { // long enough for the lags to be all known again
			surprise = random.NormFloat64()
			seen, values = append(seen, n), append(values, mean+surprise)
		}
		l.advance(surprise, &at)
	}
}

func TestAProfileIsReadFromEarlierRoundsAlone(t *testing.T) {
	p := newProfile(4)
	for round := range 3 {
		for slot := range 4 {
			for _, neighbour := range []int{(slot + 3) % 4, (slot + 1) % 4} {
				if round == 2 && slot > 0 && slot < 3 { // the mean of rounds 0 and 1, a quarter of the way to the neighbour
					testkit.Near(t, "the reading", p.at(position{slot, neighbour, 0.25}), 5+0.75*float64(slot)+0.25*float64(neighbour), 1e-12)
				}
				p.add(slot, float64(10*round+slot), 0.1)
			}
		}
	}
}
