package adaptive

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/spd"
)

// The shape is a weighted mean of targets: moving averages of the scaled rows' outer products,
// slowest first, then the identity, then the one-factor summary of the slowest average.
const (
	averages = 5
	identity = averages
	factor   = averages + 1
	targets  = averages + 2
)

var averageRates = [averages]float64{0.001, 0.008, 0.04, 0.15, 0.45}

// variablesPerRow sets how often the shape is rebuilt: every d/variablesPerRow rows, or every row.
// That keeps the cost of a row quadratic in d, and a large matrix learns little from a few rows.
const variablesPerRow = 16

// shape is the scale matrix of a row that has been divided by its scales. It is close to a
// correlation matrix.
type shape struct {
	stack   []float64 // the targets, end to end
	target  [targets]*linalg.Matrix
	weights [targets]float64
	leading []float64 // the slowest average's first eigenvector, by power iteration
	rows    int       // in the averages

	// The rows since the last rebuilding: their number, their summed outer products, and twice
	// the gradient of their log densities in the shape.
	pending           int
	moments, gradient *linalg.Matrix

	// Derived from the above.
	matrix, inverse *linalg.Matrix
	logDet          float64

	// graph, unless nil, has the only edges at which the inverse is not zero.
	graph    *spd.Graph
	selector *spd.Selector
	scratch  []float64
}

func newShape(d int, graph *spd.Graph) *shape {
	size := d * linalg.Stride(d)
	s := &shape{
		stack: make([]float64, targets*size), leading: linalg.Vector(d), scratch: linalg.Vector(d), graph: graph,
		moments: linalg.New(d), gradient: linalg.New(d), matrix: linalg.New(d), inverse: linalg.New(d),
	}
	if graph != nil {
		s.selector = graph.NewSelector(1e-9, 200)
	}
	for k := range s.target {
		s.target[k] = linalg.Over(d, s.stack[k*size:(k+1)*size])
	}
	for i := range d {
		s.isolate(i)
	}
	return s
}

// isolate makes variable i independent of the others, with unit scale. The shape needs forming after it.
func (s *shape) isolate(i int) {
	for _, target := range s.target {
		target.Isolate(i, 1)
	}
	s.moments.Isolate(i, float64(s.pending))
	s.gradient.Isolate(i, 0)
	s.leading[i] = 0
}

// rescale multiplies variable i by a factor in every target that was learned.
func (s *shape) rescale(i int, by float64) {
	for k, target := range s.target {
		if k != identity {
			rescaleVariable(target, i, by)
		}
	}
}

func rescaleVariable(covariance *linalg.Matrix, i int, by float64) {
	for j, value := range covariance.Row(i)[:covariance.N] {
		covariance.Set(i, j, by*value)
	}
	covariance.Row(i)[i] *= by
}

// batchRate is the rate at which a moving average takes so many rows at once.
func batchRate(rate float64, rows int) float64 {
	if rows == 1 {
		return rate
	}
	return 1 - math.Pow(1-rate, float64(rows))
}

// due reports whether enough rows are pending to rebuild.
func (s *shape) due() bool { return s.pending >= s.matrix.N/variablesPerRow }

// addGradient adds the pending rows' gradient in the targets' weights to p.
func (s *shape) addGradient(p *hyperparameters) {
	if s.graph != nil {
		for i := range s.gradient.N {
			for j := range i {
				if !s.graph.Has(i, j) {
					s.gradient.Set(i, j, 0)
				}
			}
		}
	}
	var slopes [targets]float64
	mean := 0.0
	for k, target := range s.target {
		slopes[k] = floats.Dot(s.gradient.Data, target.Data) / 2
		mean += s.weights[k] * slopes[k]
	}
	total := floats.Sum(p.value[firstWeight : firstWeight+targets])
	for k, slope := range slopes {
		p.gradient[firstWeight+k] = (slope - mean) / total
	}
	clear(s.gradient.Data)
}

