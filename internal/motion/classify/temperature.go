package classify

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/parallel"
)

// Temperature scaling multiplies each term of a log likelihood by its Inverse / steps^Exponent. Real steps
// repeat each other's evidence, so that their plain sum would be certain of nearly every track, right or wrong.
type Temperature struct {
	Inverse  [termCount]float64
	Exponent float64
	// Whole multiplies the terms of a whole track. It is zero in a classifier that has no exemplars.
	Whole [wholeTermCount]float64
}

// The range of an inverse temperature.
const least, most = 1e-4, 1e4

// IsValid reports whether it is in range.
func (t Temperature) IsValid() bool {
	return slices.Min(t.Whole[:]) >= 0 && slices.Max(t.Whole[:]) <= most &&
		slices.Min(t.Inverse[:]) >= least && slices.Max(t.Inverse[:]) <= most && t.Exponent >= 0 && t.Exponent <= 1
}

// logPriors are up to a constant.
func logPriors(tracks []int) (logs []float64) {
	for _, count := range tracks {
		logs = append(logs, math.Log(float64(count)))
	}
	return logs
}

// logProbabilities appends that of each class to dst, which must be empty.
func (t Temperature) logProbabilities(dst, logPriors []float64, l likelihoods) []float64 {
	damping := math.Pow(float64(max(l.steps, 1)), t.Exponent)
	for class, prior := range logPriors {
		dst = append(dst, prior+floats.Dot(t.Inverse[:], l.logs[class][:])/damping+floats.Dot(t.Whole[:], l.whole[class][:]))
	}
	floats.AddConst(-floats.LogSumExp(dst), dst)
	return dst
}

// An outcome is a held-out track's likelihoods, and its true class.
type outcome struct {
	likelihoods
	class, fold int
	// weight is how many of its class's tracks it stands for.
	weight float64
}

// loss gives the mean log loss and the accuracy. The labels are smoothed by one track's worth, so that a
// sample with no mistakes does not earn certainty.
func (t Temperature) loss(logPriors []float64, outcomes []outcome) (loss, accuracy float64) {
	smoothing, total := 1/float64(len(outcomes)+2), 0.0
	var logs []float64
	for _, o := range outcomes {
		logs = t.logProbabilities(logs[:0], logPriors, o.likelihoods)
		loss -= o.weight * ((1-smoothing)*logs[o.class] + smoothing*floats.Sum(logs)/float64(len(logs)))
		total += o.weight
		if floats.MaxIdx(logs) == o.class {
			accuracy += o.weight
		}
	}
	return loss / total, accuracy / total
}

// fitted descends from t to the least loss, which is convex in the inverse temperatures. So it is enough to
// scale one at a time, by ever smaller factors, for as long as that gains.
func (t Temperature) fitted(logPriors []float64, outcomes []outcome, factor float64) (Temperature, float64) {
	const leastGain = 1e-4
	loss, _ := t.loss(logPriors, outcomes)
	for factor > 1.1 {
		before := loss
		for move := range 2 * (termCount + wholeTermCount) {
			next := t.scaled(move/2, [...]float64{factor, 1 / factor}[move%2])
			if own, _ := next.loss(logPriors, outcomes); next.IsValid() && own < loss-leastGain {
				t, loss = next, own
			}
		}
		if loss == before {
			factor = math.Sqrt(factor)
		}
	}
	return t, loss
}

func (t Temperature) scaled(term int, factor float64) Temperature {
	if term < termCount {
		t.Inverse[term] *= factor
	} else {
		t.Whole[term-termCount] *= factor
	}
	return t
}

// A candidate is a kind of classifier, with the temperature that suits all its outcomes.
type candidate struct {
	sharedFields bool
	temperature  Temperature
	loss         float64
	outcomes     []outcome
}

// candidatesOf gives one for each exponent.
func candidatesOf(logPriors []float64, sharedFields bool, outcomes []outcome) (all []candidate) {
	for _, exponent := range []float64{0, 0.5, 1} {
		start := Temperature{[...]float64{0.1, 0.1, 0.1}, exponent, [...]float64{1, 1}}
		t, loss := start.fitted(logPriors, outcomes, 4)
		all = append(all, candidate{sharedFields, t, loss, outcomes})
	}
	return all
}

// nestedAccuracy scores each fold by the candidate and the temperature that the other folds choose. The
// accuracy of the best candidate on the very outcomes that chose it would be hopeful.
func nestedAccuracy(ctx context.Context, logPriors []float64, candidates []candidate, threads int) (float64, error) {
	var accuracies, weights [sampling.FoldCount]float64
	err := parallel.For(ctx, threads, sampling.FoldCount, func(_, fold int) error {
		lowest := math.Inf(1)
		for _, c := range candidates {
			rest := slices.DeleteFunc(slices.Clone(c.outcomes), func(o outcome) bool { return o.fold == fold })
			heldOut := slices.DeleteFunc(slices.Clone(c.outcomes), func(o outcome) bool { return o.fold != fold })
			if t, loss := c.temperature.fitted(logPriors, rest, 4); loss < lowest && len(heldOut) > 0 {
				lowest = loss
				_, accuracies[fold] = t.loss(logPriors, heldOut)
			}
		}
		return nil
	})
	for _, o := range candidates[0].outcomes {
		weights[o.fold] += o.weight
	}
	return stat.Mean(accuracies[:], weights[:]), err
}
