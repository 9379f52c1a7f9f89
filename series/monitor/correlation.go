package monitor

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/spd"
)

const (
	// baselineShare of the baseline's correlations in the window's keeps them positive definite.
	baselineShare = 0.1
	// A row whose T² is less likely than outlierProbability counts for less in the window.
	outlierProbability = 1e-3
)

// A correlationWindow is an EWMA of the outer products of the residuals.
type correlationWindow struct {
	covariance *linalg.Matrix
	span       float64
	// interval is the number of rows between comparisons, which cost d³.
	interval    int
	maxDistance float64

	// baseline and recent are the correlations that were last compared.
	baseline, recent *mat.SymDense
}

// newCorrelationWindow takes a span of four rows a sensor, but no longer than a fold can calibrate.
func newCorrelationWindow(m *model, baselineRows int) *correlationWindow {
	d := len(m.sensors)
	w := &correlationWindow{
		covariance: linalg.New(d), span: float64(min(max(100, 4*d), max(50, baselineRows/folds))), interval: max(5, d/4),
		maxDistance: chiSquareLimit(float64(d), outlierProbability), baseline: mat.NewSymDense(d, nil), recent: mat.NewSymDense(d, nil),
	}
	w.moveToBaseline(m, 0)
	return w
}

// add takes the row that the model has just observed, which had that T².
func (w *correlationWindow) add(m *model, distance float64) {
	if !math.IsNaN(distance) {
		gain := gainOf(w.span)
		w.covariance.Blend(1-gain, 0, w.covariance)
		m.residuals.addScatter(w.covariance, gain*min(1, w.maxDistance/distance))
	}
}

// moveToBaseline keeps a share of the window's difference from the baseline.
func (w *correlationWindow) moveToBaseline(m *model, keep float64) {
	w.covariance.Blend(keep, 1-keep, m.residuals.covariance)
}

// rescale brings the window's variances down to the baseline's, so that a past fault's large rows do not outweigh new ones.
func (w *correlationWindow) rescale(m *model) {
	factors := make([]float64, w.covariance.N)
	for i := range factors {
		factors[i] = math.Sqrt(min(1, m.residuals.covariance.At(i, i)/w.covariance.At(i, i)))
		for j, other := range factors[:i+1] {
			w.covariance.Set(i, j, factors[i]*other*w.covariance.At(i, j))
		}
	}
}

// correlate sets the two matrices of correlations. The window's is shrunk as the baseline's was.
func (w *correlationWindow) correlate(m *model) {
	d := w.covariance.N
	for i := range d {
		for j := i; j < d; j++ {
			w.baseline.SetSym(i, j, m.residuals.covariance.At(i, j))
			w.recent.SetSym(i, j, w.covariance.At(i, j))
		}
		w.recent.SetSym(i, i, w.covariance.At(i, i)+minResidual) // a sensor may stand still
	}
	linalg.Standardize(w.baseline, 1)
	linalg.Standardize(w.recent, 1-m.shrinkage)
	for i := range d {
		for j := i + 1; j < d; j++ {
			w.recent.SetSym(i, j, (1-baselineShare)*w.recent.At(i, j)+baselineShare*w.baseline.At(i, j))
		}
	}
}

// compare returns two squared distances from the baseline's correlations to the window's. The geodesic
// distance adds up changes in all directions; that of the furthest pair finds one change among many sensors.
func (w *correlationWindow) compare(m *model) (geodesic, pair float64) {
	w.correlate(m)
	geodesic, err := spd.Distance(w.baseline, w.recent)
	if err != nil {
		geodesic = math.NaN() // rounding has made a matrix singular, and the pair must do
	}
	_, pair = w.furthestPair(anySensor)
	return geodesic * geodesic, pair * pair
}

const anySensor = -1

// furthestPair returns the pair, with a given member, whose correlation has changed most in Fisher's z = atanh r.
func (w *correlationWindow) furthestPair(member int) (pair [2]int, change float64) {
	pair = [2]int{0, w.covariance.N - 1}
	for i := range w.covariance.N {
		for j := i + 1; j < w.covariance.N; j++ {
			a, b := w.recent.At(i, j), w.baseline.At(i, j)
			// This is tanh of the difference.
			if x := math.Abs(a-b) / (1 - a*b); x > change && (member == anySensor || member == i || member == j) {
				pair, change = [2]int{i, j}, x
			}
		}
	}
	return pair, math.Atanh(min(change, 1-1e-15))
}
