package adaptive

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// learn updates every part of the filter from the row that e.density has just evaluated.
func (e *Engine) learn(s stretch) {
	e.impute()
	e.learnIntermittent(s)
	e.addLongRun()
	weight := 1.0
	if len(e.present) > 0 {
		weight = e.learnRegular(s)
	}
	e.addMoments(weight)

	due := e.shape.due()
	if due {
		e.shape.addGradient(e.hyper)
	}
	e.hyper.learn()
	e.hyper.constrain(e.serial.efficiency())
	if due {
		e.shape.absorb(e.active)
		e.longRun.absorb()
		e.rebalance()
		e.shape.reweigh(e.hyper)
		e.formed = false
	}
	for _, i := range e.present {
		for from := 1; from < averages-1; from++ {
			if age := e.scales.of[i].age; age == backFillAge(from) && e.shape.rows > 2*age {
				slopes, residual := e.shape.backFill(i, from, e.active)
				e.longRun.backFill(i, slopes, residual, e.scales.value, e.active)
				e.formed = false
			}
		}
	}
}

// impute leaves the conditional means of the missing cells in e.filled, and gives the averages their
// conditional covariance.
func (e *Engine) impute() {
	clear(e.filled)
	for _, i := range e.intermittents {
		e.density.cleaned[i] = e.y[i] // a move is no jump
	}
	for _, i := range e.missing {
		e.filled[i] = -floats.Dot(e.precision.Row(i), e.density.cleaned)
		for _, j := range e.missing {
			e.shape.moments.Row(i)[j] -= e.precision.At(i, j)
			e.longRun.moments.Row(i)[j] -= e.scales.value[i] * e.scales.value[j] * e.precision.At(i, j)
		}
	}
}

// learnRegular moves the scales, stretch and jumps by the scores of the cells present, and gathers the
// gradient in the hyperparameters. It returns the row's weight in the averages.
func (e *Engine) learnRegular(s stretch) (weight float64) {
	f, n := e.density, float64(len(e.present))
	// Thin tails would let one wild row overwrite the averages, so its weight is capped.
	excess := max(1, f.weightedQ/(n+8*math.Sqrt(2*n)))
	weight = f.weight / excess

	for _, i := range e.missing {
		e.precision.Isolate(i, 0)
	}
	e.precision.MulVec(e.z, f.cleaned)
	gradient := e.shape.gradient
	gradient.RankOne(gradient, weight, e.z)
	gradient.Blend(1, -1, e.precision)

	meanScore := 0.0
	for _, i := range e.present {
		precision := e.precision.At(i, i)
		f.posteriorVariance[i] /= excess
		gradient.Row(i)[i] += f.posteriorVariance[i] * precision * precision
		e.score[i] = weight*f.cleaned[i]*e.z[i] - 1 + f.posteriorVariance[i]*precision
		meanScore += e.score[i] / n
	}
	e.learnStretch(s, weight, meanScore)
	e.learnJumps()
	e.hyper.gradient[tailExcess] = clip(f.tailScore, 20/f.nu)
	e.scales.learn(scores{
		values: e.values, y: e.y, score: e.score, meanScore: meanScore, nu: f.nu,
		common: min(max((f.weightedQ/excess-n)/n*(f.nu+n+2)/f.nu, -1.5), maxScore),
	}, e.active, e.hyper)
	e.serial.add(e.standard, e.present)
	return weight
}

// addMoments gives the shape the row's expected outer product.
func (e *Engine) addMoments(weight float64) {
	moments := e.shape.moments
	for _, i := range e.present {
		e.filled[i] = e.density.cleaned[i]
		moments.Row(i)[i] += e.density.posteriorVariance[i]
	}
	moments.RankOne(moments, weight, e.filled)
	for i, started := range e.started {
		if !started {
			moments.Row(i)[i]++
			e.shape.gradient.Row(i)[i] = 0
		}
	}
	e.shape.pending++
}

func (e *Engine) learnStretch(s stretch, weight, meanScore float64) {
	if e.shape.graph != nil {
		return
	}
	u := e.shape.leading
	e.precision.MulVec(e.dual, u)
	along := floats.Dot(u, e.z)
	slope := s.factor / s.precision * (weight*along*along - floats.Dot(u, e.dual))
	signed := 0.0
	for _, i := range e.present {
		signed += e.y[i] / math.Sqrt(1+e.y[i]*e.y[i]/e.density.nu)
	}
	// The sign of an eigenvector is arbitrary, so the plain mean stands in for the factor's value.
	signed /= float64(len(e.present))
	surprise := clip(slope-meanScore, maxScore)
	for k, value := range [leadingTerms]float64{surprise, surprise, clip(signed, math.Sqrt(maxScore))} {
		e.hyper.gradient[firstLeading+k] = slope * e.leading[k]
		e.leading[k] = leadingPersistence[k]*e.leading[k] + value
	}
}

func (e *Engine) learnJumps() {
	chance := e.jumpProbability()
	if chance == 0 {
		return
	}
	f, d := e.density, float64(len(e.active))
	expected, found := 0.0, 0.0
	for _, i := range e.present {
		expected += f.chance[i]
		found += f.jumped[i]
		e.jumpSize[i] = min(max(e.jumpSize[i]*(1+jumpSizeRate*f.sizeScore[i]), minJumpSize), maxJumpSize)
		observed := f.jumped[i] * d / chance
		e.jumpIntensity[i] += intensityRate * ((1-minIntensity)*observed + minIntensity - e.jumpIntensity[i])
	}
	e.hyper.gradient[jumpOdds] = (found - expected) * (1 - chance) / (1 - expected) / e.hyper.value[jumpOdds]
}
