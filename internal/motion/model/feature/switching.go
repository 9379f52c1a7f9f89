package feature

// SwitchingTerms are the numbers that the log odds of entering a field are linear in. Each is one that
// the emission has too.
var SwitchingTerms = [...]SwitchingTerm{
	{FromCovariate, logSpeed},
	{FromCovariate, LogInterval},
	{FromCovariate, logPreviousInterval},
	{FromCovariate, logLast},
	{FromCovariate, logAlong},
	{FromCovariate, logAcross},
	{FromDirection, 0},
	{FromDirection, 1},
	{FromHeadingRegressor, lastAlong},
	{FromHeadingRegressor, lastAcross},
}

// NumSwitching counts the coefficients. The first is a constant.
const NumSwitching = 1 + len(SwitchingTerms)

// MaxLogTilt bounds the logarithm of the factor on a field's odds, either way.
const MaxLogTilt = 12

// A SwitchingTerm is an entry of one of the lists of features.
type SwitchingTerm struct {
	Source Source
	Index  int
}

// A Source is a list of features.
type Source int

// The sources.
const (
	FromCovariate Source = iota
	FromDirection
	FromHeadingRegressor
)

// Name is that of its entry.
func (t SwitchingTerm) Name() string {
	switch t.Source {
	case FromCovariate:
		return Covariates[t.Index].Name
	case FromDirection:
		return [...]string{"direction x", "direction y"}[t.Index]
	}
	return HeadingRegressors[t.Index].Name
}

// Of is its value, among those of a step.
func (t SwitchingTerm) Of(covariates *[NumCovariates]float64, h *Heading) float64 {
	switch t.Source {
	case FromCovariate:
		return covariates[t.Index]
	case FromDirection:
		return [...]float64{h.Direction.X, h.Direction.Y}[t.Index]
	}
	return h.Regressors[t.Index]
}
