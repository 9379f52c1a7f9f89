// Package forecast draws sample paths from a model, and summarises them as calibrated predictions.
package forecast

import (
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/forest"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/survival"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// DefaultPaths is how many paths a prediction comes from.
const DefaultPaths = 128

// MaxSubsteps serves forecasts to the times of real points, which are seldom more intervals apart.
const MaxSubsteps = 10

// medianNoise multiplies the noise of the paths that the median comes from. It then follows the fields
// more closely, which lowers its error.
const medianNoise = 0.5

// An Ellipse is a prediction: its Centre is the median, and R90 the Mahalanobis radius that holds 90%.
type Ellipse struct {
	Centre     track.Point
	Covariance plane.Sym
	R90        float64
}

// Distance is the Mahalanobis distance to a point.
func (e *Ellipse) Distance(s *model.Scales, p track.Point) float64 {
	return math.Sqrt(e.Covariance.Inverse().Dot(s.Offset(e.Centre, p).Outer()))
}

// A Model is all that paths are drawn from.
type Model struct {
	*infer.Ensemble
	// Without a Calibration paths are not scaled, and without a Hazard they all weigh the same.
	Calibration *Calibration
	Hazard      *survival.Hazard
	// Pool is nil where forecasts are of the fields alone.
	Pool *Pool
}

// A Forecaster turns the end of a track into predictions. Every track gets the same stratified draws,
// so that few paths serve and a forecast depends on its own track alone. It is safe to share.
type Forecaster struct {
	Model
	// substeps bounds the steps of the model between two predictions.
	substeps       int
	median, spread stratified
	// trees are those that analogues come from.
	trees forest.Subset
}

// New returns a forecaster of at most that many steps.
func New(m Model, steps, substeps, paths int, seed uint64) *Forecaster {
	rng, medianPaths := stats.NewStream(seed), paths
	if m.Pool != nil { // the analogues take the place of some, and cost as much
		medianPaths -= paths / 4
	}
	return &Forecaster{m, substeps, newStratified(steps*substeps, medianPaths, rng), newStratified(steps*substeps, (paths+1)/2, rng), forest.Whole}
}

// stratified is the randomness of some paths: what picks each one's first field, and the draws of each step.
type stratified struct {
	origins []float64
	draws   []kernel.Draws
}

// newStratified draws Latin hypercubes. Paths come in antithetic pairs, and fill whole blocks.
func newStratified(steps, paths int, rng *stats.Stream) stratified {
	paths = (paths + kernel.BlockPaths - 1) / kernel.BlockPaths * kernel.BlockPaths
	strata := func(n int) []float64 {
		values := make([]float64, n)
		for i, stratum := range rng.Perm(n) {
			values[i] = (float64(stratum) + 0.5) / float64(n)
		}
		return values
	}
	s := stratified{origins: strata(paths)}
	for range steps {
		east, north := strata(paths), strata(paths)
		fields := strata(paths)
		radii, turns := strata(paths/2), strata(paths/2)
		jitter := (rng.Float64() - 0.5) / float64(paths)
		draws := kernel.NewDraws(paths)
		for i := range paths {
			choice := kernel.Choice{East: float32(east[i]), North: float32(north[i]), Field: float32(fields[i] + jitter)}
			draws.Set(i, choice, -math.Log(radii[i/2]), plane.Direction(turns[i/2]+float64(i%2)/2))
		}
		s.draws = append(s.draws, draws)
	}
	return s
}

// A Workspace is one thread's space for predicting.
type Workspace struct {
	median, spread weightedPaths
	// The last Predict left an ellipse and a centre for each time.
	ellipses []Ellipse
	centres  []centre
	// origins has the place on the chart that the clusters' offsets are from, at each time.
	clusters kMedians
	origins  []plane.Vec
	pooling  pooling
}

// A centre is what paths are scaled about at one time: the fields' median, as a place on the chart and as
// an offset from the paths' reference. The factor is the calibration's, or one if the pooling will scale them.
type centre struct {
	place, reference, offset plane.Vec
	factor                   float64
}

// Predict gives the predictions from a state, for rising times. Each is given that the track lasts to
// its time. They last until w is next used.
func (f *Forecaster) Predict(w *Workspace, from *infer.State, times []float64) []Ellipse {
	w.median.start(f, from, &f.median, medianNoise)
	w.spread.start(f, from, &f.spread, 1)
	w.ellipses, w.centres = w.ellipses[:0], w.centres[:0]
	isPooled := w.pooling.start(f, from)
	for _, goal := range times {
		w.median.advance(goal)
		w.spread.advance(goal)
		c := centre{reference: w.median.Mean(w.median.weights), factor: 1}
		c.place, c.offset = w.median.Median(c.reference, w.median.weights)
		covariance, r90 := w.spread.Spread(c.reference, c.offset, w.spread.weights)
		place := c.place
		switch {
		case isPooled:
			step := w.pooling.add(f, from, goal, c.place, covariance, r90)
			w.pooling.keep(&w.spread, c.reference)
			var turn plane.Vec
			place, turn = f.Scales.Chart.Move(c.place, step.shift())
			place = w.pooling.inLane(len(w.centres), place)
			covariance = step.covariance().Turn(turn)
		case f.Calibration != nil:
			c.factor = atHorizon(f.Calibration[rowOf(from)][:], (goal-from.LastTime())/f.Scales.Interval)
			covariance = covariance.Scale(c.factor * c.factor)
		}
		w.ellipses = append(w.ellipses, Ellipse{f.Scales.Point(place, goal), covariance.Turn(f.Scales.Chart.Compass(place)), r90})
		w.centres = append(w.centres, c)
	}
	return w.ellipses
}

// TimesOf lists those of the points.
func TimesOf(points []track.Point) []float64 {
	times := make([]float64, len(points))
	for i, p := range points {
		times[i] = p.T
	}
	return times
}
