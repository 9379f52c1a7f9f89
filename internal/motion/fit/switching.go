package fit

import (
	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/feature"
)

// switchingPrecision is that of each coefficient of switching, about zero.
const switchingPrecision = 10

// fitSwitching takes a step of Fisher scoring, and leaves the field's mean log tilt as it was, for B to set.
// Each of K fields steps as if the others stood still, which overshoots by K/(K - 1).
func (s *fieldStep) fitSwitching(sums kernel.SwitchingStatistics) {
	score, information := sums.OfField(s.index)
	step := scoringStep{score: score[:], precision: switchingPrecision, old: s.old.Switching[1:], mode: make([]float64, len(feature.SwitchingTerms))}
	step.information = func(a, b int) float64 { return information[a][b] }
	if p := s.PowerPrior; p != nil {
		step.precision += switchingInformation * floats.Sum(p.Support[s.index])
		floats.ScaleTo(step.mode, 1-switchingPrecision/step.precision, p.Member.Emission[s.index].Switching[1:])
	}
	for a := 1; a < feature.NumSwitching; a++ {
		step.terms, step.means = append(step.terms, a), append(step.means, information[0][a]/(information[0][0]+1e-9))
	}
	const reach = 2
	share := 1 - 1/float64(s.Member.Fields)
	for i, change := range step.change(0, reach) {
		s.next.Switching[1+i] += share * change
		s.next.Switching[0] -= share * change * step.means[i]
	}
}

// switchingInformation is about that of one step, for a coefficient of switching.
const switchingInformation = 0.05

// logPriorOfSwitching is Gaussian in a field's coefficients but the constant.
func logPriorOfSwitching(d, mode *model.Dynamics, precision float64) float64 {
	off := floats.Distance(d.Switching[1:], mode.Switching[1:], 2)
	return -precision * off * off / 2
}
