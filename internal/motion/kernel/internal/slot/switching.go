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

// A step's work for them: the derivative by a field's log tilt, and the information about it.
const TiltScore, TiltInformation = 0, 1

// OfTerm is the place of a switching term in a step's record.
func OfTerm(t feature.SwitchingTerm) int {
	return t.Index + [...]int{feature.FromCovariate: Covariate, feature.FromDirection: Direction, feature.FromHeadingRegressor: HeadingRegressor}[t.Source]
}
