package motion

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A temper multiplies each witness's log likelihood by its Trust / steps^Damping. Real steps repeat
// each other's evidence, so that their plain sum would be certain of nearly every track, right or wrong.
type temper struct {
	Trust   [witnessCount]float64 `json:"trust"`
	Damping float64               `json:"damping"`
}

const leastTrust, mostTrust = 1e-4, 1e4

func (t temper) isValid() bool {
	return slices.Min(t.Trust[:]) >= leastTrust && slices.Max(t.Trust[:]) <= mostTrust && t.Damping >= 0 && t.Damping <= 1
}

// logProbabilities appends that of each class to dst, which must be empty.
func (t temper) logProbabilities(dst []float64, classes []Class, l likelihoods) []float64 {
	damping := math.Pow(float64(max(l.steps, 1)), t.Damping)
	for i, class := range classes {
		dst = append(dst, math.Log(float64(class.Tracks))+floats.Dot(t.Trust[:], l.logs[i][:])/damping)
	}
	floats.AddConst(-floats.LogSumExp(dst), dst)
	return dst
}

// An outcome is a held-out track's likelihoods, and its true class.
type outcome struct {
	likelihoods
	class int
	// weight is how many of its class's tracks it stands for.
	weight float64
}

// judge gives the mean log loss and the accuracy. The loss doubts the labels by one track's worth, so
// that a sample with no mistakes does not earn certainty.
func (t temper) judge(classes []Class, outcomes []outcome) (loss, accuracy float64) {
	doubt, total := 1/float64(len(outcomes)+2), 0.0
	var logs []float64
	for _, o := range outcomes {
		logs = t.logProbabilities(logs[:0], classes, o.likelihoods)
		loss -= o.weight * ((1-doubt)*logs[o.class] + doubt*floats.Sum(logs)/float64(len(logs)))
		if total += o.weight; floats.MaxIdx(logs) == o.class {
			accuracy += o.weight
		}
	}
	return loss / total, accuracy / total
}

// fitTemper finds the temper with the least loss. That is convex in the trusts, so it is enough to
// scale one at a time, by ever smaller factors, for as long as that gains.
func fitTemper(classes []Class, outcomes []outcome) (best temper, least float64) {
	const leastGain = 1e-5
	least = math.Inf(1)
	for _, damping := range []float64{0, 0.5, 1} {
		t := temper{[...]float64{0.1, 0.1, 0.1}, damping}
		loss, _ := t.judge(classes, outcomes)
		for factor := 4.0; factor > 1.1; {
			before := loss
			for move := range 2 * witnessCount {
				next := t
				if next.Trust[move/2] *= [...]float64{factor, 1 / factor}[move%2]; next.isValid() {
					if own, _ := next.judge(classes, outcomes); own < loss-leastGain {
						t, loss = next, own
					}
				}
			}
			if loss == before {
				factor = math.Sqrt(factor)
			}
		}
		if loss < least {
			best, least = t, loss
		}
	}
	return best, least
}
