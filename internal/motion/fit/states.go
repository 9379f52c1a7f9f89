package fit

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/stats"
)

// mostChosenStates is as many as a person can tell apart.
const mostChosenStates = 4

// startStates returns the driver of the final fit of behavioural states. If their number is not given, it is
// the one with the best integrated completed likelihood (ICL). One state has no entropy, however poorly it fits,
// so it must beat two on BIC alone.
func (s *starter) startStates(ctx context.Context, design *exogenous.Design, tried func()) (best *Driver, err error) {
	pieces, bestScore := s.sample.Leading(startSteps).Pieces, math.Inf(-1)
	for count := cmp.Or(s.Fields, 1); count <= cmp.Or(s.Fields, mostChosenStates); count++ {
		d, err := s.restartStates(ctx, design, count, pieces)
		if err != nil {
			return nil, err
		}
		bic, entropy := s.criteria(d.Runs[0].best(), pieces)
		if best == nil || bic-entropy > bestScore || count == 2 && bic > bestScore {
			best, bestScore = d, bic-entropy
		}
		tried()
	}
	// The estimates are to be read, and the passes are cheap, so the fit goes on for longer than one of fields.
	const iterations, finer = 200, 1e-3
	settings := s.Settings
	settings.Iterations = cmp.Or(s.Iterations, min(max(400_000_000/s.sample.Steps, 20), iterations))
	settings.Tolerance *= finer
	best.Runs[0].restart(settings)
	return best, nil
}

// restartStates keeps the likeliest of many runs.
func (s *starter) restartStates(ctx context.Context, design *exogenous.Design, count int, pieces []sampling.Piece) (*Driver, error) {
	c := candidate{spec: model.Spec{
		Grid: s.scales.Grid(cmp.Or(s.Nodes, coarsest(s.sample.Steps))), Fields: count, Behavioural: true, Design: design,
		Autoregressive: true, Heading: true, Timed: s.scales.Uneven, Student: s.Student, LocalFlow: true,
	}}
	for range count / 2 {
		for _, power := range []float64{1, 0.5, 0.1} {
			c.starts = append(c.starts, Clustering{SpeedPower: power}, Clustering{SpeedPower: power, Turns: 1})
		}
	}
	if count == 1 {
		c.starts = []Clustering{{SpeedPower: 1}}
	}
	const iterations = 30
	d, data, err := s.warmUp(ctx, c, pieces, MM{}, iterations)
	if err != nil {
		return nil, err
	}
	return d, d.keepLikeliest(ctx, data)
}

// criteria are the log likelihood less BIC's penalty, and the entropy of the labels. The likelihood alone
// would add states that only mend the shape of others, and that cannot be told from them.
func (s *starter) criteria(m *model.Member, pieces []sampling.Piece) (bic, entropy float64) {
	f := infer.Filter{Ensemble: infer.NewEnsemble(s.scales, m)}
	for _, piece := range pieces {
		for _, score := range f.Advance(nil, infer.NewState(piece.Covariates), piece.Points) {
			if !score.Fault {
				bic += score.LogDensity
			}
		}
		for _, p := range f.Probabilities(piece.Points, piece.Covariates, true) {
			entropy += stat.Entropy(p)
		}
	}
	parameters := m.Fields * (len(stateParameters) + (m.Fields-1)*m.EffectTerms())
	return bic - float64(parameters)*math.Log(float64(sampling.StepsIn(pieces)))/2, entropy
}

// bySpeed lists behavioural states, slowest first.
func bySpeed(emission model.Emission) []int {
	return stats.Argsort(len(emission), func(k int) float64 { return emission[k].SquareSpeed() })
}

// fitState is the M step of a behavioural state: Fisher scoring on each of its few parameters.
func (s *fieldStep) fitState() {
	const ridge = 1e-3
	sums, heading := s.sums, s.sums.Heading
	s.next.HeadingCoefficients[0] += heading.Gradient[0] / (heading.Information[0][0] + ridge)
	if s.Age == 0 { // the residuals are those of a mean of zero
		return
	}
	// For a Gaussian, one plus the step on the log scale is the ratio of the best scale to the present one.
	const mostRatio = 30
	ratio := min(max(1+sums.ScaleScore[0]/(sums.ScaleInformation[0][0]+ridge), 1.0/mostRatio), mostRatio)
	noise := s.conditioned(s.old.Noise[0].Scale(ratio))
	for n := range s.next.Noise {
		s.next.Noise[n] = noise
	}
	if s.Age < heldUpdates {
		return
	}
	const reach = 0.25
	change := min(max(heading.ElongationScore[0]/(heading.ElongationInformation[0][0]+1), -reach), reach)
	s.next.Elongation[0] = min(max(s.old.Elongation[0]+change, -feature.MaxElongation), feature.MaxElongation)
	covariates := s.Member.Covariates()
	s.fitScaleCoefficients(covariates)
	if s.Member.Student {
		s.fitFreedom()
	}
	if s.isWarming() {
		s.centreCovariates(covariates)
	}
}
