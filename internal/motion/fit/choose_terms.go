package fit

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
)

const (
	// leastGain is what the heading terms must gain, in nats a step.
	leastGain = 0.01
	// errorAllowed is how far a gain of one nat may raise the log of the forecasts' error.
	errorAllowed = 0.5
	// manyFields are each a narrow bin of velocity, and so can be spared for other things.
	manyFields = 16
)

// withHeading adds those terms. Where fields are many, the starts by velocity heed acceleration too.
func (c candidate) withHeading() candidate {
	c.spec.Heading, c.starts = true, slices.Clone(c.starts)
	for i, start := range c.starts {
		if !start.Routes && c.spec.Fields >= manyFields {
			c.starts[i].Accelerations = 0.5
		}
	}
	return c
}

// withRegimes starts all runs but the first few by acceleration.
func (c candidate) withRegimes(first int) candidate {
	c.starts = slices.Concat(c.starts[:first], slices.Repeat([]Clustering{byAcceleration}, len(c.starts)-first))
	return c
}

// chooseTerms gives the candidate, with that many runs, that held-out tracks favour. The size is that of
// the best isotropic one.
func (c *chooser) chooseTerms(ctx context.Context, size model.Size, runs int) (candidate, error) {
	chosen := c.isotropic(size, runs)
	if !c.Autoregressive || len(c.heldOut) == 0 {
		return chosen, nil
	}
	sizes := []model.Size{size}
	// The heading terms give fields more to tell apart.
	if more := (model.Size{Fields: 2 * size.Fields, Nodes: size.Nodes}); c.Fields == 0 && size.Fields < manyFields && c.allows(more) {
		sizes = append(sizes, more)
	}
	var candidates []candidate
	for _, size := range sizes {
		candidates = append(candidates, c.isotropic(size, c.runs).withHeading())
	}
	if c.fits[size] == nil {
		candidates = append(candidates, c.isotropic(size, c.runs))
	}
	trials, err := c.fitEach(ctx, candidates...)
	if errors.Is(err, model.ErrNoSteps) { // the few steps that there are were all held out
		return chosen, nil
	}
	if err != nil {
		return chosen, err
	}
	isotropic := cmp.Or(c.fits[size], trials[len(trials)-1])
	best := isotropic
	for i, tried := range sizes {
		if c.beats(trials[i], best) {
			chosen, best = c.isotropic(tried, runs).withHeading(), trials[i]
		}
	}
	mayPay := trials[0].score+c.scoreError() > isotropic.score+leastGain
	if c.Members == 1 || chosen.spec.Fields < manyFields || !mayPay {
		return chosen, nil
	}
	size.Fields = chosen.spec.Fields
	trials, err = c.fitEach(ctx, c.isotropic(size, c.runs).withHeading().withRegimes(0))
	if err == nil && c.beats(trials[0], best) {
		chosen = chosen.withHeading().withRegimes(1)
	}
	return chosen, err
}

// beats reports whether a trial gains clearly in density, and at no undue cost to the forecasts.
func (c *chooser) beats(t, other *trial) bool {
	gain := t.score - other.score
	return gain > max(leastGain, c.scoreError()) && t.logError()-other.logError() < errorAllowed*gain
}

// scoreError is about the standard error of the difference between two trials' scores.
func (c *chooser) scoreError() float64 {
	const deviation = 0.5 // of one step's
	return deviation / math.Sqrt(float64(sampling.StepsIn(c.heldOut)))
}

// logForecastError is the log of the mean distance from some held-out points to their forecasts, and zero
// if no track is long enough for one.
func (c *chooser) logForecastError(members []*model.Member) float64 {
	const forecasts, paths, seen = 500, 64, 4
	filter := infer.Filter{Ensemble: infer.NewEnsemble(c.scales, members...)}
	forecaster := forecast.New(forecast.Model{Ensemble: filter.Ensemble}, forecast.CalibrationSteps, forecast.MaxSubsteps, paths, 0)
	stride := 1 + sampling.StepsIn(c.heldOut)/forecasts
	var space forecast.Workspace
	var total, count float64
	for i, piece := range c.heldOut {
		scores := filter.Advance(nil, infer.NewState(piece.Covariates), piece.Points)
		for _, r := range forecaster.Residuals(&space, &filter, piece, scores, seen+i%stride, stride) {
			total += r.Error
			count++
		}
	}
	if !(total > 0) {
		return 0
	}
	return math.Log(total / count)
}