// absorb moves the pending rows into the averages.
func (s *shape) absorb(active []int) {
	count := float64(s.pending)
	s.rows += s.pending
	for k, rate := range averageRates {
		// The identity that an average starts from counts as a few rows.
		rate = max(batchRate(rate, s.pending), count/float64(s.rows+min(2*len(active), 20)))
		s.target[k].Blend(1-rate, rate/count, s.moments)
	}
	s.pending = 0
	clear(s.moments.Data)

	slowest, d := s.target[0], float64(len(active))
	slowest.MulVec(s.scratch, s.leading)
	eigenvalue, trace := math.Sqrt(floats.Dot(s.scratch, s.scratch)), 0.0
	for _, i := range active {
		s.leading[i] = s.scratch[i] / eigenvalue
		trace += slowest.At(i, i)
	}
	excess := max(0, eigenvalue-(trace-eigenvalue)/max(1, d-1))
	s.target[factor].RankOne(s.moments, excess, s.leading)
	for i := range slowest.N {
		s.target[factor].Set(i, i, slowest.At(i, i))
	}
}

func (s *shape) reweigh(p *hyperparameters) {
	weights := p.value[firstWeight : firstWeight+targets]
	floats.ScaleTo(s.weights[:], 1/floats.Sum(weights), weights)
}

// mix sets dst to a weighted sum of the targets, within the graph if there is one.
func (s *shape) mix(dst *linalg.Matrix, weights *[targets]float64) error {
	linalg.Combine(dst.Data, weights[:], s.stack)
	if s.graph == nil {
		return nil
	}
	// A covariance selection that has not quite converged is still a sound forecast.
	if err := s.selector.Select(dst.Data, dst.Stride); !errors.Is(err, spd.ErrNoConvergence) {
		return err
	}
	return nil
}

// form derives the matrix and its inverse.
func (s *shape) form() error {
	if err := s.mix(s.matrix, &s.weights); err != nil {
		return err
	}
	copy(s.inverse.Data, s.matrix.Data)
	s.logDet = s.inverse.Invert()
	if math.IsNaN(s.logDet) {
		return errors.New("the forecast is not positive definite")
	}
	return nil
}

// A projection is the expected value of each target some rows on, as a combination of today's targets.
type projection [targets][targets]float64

func currentTargets() (o projection) {
	for k := range o {
		o[k][k] = 1
	}
	return o
}

// weights returns the expected shape as a combination of today's targets.
func (o *projection) weights(s *shape) (mixed [targets]float64) {
	for k, weight := range s.weights {
		for j, part := range o[k] {
			mixed[j] += weight * part
		}
	}
	return mixed
}

// advance moves on by a row, whose expected outer product is the shape itself.
func (o *projection) advance(s *shape) {
	mixed := o.weights(s)
	for k, rate := range averageRates {
		for j := range mixed {
			o[k][j] += rate * (mixed[j] - o[k][j])
		}
	}
}

// backFillAge is the number of values after which average k knows a late variable: all but 5% of its
// weight is then on rows that have it.
func backFillAge(k int) int { return int(3 / averageRates[k]) }

// backFill lets the slow averages catch up on a variable that started late, which they would otherwise
// take for nearly independent for a thousand rows. Its regression on the others is read from a
// faster average, and written into each slower one, which stays positive definite. It returns that regression.
func (s *shape) backFill(i, from int, active []int) (slopes []float64, residual float64) {
	ridged := linalg.New(s.matrix.N)
	copy(ridged.Data, s.target[from].Data)
	ridge := 0.001 + averageRates[from]*float64(len(active))/4
	for _, j := range active {
		if j != i {
			ridged.Row(j)[j] += ridge
		}
	}
	for _, j := range active {
		if j != i {
			ridged.Sweep(j)
		}
	}
	slopes, residual = ridged.Row(i), ridged.At(i, i)
	slopes[i] = 0
	for _, target := range s.target[:from] {
		setRegression(target, i, slopes, residual, s.scratch)
	}
	return slopes, residual
}

// setRegression gives variable i those slopes on the others, and that residual variance.
func setRegression(covariance *linalg.Matrix, i int, slopes []float64, residual float64, scratch []float64) {
	covariance.MulVec(scratch, slopes)
	scratch[i] = floats.Dot(scratch, slopes) + residual
	for j, value := range scratch[:covariance.N] {
		covariance.Set(i, j, value)
	}
}
