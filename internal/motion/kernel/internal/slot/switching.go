package slot

import "github.com/covary-go/covary/internal/motion/model/feature"

// Switchings is the number of a field's coefficients of switching.
const Switchings = feature.NumSwitching

// A field's sums for them.
const (
	SumSwitchingScore       = 0
	SumSwitchingInformation = SumSwitchingScore + Switchings // for each Pair of terms
	SwitchingSums           = SumSwitchingInformation + Switchings*(Switchings+1)/2
)

// A step's work for them: the derivative by a field's log tilt, the information about it, and the probability
// of entering the field that the transitions alone give.
const TiltScore, TiltInformation, TiltExpected = 0, 1, 2

// EffectSums counts a field's sums for the effects of some terms: that of TiltExpected, and then for each term
// its score and its information with those up to itself.
func EffectSums(terms int) int { return 1 + terms + terms*(terms+1)/2 }

// OfTerm is the place of a switching term in a step's record.
func OfTerm(t feature.SwitchingTerm) int {
	return t.Index + [...]int{feature.FromCovariate: Covariate, feature.FromDirection: Direction, feature.FromHeadingRegressor: HeadingRegressor}[t.Source]
}
