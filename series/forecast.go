package series

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/engine"
	"github.com/covary-go/covary/spd"
)

// MaxHorizon is the most rows that a forecast covers. A horizon that is not between 1 and this is an
// error from the methods that return one, and a panic from Covariance and Mean.
const MaxHorizon = 100_000

// ErrNoForecast means that no variable has finished its warm-up.
var ErrNoForecast = fmt.Errorf("there is no forecast yet: a variable needs %d values that are not all the same", WarmUp)

var errSingular = errors.New("the forecast is singular")

func checkHorizon(horizon int) error {
	if horizon < 1 || horizon > MaxHorizon {
		return fmt.Errorf("the horizon is %d rows, and must be from 1 to %d", horizon, MaxHorizon)
	}
	return nil
}

func mustBeHorizon(horizon int) {
	if err := checkHorizon(horizon); err != nil {
		panic("series: " + err.Error())
	}
}

// basis returns the active variable whose forecast, times slope, is that of variable i. The slope
// is NaN if there is none.
func (f *Filter) basis(i int) (source int, slope float64) {
	switch v := &f.variables[i]; {
	case f.active[i]:
		return i, 1
	case v.status == Copy && f.active[v.source]:
		return v.source, v.slope
	}
	return i, math.NaN()
}

// Covariance sets dst to the covariance of the sum of the next horizon rows. It resizes
// dst if need be. A variable that has no forecast has NaN in its row and column. It panics on a
// horizon out of range, for which [Filter.Forecast] returns an error.
func (f *Filter) Covariance(dst *mat.SymDense, horizon int) {
	mustBeHorizon(horizon)
	d := len(f.names)
	f.fillMatrix(horizon)
	resize(dst, d)
	out := dst.RawSymmetric()
	for i := range d {
		source, slope := f.basis(i)
		from, to := f.matrix[source*d:][:d], out.Data[i*out.Stride:][:d]
		for j := i; j < d; j++ {
			if f.active[j] {
				to[j] = slope * from[j]
			} else {
				other, factor := f.basis(j)
				to[j] = slope * factor * from[other]
			}
		}
	}
}

// fillMatrix leaves the forecast of the active variables in f.matrix.
func (f *Filter) fillMatrix(horizon int) {
	if f.begun {
		f.engine.Covariance(f.matrix, horizon)
	}
	f.mean.Inflate(f.matrix, horizon)
}

// Mean appends to dst each variable's expected sum over the next horizon rows. Where rows have had
// times, these are taken to keep to their schedule. It panics on a horizon out of range.
func (f *Filter) Mean(dst []float64, horizon int) []float64 {
	mustBeHorizon(horizon)
	sums := f.mean.Sums(horizon)
	for i := range f.variables {
		source, slope := f.basis(i)
		mean := slope * sums[source]
		if source != i {
			mean += float64(horizon) * f.variables[i].offset
		}
		dst = append(dst, mean)
	}
	return dst
}

// Forecast is like Covariance, for any quantity. The precision and partial correlations are those
// of the Active variables: copies have NaN, since no inverse could include them.
func (f *Filter) Forecast(dst *mat.SymDense, q Quantity, horizon int) error {
	if err := checkHorizon(horizon); err != nil {
		return err
	}
	switch q {
	case CovarianceQuantity:
		f.Covariance(dst, horizon)
	case CorrelationQuantity:
		f.Covariance(dst, horizon)
		linalg.Standardize(dst, 1)
	case VolatilityQuantity:
		f.volatility(dst, horizon)
	case PrecisionQuantity, PartialCorrelationQuantity:
		if err := f.precision(dst, horizon); err != nil {
			return err
		}
		if q == PartialCorrelationQuantity {
			linalg.Standardize(dst, -1)
		}
	default:
		return fmt.Errorf("unknown quantity %v", q)
	}
	return nil
}

// Of returns the quantity that follows from a covariance, such as a true one to set beside a Band.
func (q Quantity) Of(covariance *mat.SymDense) (*mat.SymDense, error) {
	correlation, deviations, err := spd.Correlation(covariance)
	switch {
	case err != nil || q == CovarianceQuantity:
		return covariance, err
	case q == CorrelationQuantity:
		return correlation, nil
	case q == VolatilityQuantity:
		correlation.CopySym(mat.NewDiagDense(len(deviations), deviations))
		return correlation, nil
	}
	m, err := spd.Inverse(covariance)
	if err == nil && q == PartialCorrelationQuantity {
		m, _, err = spd.PartialCorrelation(m)
	}
	return m, err
}

// volatility sets the diagonal to standard deviations, and the rest to zero where it is not NaN.
func (f *Filter) volatility(dst *mat.SymDense, horizon int) {
	d := len(f.names)
	step := d + 1 // from one variance in f.matrix to the next
	if diagonal, ok := f.engine.(engine.Diagonal); ok && f.begun && horizon == 1 {
		diagonal.Variances(f.matrix)
		for i := range f.variables {
			f.matrix[i] *= f.mean.Inflation(i)
		}
		step = 1
	} else {
		f.fillMatrix(horizon)
	}
	resize(dst, d)
	dst.Zero()
	for i := range d {
		source, slope := f.basis(i)
		deviation := math.Sqrt(slope * slope * f.matrix[source*step])
		dst.SetSym(i, i, deviation)
		for j := 0; j < d && math.IsNaN(deviation); j++ {
			dst.SetSym(i, j, deviation)
		}
	}
}

func (f *Filter) precision(dst *mat.SymDense, horizon int) error {
	f.fillMatrix(horizon)
	inverse, err := f.invert(f.matrix, func(i int) bool { return f.active[i] })
	if err != nil {
		return err
	}
	// Off a known graph, the inverse of the adaptive filter's next row holds only rounding.
	sparse := f.options.Graph != nil && f.options.Method == Adaptive && horizon == 1
	resize(dst, len(f.names))
	for i := range f.names {
		for j := range i + 1 {
			switch {
			case !f.active[i] || !f.active[j]:
				dst.SetSym(i, j, math.NaN())
			case sparse && i != j:
				dst.SetSym(i, j, 0)
			default:
				dst.SetSym(i, j, inverse.At(i, j))
			}
		}
	}
	for _, edge := range f.options.Graph {
		if i, j := edge[0], edge[1]; f.active[i] && f.active[j] {
			dst.SetSym(i, j, inverse.At(i, j))
		}
	}
	return nil
}

// invert returns, until its next call, the inverse of the block of a covariance that keep selects.
// The rest of the result is the identity.
func (f *Filter) invert(covariance []float64, keep func(i int) bool) (*linalg.Matrix, error) {
	d := len(f.names)
	if f.inverse == nil {
		f.inverse = linalg.New(d)
	}
	for i := range d {
		copy(f.inverse.Row(i), covariance[i*d:][:d])
	}
	for i := range d {
		if !keep(i) {
			f.inverse.Isolate(i, 1)
		}
	}
	if math.IsNaN(f.inverse.Invert()) {
		return nil, errSingular
	}
	return f.inverse, nil
}
