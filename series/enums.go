package series

import (
	"github.com/covary-go/covary/internal/enum"
	"github.com/covary-go/covary/internal/series/walk"
)

// A Method is a way to track the covariance.
type Method int

const (
	// Adaptive is a score-driven filter that learns its own hyperparameters as it goes.
	Adaptive Method = iota
	// Walk is a particle filter for a precision matrix that moves at random. It serves a
	// handful of variables.
	Walk
	// EWMA is a Gaussian with an exponentially weighted moving average as its covariance.
	EWMA
	// LedoitWolf is a Gaussian with their nonlinear shrinkage of the last 1,000 rows' covariance,
	// renewed every 21 rows.
	LedoitWolf
)

// Input says what the numbers in a row are.
type Input int

const (
	// Values are modelled as they are.
	Values Input = iota
	// Prices are turned into log returns, as fractions.
	Prices
	// Levels are turned into first differences.
	Levels
)

// Mean says where rows are centred.
type Mean int

const (
	// LearnMean estimates the mean from earlier rows.
	LearnMean Mean = iota
	// ZeroMean takes the mean to be zero.
	ZeroMean
)

// A Mechanism is the distribution of a step of the precision matrix K.
type Mechanism int

const (
	// Isotropic follows a geodesic for an exponential length, in a direction that is uniform in
	// the metric at K, and so does not depend on the variables' units.
	Isotropic = Mechanism(walk.Isotropic)
	// Geodesic does the same in a direction A that is uniform among symmetric matrices.
	Geodesic = Mechanism(walk.Geodesic)
	// Resolvent goes to K (I - δB)⁻¹, where B is K⁻¹A scaled to unit norm.
	Resolvent = Mechanism(walk.Resolvent)
)

// A Proposal is the distribution that the walk's particles draw their steps from.
type Proposal int

const (
	// PriorProposal is the mechanism itself.
	PriorProposal Proposal = iota
	// GuidedProposal leans towards the new row, and weighs the particles to make up for it.
	GuidedProposal
)

// Tails is the distribution of a row, given its covariance.
type Tails int

const (
	// StudentTails is a Student-t whose degrees of freedom are learned.
	StudentTails Tails = iota
	// GaussianTails is a Gaussian.
	GaussianTails
)

// Start says where the walk's particles begin.
type Start int

const (
	// DataStart takes each variable's variance from its first values.
	DataStart Start = iota
	// IdentityStart begins at the identity matrix, with no warm-up.
	IdentityStart
)

// A Quantity is a matrix that follows from the covariance.
type Quantity int

const (
	// CovarianceQuantity is the covariance itself.
	CovarianceQuantity = Quantity(walk.Covariance)
	// CorrelationQuantity is the correlation matrix.
	CorrelationQuantity = Quantity(walk.Correlation)
	// PrecisionQuantity is the inverse of the covariance.
	PrecisionQuantity = Quantity(walk.Precision)
	// PartialCorrelationQuantity is the correlation of each pair given the other variables.
	PartialCorrelationQuantity = Quantity(walk.PartialCorrelation)
	// VolatilityQuantity has the standard deviations on its diagonal, and zeros elsewhere.
	VolatilityQuantity = Quantity(walk.Volatility)
)

var (
	methodNames    = enum.Names[Method]{"adaptive", "walk", "ewma", "ledoit-wolf"}
	inputNames     = enum.Names[Input]{"values", "prices", "levels"}
	meanNames      = enum.Names[Mean]{"learn", "zero"}
	mechanismNames = enum.Names[Mechanism]{"isotropic", "geodesic", "resolvent"}
	proposalNames  = enum.Names[Proposal]{"prior", "guided"}
	tailsNames     = enum.Names[Tails]{"student", "gaussian"}
	startNames     = enum.Names[Start]{"data", "identity"}
	quantityNames  = enum.Names[Quantity]{"cov", "corr", "precision", "partial", "vol"}
)

func (m Method) String() string { return methodNames.String(m) }

// MarshalText implements encoding.TextMarshaler.
func (m Method) MarshalText() ([]byte, error) { return methodNames.Marshal(m) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Method) UnmarshalText(text []byte) error { return methodNames.Unmarshal(m, text) }

func (i Input) String() string { return inputNames.String(i) }

// MarshalText implements encoding.TextMarshaler.
func (i Input) MarshalText() ([]byte, error) { return inputNames.Marshal(i) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (i *Input) UnmarshalText(text []byte) error { return inputNames.Unmarshal(i, text) }

func (m Mean) String() string { return meanNames.String(m) }

// MarshalText implements encoding.TextMarshaler.
func (m Mean) MarshalText() ([]byte, error) { return meanNames.Marshal(m) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Mean) UnmarshalText(text []byte) error { return meanNames.Unmarshal(m, text) }

func (m Mechanism) String() string { return mechanismNames.String(m) }

// MarshalText implements encoding.TextMarshaler.
func (m Mechanism) MarshalText() ([]byte, error) { return mechanismNames.Marshal(m) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (m *Mechanism) UnmarshalText(text []byte) error { return mechanismNames.Unmarshal(m, text) }

func (p Proposal) String() string { return proposalNames.String(p) }

// MarshalText implements encoding.TextMarshaler.
func (p Proposal) MarshalText() ([]byte, error) { return proposalNames.Marshal(p) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Proposal) UnmarshalText(text []byte) error { return proposalNames.Unmarshal(p, text) }

func (t Tails) String() string { return tailsNames.String(t) }

// MarshalText implements encoding.TextMarshaler.
func (t Tails) MarshalText() ([]byte, error) { return tailsNames.Marshal(t) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Tails) UnmarshalText(text []byte) error { return tailsNames.Unmarshal(t, text) }

func (s Start) String() string { return startNames.String(s) }

// MarshalText implements encoding.TextMarshaler.
func (s Start) MarshalText() ([]byte, error) { return startNames.Marshal(s) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Start) UnmarshalText(text []byte) error { return startNames.Unmarshal(s, text) }

func (q Quantity) String() string { return quantityNames.String(q) }

// MarshalText implements encoding.TextMarshaler.
func (q Quantity) MarshalText() ([]byte, error) { return quantityNames.Marshal(q) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (q *Quantity) UnmarshalText(text []byte) error { return quantityNames.Unmarshal(q, text) }
