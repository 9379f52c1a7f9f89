package calibrate

import (
	"context"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/analogue"
	"github.com/covary-go/covary/internal/motion/arrival"
	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/forest"
	"github.com/covary-go/covary/internal/motion/modelfile"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/motion/survival"
	"github.com/covary-go/covary/track"
)

func arrivalLearner(c *modelfile.Contents, sample *sampling.Sample, threads int) *arrival.Learner {
	return &arrival.Learner{Scales: c.Scales, Exogenous: c.Members[0].Design, Atlas: c.Journeys, Sample: sample, Members: len(c.Members), Threads: threads}
}

func analogueLearner(c *modelfile.Contents, sample *sampling.Sample, threads int) *analogue.Learner {
	periods := sampling.Periods(sample.Tracks(), forest.Folds)
	return &analogue.Learner{Scales: c.Scales, Exogenous: c.Members[0].Design, Periods: periods, Weight: sample.Weight(), Members: len(c.Members), Threads: threads}
}

// heldOutAnalogues are a trial pool, and the period of each of the sample's points. The zero value has none.
type heldOutAnalogues struct {
	pool    *forecast.Pool
	periods map[*track.Point]int
}

// learnAnalogues gives none to a model without autoregression, which stays the source paper's.
func learnAnalogues(ctx context.Context, c *modelfile.Contents, sample *sampling.Sample, threads int) (a heldOutAnalogues, err error) {
	if !c.Members[0].Autoregressive {
		return a, nil
	}
	learner := analogueLearner(c, sample, threads)
	analogues, err := learner.Learn(ctx)
	if analogues == nil {
		return a, err
	}
	a = heldOutAnalogues{forecast.NewTrialPool(analogues), make(map[*track.Point]int, sampling.StepsIn(sample.Pieces))}
	for period, tracks := range learner.Periods {
		for _, piece := range sampling.Join(tracks) {
			for i := range piece.Points {
				a.periods[&piece.Points[i]] = period
			}
		}
	}
	return a, nil
}

// updateForests replaces those that updated contents still have from the old. The pool's weights stand.
func updateForests(ctx context.Context, c *modelfile.Contents, u *fit.Update, sample *sampling.Sample) (err error) {
	if c.Journeys != nil {
		c.Arrivals, err = arrivalLearner(c, sample, u.Threads).Update(ctx, c.Arrivals, u.Keep)
	}
	if err != nil || c.Pool == nil {
		return err
	}
	c.Pool = new(*c.Pool)
	c.Pool.Lanes = c.Pool.Lanes.Update(c.Scales, sample.Pieces)
	c.Pool.Analogues, err = analogueLearner(c, sample, u.Threads).Update(ctx, c.Pool.Analogues, u.Keep, keptAt(u))
	return err
}

// keptAt gives the share of the old evidence that an update kept at a place on the chart.
func keptAt(u *fit.Update) func(plane.Vec) float64 {
	return func(place plane.Vec) float64 {
		return u.Runs[0].PowerPrior.Kept[survival.Nearest(&u.Estimates[0].Grid, place)]
	}
}
