package adaptive

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/engine"
)

// Covariance implements engine.Engine.
func (e *Engine) Covariance(dst []float64, horizon int) {
	d := len(e.started)
	clear(dst[:d*d])
	e.eachStage(horizon, func(shape *linalg.Matrix, stretch, rows float64) {
		inflation := rows * e.density.inflation()
		e.forecast.RankOne(shape, stretch, e.shape.leading)
		for _, i := range e.active {
			row, out := e.forecast.Row(i), dst[i*d:(i+1)*d]
			row[i] += e.density.chance[i] * e.density.size[i]
			for j := range out {
				out[j] += inflation * (e.sizes[i] * e.sizes[j]) * row[j]
			}
		}
	})
	e.fadeToLongRun(dst, horizon)
}

// Variances implements engine.Diagonal.
func (e *Engine) Variances(dst []float64) {
	clear(dst[:len(e.started)])
	e.eachStage(1, func(shape *linalg.Matrix, stretch, rows float64) {
		for _, i := range e.active {
			dst[i] += rows * (e.sizes[i] * e.sizes[i]) * e.scaledVariance(shape, stretch, i)
		}
	})
}

// scaledVariance is the variance of variable i over its squared scale.
func (e *Engine) scaledVariance(shape *linalg.Matrix, stretch float64, i int) float64 {
	u := e.shape.leading[i]
	return e.density.inflation() * (shape.At(i, i) + stretch*u*u + e.density.chance[i]*e.density.size[i])
}

// eachStage visits the groups of rows within a horizon, with e.sizes set for each. Each row's scale
// matrix is the sizes' outer product times (shape + stretch leading leading' + the jumps).
func (e *Engine) eachStage(horizon int, visit func(shape *linalg.Matrix, stretch, rows float64)) {
	if len(e.active) == 0 {
		return
	}
	s, err := e.prepare()
	future, reached := currentTargets(), 0
	for middle, count := range engine.Stages(horizon) {
		shape, stretch := e.shape.matrix, s.added()
		if middle > 0 && err == nil {
			for ; reached < middle; reached++ {
				future.advance(e.shape)
			}
			weights := future.weights(e.shape)
			shape, err = e.forecast, e.shape.mix(e.forecast, &weights)
			e.stretchAhead(shape, s.precision, float64(middle))
			stretch = 0
		}
		e.scales.ahead(e.sizes, float64(middle))
		for _, i := range e.intermittents {
			e.sizes[i] = e.matchedScale(shape, stretch, i)
		}
		rows := float64(count)
		if err != nil {
			rows = math.NaN() // Observe reports the cause
		}
		visit(shape, stretch, rows)
	}
}

// stretchAhead stretches the shape S expected so many rows after the next, to A S A', where
// A = I + (sqrt(factor) - 1) u p' / precision. For today's shape that is the usual stretch, and unlike
// adding a multiple of u u' it leaves any other shape positive definite too.
func (e *Engine) stretchAhead(shape *linalg.Matrix, precision, rows float64) {
	gain := math.Expm1(e.logStretch(rows)/2) / precision
	if gain == 0 {
		return
	}
	along := e.z
	shape.MulVec(along, e.dual)
	variance := floats.Dot(e.dual, along)
	shape.RankOne(shape, -1/variance, along)
	floats.AddScaled(along, gain*variance, e.shape.leading)
	shape.RankOne(shape, 1/variance, along)
}
