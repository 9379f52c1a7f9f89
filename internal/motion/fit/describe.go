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
	// node is the nearest, and terms are the EffectTerms.
	node  int
	terms []float64
}

func labelSteps(scales *model.Scales, m *model.Member, pieces []sampling.Piece) (steps []labelledStep) {
	filter := infer.Filter{Ensemble: infer.NewEnsemble(scales, m)}
	var step model.Step
	for _, piece := range pieces {
		var c model.Cursor
		next := 0
		for point, p := range filter.Probabilities(piece, true) {
			var move model.Move
			before := c.Velocity
			for ; next <= point; next++ {
				move = scales.Advance(&c, &m.Spec, piece[next], &step)
			}
			if move.Fault {
				continue
			}
			cosine := feature.DirectionOf(before).Dot(feature.DirectionOf(step.Velocity))
			steps = append(steps, labelledStep{
				probabilities: slices.Clone(p), traits: model.Traits{Speed: step.Velocity.Norm(), Velocity: step.Velocity, Straightness: cosine},
				intervals: step.Intervals, turned: !move.First && step.Moved() && before.Norm() > 0,
				node: m.Grid.Corners(step.Node)[floats.MaxIdx(step.Basis[:])], terms: slices.Clone(step.Exogenous[:m.EffectTerms()]),
			})
		}
	}
	return steps
}

// traitsOf takes each field's dwell from its share of the transitions that leave it.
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
		// A field that is never left lasts as long as it was seen for.
		row := transitions[k*e.Fields:][:e.Fields]
		t.Dwell = max(floats.Sum(row), 1) / max(floats.Sum(row)-row[k], 1) * elapsed / (weight + tiny)
	}
	return traits
}

// fitOccupancy is the multinomial logistic regression of the labels on the terms, with the log support as an offset.
func fitOccupancy(steps []labelledStep, e *model.Estimate) [][]float64 {
	const iterations = 15
	terms := e.EffectTerms()
	coefficients, shares := make([][]float64, e.Fields), make([]float64, e.Fields)
	for k := range coefficients {
		coefficients[k] = make([]float64, terms)
	}
	for range iterations * min(terms-1, 1) {
		scores, information := make([]float64, e.Fields*terms), make([]float64, e.Fields*terms*terms)
		for _, s := range steps {
			for k := range shares {
				shares[k] = (e.Support[k][s.node] + 1e-6) * model.Tilt(floats.Dot(coefficients[k], s.terms))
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
