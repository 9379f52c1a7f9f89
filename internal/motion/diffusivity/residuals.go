// Package diffusivity measures the single-particle diffusivity of tracks about a model's mean flow.
package diffusivity

import (
	"iter"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/meanflow"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/track"
)

// An Estimator follows what is left of tracks once the mean flow is taken out, in the model's units.
type Estimator struct {
	// Lags are zero and then whole numbers of intervals: each of the first 16, and then ever further apart.
	Lags   []float64
	scales *model.Scales
	origin *track.Box
	// flow is the map of all traffic, and detail whatever mean it leaves in the tracks, for each fold. A
	// fit's grid need only be fine enough to predict a step from the one before, and any mean flow that it
	// misses would pass for mixing.
	flow       meanflow.Flow
	detail     meanflow.Flows
	regression *meanflow.Regression
	fitted     int
}

// New takes a model's best member, and the longest lag. If origin is set, only steps that start in it count.
// Give AddToMean every track, call FitMean, and then take the Sums of each.
func New(scales *model.Scales, best *model.Estimate, longest int, origin *track.Box) *Estimator {
	e := &Estimator{scales: scales, origin: origin, flow: meanflow.Flow{Grid: best.Grid}, fitted: best.Steps}
	for lag := 0; lag < longest; lag += max(lag/8, 1) {
		e.Lags = append(e.Lags, float64(lag))
	}
	e.Lags = append(e.Lags, float64(longest))
	shares := best.Shares()
	for n := range best.Grid.Nodes() {
		all, _ := best.MixtureAt(scales, n, shares)
		e.flow.Mean = append(e.flow.Mean, all.Mean)
	}
	grids := []grid.Grid{best.Grid}
	for _, nodes := range model.GridSizes {
		if nodes > max(best.Grid.Columns, best.Grid.Rows) {
			grids = append(grids, scales.Grid(nodes))
		}
	}
	e.regression = meanflow.NewRegression(grids...)
	return e
}

// Residuals are a track's steps less the mean flow.
type Residuals struct {
	fold  int
	steps []meanflow.Observation
}

// ResidualsOf may be called on several threads.
func (e *Estimator) ResidualsOf(t track.Track) Residuals {
	r := Residuals{sampling.FoldOfID(t.ID), make([]meanflow.Observation, 0, len(t.Points))}
	for step := range e.scales.ValidSteps(t.Points) {
		r.steps = append(r.steps, e.residual(t.Points, r.fold, step))
	}
	return r
}

// AddToMean takes a track's residuals into the detail.
func (e *Estimator) AddToMean(r Residuals) { e.regression.Add(r.fold, r.steps...) }

// FitMean settles the detail. Tracks as many as the model's are likely its own, whose noise is in the
// map and must come out again.
func (e *Estimator) FitMean() { e.detail = e.regression.Best(2*e.regression.Steps < e.fitted) }

func (e *Estimator) residual(points []track.Point, fold int, step *model.ValidStep) meanflow.Observation {
	from := step.Place
	if step.First { // the track may have jumped
		from = e.scales.Chart.In(model.PlaceOf(points[step.Point-1]))
	}
	return meanflow.Observation{Place: from, Velocity: step.Velocity.Sub(e.flow.At(from)).Sub(e.detail[fold].At(from)), Intervals: step.Intervals}
}

// A transported residual has, on the sphere, been carried back along the track to its start (parallel
// transport), so that those of different steps can be added.
type transported struct {
	start, length float64
	// displacement is the integral of the velocity up to the step's start.
	velocity, displacement plane.Vec
	// place is the step's start. There, chart turns vectors to the chart's axes, and compass to east and north.
	place, chart, compass plane.Vec
	counts                bool
}

// at is the integral of the velocity up to a time within the step.
func (r *transported) at(time float64) plane.Vec {
	return r.displacement.Add(r.velocity.Scale(time - r.start))
}

// Sums returns the sums at each lag for each stretch of a track. Lag zero holds the variance.
func (e *Estimator) Sums(t track.Track) (stretches [][]LagSum) {
	for run := range e.runs(t) {
		stretches = e.appendRun(stretches, run)
	}
	return stretches
}

// runs yields a track's steps, cut at its gaps. Each run lasts until the next.
func (e *Estimator) runs(t track.Track) iter.Seq[[]transported] {
	return func(yield func([]transported) bool) {
		chart, fold := e.scales.Chart, sampling.FoldOfID(t.ID)
		// carried takes vectors from the start of the run to the chart's axes at the step.
		carried, run := plane.NoTurn, make([]transported, 0, len(t.Points))
		for valid := range e.scales.ValidSteps(t.Points) {
			if valid.First {
				if !yield(run) {
					return
				}
				run, carried = run[:0], plane.NoTurn
			}
			step := e.residual(t.Points, fold, valid)
			r := transported{
				length: step.Intervals, velocity: step.Velocity.Turn(carried.Mirror()),
				place: step.Place, chart: carried, compass: carried.Turn(chart.Compass(step.Place)),
			}
			if len(run) > 0 {
				last := &run[len(run)-1]
				r.start = last.start + last.length
				r.displacement = last.at(r.start)
			}
			r.counts = e.origin == nil || e.origin.Holds(e.scales.Point(step.Place, 0), chart.Geographic)
			run = append(run, r)
			_, turn := chart.Displacement(step.Place, valid.To)
			carried = carried.Turn(turn)
		}
		yield(run)
	}
}
