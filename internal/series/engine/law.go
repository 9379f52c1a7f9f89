package engine

// A Law is what a forecast says beyond its covariance: the tails of a row, and how a row moves the
// volatility of later ones. Package paths draws from it.
type Law struct {
	// Degrees is those of a row's Student-t, over 2, and infinite for a Gaussian.
	Degrees float64
	// Jumps has an entry for each variable, or is nil. At most one variable jumps in a row.
	Jumps []Jump
	// Scale sums to the change in the log volatility of all variables together, and Market to a
	// further change in that of the market, which is the sum of the standardised variables.
	Scale, Market [Terms]Term
	// MaxScore bounds what a row feeds into a term, and MaxStep its step in the log volatility.
	MaxScore, MaxStep float64
}

// A Jump is an occasional move of one variable alone.
type Jump struct {
	// Chance is per row, and Share is the part of the variable's variance that its jumps make.
	Chance, Share float64
}

// Terms is the number of speeds at which a change in volatility fades.
const Terms = 3

// A Term follows h ← Persistence h + the sum of each gain times its source. The sources have a mean of about zero.
type Term struct {
	Persistence float64
	// The gains on the mean of the variables' marginal scores, on the score of all scales
	// together, on the market's score beyond that, and on the mean signed value.
	Own, Common, Market, Leverage float64
}

// A Lawful is an Engine whose rows are not independent Gaussians.
type Lawful interface {
	// Law describes the rows from the next on. It changes nothing that a later call can see.
	Law() Law
}
