package fit

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/motion/sampling"
)

// Describe sets an estimate's Description, from a sample of its tracks.
func Describe(ctx context.Context, scales *model.Scales, sample *sampling.Sample, e *model.Estimate, threads int) (err error) {
	const mostProbabilities = 1 << 20
	pieces := sample.Leading(mostProbabilities / e.Fields).Pieces
	steps := labelSteps(scales, &e.Member, pieces)
	d := &model.Description{Fields: traitsOf(steps, e)}
	if e.Design != nil {
		d.Occupancy = fitOccupancy(steps, e)
		d.LogitErrors, err = logitErrors(ctx, scales, sample, e, threads)
	}
	e.Description = d
	return err
}

// A labelledStep has the smoothed probability of each field.
type labelledStep struct {
	probabilities []float64
	traits        model.Traits
	intervals     float64
	// turned is whether it has a turn, for which it and the step before must move.
	turned bool
	// terms are the EffectTerms.
	terms []float64
}

func labelSteps(scales *model.Scales, m *model.Member, pieces []sampling.Piece) (steps []labelledStep) {
	filter := infer.Filter{Ensemble: infer.NewEnsemble(scales, m)}
	var step model.Step
	for _, piece := range pieces {
		c := model.Cursor{Covariates: piece.Covariates}
		next := 0
		for point, p := range filter.Probabilities(piece.Points, piece.Covariates, true) {
			var move model.Move
			before := c.Velocity
			for ; next <= point; next++ {
				move = scales.Advance(&c, &m.Spec, piece.Points[next], &step)
			}
			if move.Fault {
				continue
			}
			cosine := feature.DirectionOf(before).Dot(feature.DirectionOf(step.Velocity))
			steps = append(steps, labelledStep{
				probabilities: slices.Clone(p), traits: model.Traits{Speed: step.Velocity.Norm(), Velocity: step.Velocity, Straightness: cosine},
				intervals: step.Intervals, turned: !move.First && step.Moved() && before.Norm() > 0,
				terms: slices.Clone(step.Exogenous[:m.EffectTerms()]),
			})
		}
	}
	return steps
}

// stepsOfBout is a mean, from pooled counts of transitions. The end of a track censors a state's bout, which gives
// 1 / (1 - stay). It ends a field's, since trips do end.
func stepsOfBout(counts []float64, e *model.Estimate, k int) float64 {
	steps := floats.Sum(counts[k*e.Fields:][:e.Fields])
	if !e.Behavioural {
		steps = 0
		for from := range e.States() {
			steps += counts[from*e.Fields+k]
		}
	}
	return max(steps, 1) / max(steps-counts[k*e.Fields+k], 1)
}

func traitsOf(steps []labelledStep, e *model.Estimate) []model.Traits {
	const tiny = 1e-9
	counts := e.Counts
	if e.Observed != nil {
		counts = e.Observed
	}
	transitions := e.Pool(counts)
	traits := make([]model.Traits, e.Fields)
	for k := range traits {
		t := &traits[k]
		var weight, elapsed, turns float64
		for i := range steps {
			s, p := &steps[i], steps[i].probabilities[k]
			weight += p
			elapsed += p * s.intervals
			t.Speed += p * s.intervals * s.traits.Speed
			t.Velocity = t.Velocity.Add(s.traits.Velocity.Scale(p * s.intervals))
			if s.turned {
				turns += p
				t.Straightness += p * s.traits.Straightness
			}
		}
		t.Speed, t.Velocity = t.Speed/(elapsed+tiny), t.Velocity.Scale(1/(elapsed+tiny))
		t.Straightness /= turns + tiny
		t.Dwell = stepsOfBout(transitions, e, k) * elapsed / (weight + tiny)
	}
	return traits
}

// fitOccupancy is the multinomial logistic regression of the labels on the terms, with the log share as an offset.
func fitOccupancy(steps []labelledStep, e *model.Estimate) [][]float64 {
	const iterations = 15
	terms, overall := e.EffectTerms(), e.Shares()
	coefficients, shares := make([][]float64, e.Fields), make([]float64, e.Fields)
	for k := range coefficients {
		coefficients[k] = make([]float64, terms)
	}
	for range iterations * min(terms-1, 1) {
		scores, information := make([]float64, e.Fields*terms), make([]float64, e.Fields*terms*terms)
		for _, s := range steps {
			for k := range shares {
				shares[k] = overall[k] * model.Tilt(floats.Dot(coefficients[k], s.terms))
			}
			floats.Scale(1/floats.Sum(shares), shares)
			for k, share := range shares {
				floats.AddScaled(scores[k*terms:][:terms], s.probabilities[k]-share, s.terms)
				for a, term := range s.terms {
					floats.AddScaled(information[(k*terms+a)*terms:][:terms], share*(1-share)*term, s.terms)
				}
			}
		}
		for k, own := range coefficients {
			score, pairs := scores[k*terms:][:terms], information[k*terms*terms:]
			// Steps along a track tell far less than independent ones, so the prior counts for more.
			const precision = 10
			tiltPrior{precision: precision}.step(own, score, func(a, b int) float64 { return pairs[a*terms+b] }, e.Fields)
			own[0] += min(max(score[0]/(pairs[0]+1), -1), 1) / 2
		}
	}
	return coefficients
}
