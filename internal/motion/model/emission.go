package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model/feature"
)

// An Emission is the distribution of a step's velocity under each field.
type Emission []Field

// A Field is the emission distribution of one hidden state.
type Field struct {
	// Mean is T, and Noise is S, at each node.
	Mean  []plane.Vec
	Noise []plane.Sym
	Dynamics
}

// Dynamics are a field's parameters that hold everywhere.
type Dynamics struct {
	// Autoregression has the columns of A.
	Autoregression [feature.NumRegressors]plane.Vec
	// ScaleCoefficients is g, and CovariateMeans is m.
	ScaleCoefficients, CovariateMeans [feature.NumCovariates]float64
	// InverseFreedom is one over the degrees of freedom, and zero for a Gaussian.
	InverseFreedom float64
	// HeadingCoefficients are those of the heading's regressors, and Elongation those of the noise's.
	HeadingCoefficients [feature.NumHeadingRegressors]float64
	Elongation          [feature.NumElongation]float64
	// Switching is γ, the coefficients of the log odds of entering the field.
	Switching [feature.NumSwitching]float64
}

// The lightest tail is as good as Gaussian, and the heaviest still has a covariance.
const MinInverseFreedom, MaxInverseFreedom = 0.005, 0.4

// Validate checks that the dynamics are in range, and use only the terms of the spec.
func (d *Dynamics) Validate(spec *Spec) error {
	const largest = 1e6
	if t := d.InverseFreedom; spec.Student != (t != 0) || spec.Student && (t < MinInverseFreedom/2 || t >= 0.5) {
		return fmt.Errorf("its tail is %v", t)
	}
	for _, column := range d.Autoregression {
		if size := column.Norm(); !(size < largest) || size > 0 && !spec.Autoregressive {
			return fmt.Errorf("its memory holds %v", column)
		}
	}
	for c, g := range d.ScaleCoefficients {
		if !(math.Abs(g)+math.Abs(d.CovariateMeans[c]) < largest) || g != 0 && !slices.Contains(spec.Covariates(), c) {
			return fmt.Errorf("it has a gain of %v about %v", g, d.CovariateMeans[c])
		}
	}
	for _, coefficient := range slices.Concat(d.HeadingCoefficients[:], d.Elongation[:]) {
		if !(math.Abs(coefficient) < largest) || coefficient != 0 && !spec.Heading {
			return fmt.Errorf("its heading terms hold %v", coefficient)
		}
	}
	for _, coefficient := range d.Switching {
		if !(math.Abs(coefficient) < largest) || coefficient != 0 && !spec.Switching {
			return fmt.Errorf("its switching holds %v", coefficient)
		}
	}
	return nil
}

// LogScale is g.(c - m).
func (d *Dynamics) LogScale(covariates *[feature.NumCovariates]float64) (log float64) {
	for c, g := range d.ScaleCoefficients {
		log += g * (covariates[c] - d.CovariateMeans[c])
	}
	return log
}

// LogElongation is that of the noise along the heading, for a heading of full weight.
func (d *Dynamics) LogElongation(covariates *[feature.NumCovariates]float64) float64 {
	log := d.Elongation[0]
	for i, c := range feature.ElongationCovariates {
		log += d.Elongation[1+i] * (covariates[c] - d.CovariateMeans[c])
	}
	return log
}

// inHeading adds the terms in the heading's frame to a step's mean and scale matrix. With the heading h, its
// normal n and the log elongation b, the matrix becomes G S G, for G = exp(b) hh' + exp(-b) nn'.
func (d *Dynamics) inHeading(step *Step, mean plane.Vec, scale plane.Sym) (plane.Vec, plane.Sym) {
	h := &step.Heading
	for i, coefficient := range d.HeadingCoefficients {
		mean = mean.Add(feature.HeadingRegressors[i].Axis.Of(h.Direction).Scale(coefficient * h.Regressors[i]))
	}
	along := math.Exp(min(max(h.Weight()*d.LogElongation(&step.Covariates), -feature.MaxElongation), feature.MaxElongation))
	stretch := plane.Diagonal(1 / along).Add(h.Direction.Outer().Scale(along - 1/along))
	return mean, stretch.Around(scale)
}

// Inflation is df/(df - 2), the ratio of the noise's covariance to its scale matrix.
func (d *Dynamics) Inflation() float64 { return 1 / (1 - 2*d.InverseFreedom) }

// At returns the mean and the scale matrix of a prepared step's velocity.
func (f *Field) At(g *grid.Grid, step *Step) (mean plane.Vec, scale plane.Sym) {
	for c, node := range g.Corners(step.Node) {
		mean = mean.Add(f.Mean[node].Scale(step.Basis[c]))
		scale = scale.Add(f.Noise[node].Scale(step.Basis[c]))
	}
	for r, column := range f.Autoregression {
		mean = mean.Add(column.Scale(step.Regressors[r]))
	}
	if step.Heading.Weight() > 0 {
		mean, scale = f.inHeading(step, mean, scale)
	}
	if log := f.LogScale(&step.Covariates); log != 0 {
		scale = scale.Scale(math.Exp(min(max(log, -feature.MaxLogScale), feature.MaxLogScale)))
	}
	return mean, scale.Add(plane.Diagonal(step.Floor))
}

// LogDensity is that of the step's velocity. In two dimensions the Student-t has the Gaussian's constant:
//
//	-log(2 pi sqrt(det P)) - (df + 2)/2 log(1 + r'P^-1 r/df)
func (f *Field) LogDensity(g *grid.Grid, step *Step) float64 {
	mean, scale := f.At(g, step)
	distance := scale.Inverse().Dot(step.Velocity.Sub(mean).Outer())
	if t := f.InverseFreedom; t != 0 {
		distance = (1/t + 2) * math.Log1p(t*distance)
	}
	return -math.Log(2*math.Pi) - (math.Log(scale.Det())+distance)/2
}

// Clone returns a copy that shares nothing.
func (f *Field) Clone() Field { return Field{slices.Clone(f.Mean), slices.Clone(f.Noise), f.Dynamics} }
