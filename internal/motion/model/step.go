package model

import (
	"math"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/internal/motion/model/feature"
)

// A History is what a track's next step depends on, apart from its field. Its Steps count from where
// the track started, or started again.
type History struct {
	Place plane.Vec // on the chart
	Time  float64
	feature.Past
	// Values are those of the covariates at the last real point. They hold along a path that is drawn.
	Values exogenous.Values
}

// A Step is a move from a History's place, with everything that its density needs.
type Step struct {
	Place plane.Vec // on the chart
	// Node is the south-west corner of the place's cell, and Basis the weight of each corner.
	Node       int
	Basis      [4]float64
	Intervals  float64
	Regressors [feature.NumRegressors]float64
	Covariates [feature.NumCovariates]float64
	// Heading is set only for a spec that has its terms.
	Heading feature.Heading
	// Exogenous has a one, and then the terms of any Design.
	Exogenous [1 + exogenous.MaxTerms]float64
	Floor     float64
	// Recent is the track's velocity as it sets out, and Velocity the step's own.
	Recent, Velocity plane.Vec
}

// LogInterval is the logarithm of the step's duration.
func (s *Step) LogInterval() float64 { return s.Covariates[feature.LogInterval] }

// Moved is false while a track stands still.
func (s *Step) Moved() bool { return s.Velocity != plane.Vec{} }

// Prepare fills all of step but its velocity, for a move from h that takes that many intervals.
func (s *Scales) Prepare(step *Step, spec *Spec, h *History, intervals float64) {
	step.Place = h.Place
	step.Node, step.Basis = spec.Grid.Locate(h.Place)
	step.Intervals, step.Floor = intervals, s.Floor
	excess, logInterval := h.Velocity.Sub(h.Smoothed), 0.0
	if intervals != 1 {
		step.Floor /= intervals * intervals // it is an error of position
		excess = excess.Scale(feature.Fade(intervals))
		logInterval = math.Log(intervals)
	}
	step.Recent = h.Smoothed.Add(excess)
	for r := range feature.Regressors {
		weights := &feature.Regressors[r]
		value := h.Smoothed.Scale(weights.Smoothed).Add(excess.Scale(weights.Excess))
		step.Regressors[2*r], step.Regressors[2*r+1] = value.X, value.Y
	}
	least := s.LeastSize()
	for c := range spec.NumCovariates() {
		step.Covariates[c] = h.Covariate(c, logInterval, least)
	}
	if spec.Heading {
		h.SetHeading(&step.Heading, least)
	}
	if spec.Design != nil {
		step.Exogenous[0] = 1
		setting := s.Setting(h)
		setting.LogInterval = logInterval
		spec.Design.Fill(step.Exogenous[1:], &setting)
	}
}

// StepFrom prepares a track's first step, of one interval, from a place on the chart.
func (s *Scales) StepFrom(g *grid.Grid, place plane.Vec) *Step {
	step := new(Step)
	s.Prepare(step, &Spec{Grid: *g}, &History{Place: place}, 1)
	return step
}

// take moves h along a step that ends at a place and time.
func (h *History) take(step *Step, place plane.Vec, time float64, turn plane.Vec) {
	h.Add(step.Velocity, step.Intervals, step.LogInterval(), turn)
	h.Place, h.Time = place, time
}

// Setting is that of the step after a history, but for its interval.
func (s *Scales) Setting(h *History) exogenous.Setting {
	return exogenous.Setting{Values: h.Values, Time: h.Time, Longitude: s.Chart.Out(h.Place).X}
}
