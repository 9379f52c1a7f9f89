package slot

import "github.com/covary-go/covary/internal/motion/model/feature"

// BlockPaths is how many sample paths lie in a block. A block has a row of them for each slot.
const BlockPaths = 16

// The slots of a path. Lengths are in the model's unit, and velocities in that a median interval.
const (
	// PathPlace is the way from the start. On the sphere it is longitude and latitude times the radius.
	PathPlace        = 0
	PathLatitude     = PathPlace + 2 // cosine and sine
	PathVelocity     = PathLatitude + 2
	PathSmoothed     = PathVelocity + 2
	PathSlow         = PathSmoothed + 2
	PathChange       = PathSlow + 2
	PathAcceleration = PathChange + 2*feature.Lags   // by covariate
	PathCell         = PathAcceleration + Covariates // column and row, with their fractions
	PathOffset       = PathCell + 2                  // from a reference, east and north
	PathRoot         = PathOffset + 2                // space for the heading terms
	PathSwitching    = PathRoot + 3                  // by term

	// The rest is the emission of the next step: at its place, and for its field.
	PathMean               = PathSwitching + Switchings - 1
	PathNoise              = PathMean + 2
	PathAutoregression     = PathNoise + 3
	PathScaleCoefficient   = PathAutoregression + 2*Regressors
	PathLogScale           = PathScaleCoefficient + Covariates
	PathInverseFreedom     = PathLogScale + 1
	PathHeadingCoefficient = PathInverseFreedom + 1
	PathElongation         = PathHeadingCoefficient + HeadingRegressors
	Path                   = PathElongation + Elongations
)

// PathNode is how many slots, from PathMean, vary with place. A table gives each node PathNodeRoom.
const PathNode, PathNodeRoom = PathAutoregression - PathMean, 8

// The slots of a path's draw for one step.
const (
	DrawDirection   = 0
	DrawExponential = DrawDirection + 2
	Draw            = DrawExponential + 1
)

// The numbers that all paths share in one step.
const (
	SharedIntervals = iota
	SharedFloor
	SharedFade
	SharedLeastSize
	SharedAccelerationGuess
	SharedVelocityWeight
	SharedSmoothedWeight
	SharedSlowWeight
	SharedChangeWeight
	SharedMaxSpeed
	SharedNoiseFactor
	SharedCurvature // one over the sphere's radius
	SharedCovariate // its value if it is of the clock, and a new step's weight if it has a rate

	// A place's cell is SharedStart + place times SharedCells, up to SharedLastCell. A column beyond
	// either SharedSeam goes round the globe.
	SharedStart    = SharedCovariate + Covariates
	SharedCells    = SharedStart + 2
	SharedLastCell = SharedCells + 2
	SharedSeam     = SharedLastCell + 2
	Shared         = SharedSeam + 2
)
