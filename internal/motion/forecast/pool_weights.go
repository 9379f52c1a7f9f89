package forecast

import (
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/analogue"
	"github.com/covary-go/covary/internal/motion/forest"
	"github.com/covary-go/covary/track"
)

// NewTrialPool is for the forecasts that a pool is learned from. It changes none of them.
func NewTrialPool(analogues *forest.Forest) *Pool {
	p := &Pool{Analogues: analogues}
	for row := range p.Factors {
		for horizon := range p.Factors[row] {
			p.Factors[row][horizon] = 1
		}
	}
	return p
}

// OutOfBag returns a forecaster whose analogues come from the trees that have not seen a fold.
func (f *Forecaster) OutOfBag(fold int) *Forecaster {
	other := *f
	other.trees = forest.OutOfBag(fold)
	return &other
}

// trialSteps is the most in a forecast that a pool is learned from.
const trialSteps = CalibrationSteps + 16

// ResidualSteps is the most in each forecast of Residuals.
func (m *Model) ResidualSteps() int {
	if m.Pool == nil {
		return CalibrationSteps
	}
	return trialSteps
}

// withLater has the first CalibrationSteps points of a future, and for some of the forecasts, by their
// number, a few later ones. Those are dear, so one forecast in three goes a third of the analogues' reach,
// and one in nine all of it.
func withLater(future []track.Point, number int, start, interval float64) []track.Point {
	near := future[:min(len(future), CalibrationSteps)]
	reach := 0.0
	switch {
	case number%9 == 0:
		reach = analogue.Reach
	case number%3 == 0:
		reach = analogue.Reach / 3.0
	}
	chosen, last := near[:len(near):len(near)], (near[len(near)-1].T-start)/interval
	for _, p := range future[len(near):] {
		ahead := (p.T - start) / interval
		if ahead > reach || len(chosen) == trialSteps {
			break
		}
		if ahead >= min(1.3*last, last+MaxSubsteps-1) {
			chosen, last = append(chosen, p), ahead
		}
	}
	return chosen
}

// A trial is a held-out outcome, as an offset from the fields' median, and the step that pools its forecast.
type trial struct {
	pooledStep
	row, horizon int
	outcome      plane.Vec
}

// Learned returns the pool that suits some residuals of its trial: at each horizon, the weight with the least
// mean error. Where they are few, it is shrunk towards that of the horizon before.
func (p *Pool) Learned(residuals []Residual) *Pool {
	// A trial understates the weight about that many times. It has two fifths of the trees, whose pull is
	// noisier, and refitted fields that have not wholly forgotten the track.
	const priorWeight, understatement = 30, 1.8
	learned := &Pool{Analogues: p.Analogues}
	var trials [len(p.Weights)][poolHorizons][]*trial
	for _, r := range residuals {
		if t := r.trial; t != nil {
			trials[t.row][t.horizon] = append(trials[t.row][t.horizon], t)
		}
	}
	for row := range trials {
		weight, sizes := 0.0, make([][]float64, poolHorizons)
		for horizon, own := range trials[row] {
			n := float64(len(own))
			weight += n / (n + priorWeight) * (bestWeight(own) - weight)
			learned.Weights[row][horizon] = min(understatement*weight, 1)
			for _, t := range own {
				s := t.pooledStep
				s.weight = learned.Weights[row][horizon]
				miss := t.outcome.Sub(t.pull.Scale(weight))
				sizes[horizon] = append(sizes[horizon], math.Sqrt(s.covariance().Inverse().Dot(miss.Outer()))/s.r90)
			}
		}
		setFactors(learned.Factors[row][:], sizes)
	}
	return learned
}

// bestWeight bisects on the slope of the summed distance, which is convex.
func bestWeight(trials []*trial) float64 {
	const halvings = 8
	low, high := 0.0, 1.0
	for range halvings {
		middle, slope := (low+high)/2, 0.0
		for _, t := range trials {
			miss := t.pull.Scale(middle).Sub(t.outcome)
			slope += t.pull.Dot(miss) / (miss.Norm() + math.SmallestNonzeroFloat64)
		}
		if slope < 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}
