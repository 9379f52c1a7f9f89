package forecast

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/motion/analogue"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/stats"
)

// A Calibration holds the factors on a forecast's axes that make its ellipse hold 90% of held-out
// outcomes. The model takes a path's errors as independent, and real ones are not. There is a row for
// tracks in motion and one for tracks at rest, with a factor for each horizon of 2^(i/2) intervals.
type Calibration [2][horizons]float64

const (
	horizons = 9
	// CalibrationSteps is the most in each forecast that a calibration is learned from.
	CalibrationSteps = 12
	// A factor stays within these.
	minFactor, maxFactor = 0.5, 8
)

// The rows of a calibration.
const movingRow, restingRow = 0, 1

func rowOf(from *infer.State) int {
	if from.Steps > 0 && from.Velocity.Norm() < model.RestingSpeed {
		return restingRow
	}
	return movingRow
}

// horizonOf is the index among that many, with its fraction.
func horizonOf(intervals float64, count int) float64 {
	return min(max(2*math.Log2(intervals), 0), float64(count-1))
}

func nearestHorizon(intervals float64, count int) int {
	return int(math.Round(horizonOf(intervals, count)))
}

// atHorizon interpolates a row.
func atHorizon(row []float64, intervals float64) float64 {
	at := horizonOf(intervals, len(row))
	below, above := row[int(at)], row[int(math.Ceil(at))]
	return below + (at-math.Floor(at))*(above-below)
}

// IsValid reports whether every factor is in range.
func (c *Calibration) IsValid() bool { return areFactors(c[0][:], c[1][:]) }

func areFactors(rows ...[]float64) bool {
	all := slices.Concat(rows...)
	return slices.Min(all) >= minFactor && slices.Max(all) <= maxFactor
}

// A Residual is the distance from a prediction to its outcome, in units of the 90% ellipse.
type Residual struct {
	row, horizon int
	size         float64
	// Error is the same distance in the input's units.
	Error float64
	// isLater is whether it is past the CalibrationSteps, and trial is set if the forecast was pooled.
	isLater bool
	trial   *trial
}

// Residuals forecasts from the end of every stride'th step of a track that has been scored. The
// forecaster must have its ResidualSteps.
func (f *Forecaster) Residuals(w *Workspace, filter *infer.Filter, piece sampling.Piece, scores []infer.Score, first, stride int) (residuals []Residual) {
	points, state := piece.Points, infer.NewState(piece.Covariates)
	filter.Ensemble = f.Ensemble
	taken, steps := 0, CalibrationSteps
	if f.Pool != nil {
		steps = 2 * analogue.Reach
	}
	for i := first; i < len(scores); i += stride {
		origin := scores[i].Point
		future := points[origin+1:][:infer.Unbroken(scores[i:min(i+1+steps, len(scores))])]
		if len(future) == 0 {
			continue
		}
		if f.Pool != nil {
			future = withLater(future, len(points)+i/stride, points[origin].T, f.Scales.Interval)
		}
		filter.Absorb(state, points[taken:origin+1])
		taken = origin + 1
		for j, e := range f.Predict(w, state, TimesOf(future)) {
			intervals := (e.Centre.T - points[origin].T) / f.Scales.Interval
			r := Residual{
				row: rowOf(state), horizon: nearestHorizon(intervals, horizons), isLater: j >= CalibrationSteps,
				size: e.Distance(f.Scales, future[j]) / e.R90, Error: f.Scales.Offset(e.Centre, future[j]).Norm(),
			}
			if len(w.pooling.steps) > 0 {
				r.trial = &trial{pooledStep: w.pooling.steps[j], row: r.row, horizon: nearestHorizon(intervals, poolHorizons)}
				r.trial.outcome, _ = f.Scales.Chart.Displacement(w.centres[j].place, f.Scales.Chart.In(model.PlaceOf(future[j])))
				r.trial.analogues = nil // they are the workspace's
			}
			residuals = append(residuals, r)
		}
	}
	return residuals
}

// NewCalibration is the one that suits some residuals.
func NewCalibration(residuals []Residual) *Calibration {
	c := new(Calibration)
	var sizes [len(c)][horizons][]float64
	for _, r := range residuals {
		if !r.isLater {
			sizes[r.row][r.horizon] = append(sizes[r.row][r.horizon], r.size)
		}
	}
	for row := range c {
		setFactors(c[row][:], sizes[row][:])
	}
	return c
}

// setFactors takes the 90th percentile of each horizon's sizes. Where they are few, a factor is shrunk
// towards that of the horizon before.
func setFactors(row []float64, sizes [][]float64) {
	const priorWeight = 20
	factor := 1.0
	for horizon, own := range sizes {
		if n := float64(len(own)); n > 0 {
			slices.Sort(own)
			wanted := min(max(stats.Quantile(own, 0.9), minFactor), maxFactor)
			factor += n / (n + priorWeight) * (wanted - factor)
		}
		row[horizon] = factor
	}
}
