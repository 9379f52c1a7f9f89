package motion

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/feature"
)

// Params are a model's parameters, as the equations in docs/motion.md name them. Velocities are in Unit
// lengths an Interval, so that Unit / Interval converts them to the tracks' own.
type Params struct {
	Unit, Interval float64
	// Floor is f, the variance added to each axis of a step of one Interval.
	Floor float64
	// Regressors names the vectors in h, and Covariates the entries of c.
	Regressors, Covariates []string
	// HeadingRegressors names the entries of q and then q', and ElongationCovariates those of c that the elongation
	// follows. Both are empty unless the model has the heading terms.
	HeadingRegressors, ElongationCovariates []string
	// SwitchingTerms names the entries of φ, if the transitions follow the track's past.
	SwitchingTerms []string
	// Members has the best first. Whatever is by node follows the nodes of Model.Map.
	Members []MemberParams
}

// MemberParams are those of one hidden Markov model, of the few that are pooled.
type MemberParams struct {
	// Fields has the emission of each hidden state, and Initial that of a track's first step.
	Fields, Initial []FieldParams
	// Transition has B at each node. Row i is the probability of each field after field i, and its last
	// row that at the start of a track.
	Transition []*mat.Dense
}

// FieldParams are those of one velocity field.
type FieldParams struct {
	// Intercept is T, and Noise is the scale matrix S, at each node.
	Intercept [][2]float64
	Noise     []Covariance
	// Autoregression is A, with two rows, and two columns for each regressor.
	Autoregression *mat.Dense
	// ScaleCoefficients is g, and CovariateMeans is m.
	ScaleCoefficients, CovariateMeans []float64
	// HeadingCoefficients is α and then β, and Elongation is η, whose first entry is the constant.
	HeadingCoefficients, Elongation []float64
	// Switching is γ, whose first entry is the constant.
	Switching []float64
	// DegreesOfFreedom is infinite for a Gaussian.
	DegreesOfFreedom float64
}

// Params returns a copy of the parameters.
func (m *Model) Params() Params {
	p := Params{Unit: m.scales.Unit, Interval: m.scales.Interval, Floor: m.scales.Floor}
	for _, r := range feature.Regressors {
		p.Regressors = append(p.Regressors, r.Name)
	}
	spec := &m.best.Spec
	for _, c := range feature.Covariates[:spec.NumCovariates()] {
		p.Covariates = append(p.Covariates, c.Name)
	}
	if spec.Heading {
		for _, r := range feature.HeadingRegressors {
			p.HeadingRegressors = append(p.HeadingRegressors, r.Name)
		}
		for _, c := range feature.ElongationCovariates {
			p.ElongationCovariates = append(p.ElongationCovariates, p.Covariates[c])
		}
	}
	if spec.Switching {
		for _, term := range feature.SwitchingTerms {
			p.SwitchingTerms = append(p.SwitchingTerms, term.Name())
		}
	}
	for _, e := range m.contents.Members {
		member := MemberParams{Fields: fieldParams(spec, e.Emission), Initial: fieldParams(spec, e.Initial())}
		for node := range slices.Chunk(slices.Clone(e.Transition), e.States()*e.Fields) {
			member.Transition = append(member.Transition, mat.NewDense(e.States(), e.Fields, node))
		}
		p.Members = append(p.Members, member)
	}
	return p
}

func fieldParams(spec *model.Spec, emission model.Emission) (fields []FieldParams) {
	covariates := spec.NumCovariates()
	for _, f := range emission {
		p := FieldParams{
			Autoregression: mat.NewDense(2, len(f.Autoregression), nil), DegreesOfFreedom: 1 / f.InverseFreedom,
			ScaleCoefficients: slices.Clone(f.ScaleCoefficients[:covariates]), CovariateMeans: slices.Clone(f.CovariateMeans[:covariates]),
		}
		if spec.Heading {
			p.HeadingCoefficients, p.Elongation = slices.Clone(f.HeadingCoefficients[:]), slices.Clone(f.Elongation[:])
		}
		if spec.Switching {
			p.Switching = slices.Clone(f.Switching[:])
		}
		for j, column := range f.Autoregression {
			p.Autoregression.SetCol(j, []float64{column.X, column.Y})
		}
		for n, mean := range f.Mean {
			p.Intercept, p.Noise = append(p.Intercept, [2]float64{mean.X, mean.Y}), append(p.Noise, Covariance(f.Noise[n]))
		}
		fields = append(fields, p)
	}
	return fields
}
