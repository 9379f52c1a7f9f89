package motion

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/enum"
	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
)

// Options are the settings of a fit. The zero value of each is its default.
type Options struct {
	// Fields is the number of velocity fields, and Grid that of nodes along the scene's longer side.
	// By default both are chosen on held-out tracks.
	Fields, Grid int
	// States, in place of Fields, is a number of behavioural states, or AutoStates. They ignore place and compass
	// heading, are numbered from the slowest, and have one member, which is the same for any Seed.
	States int
	// Covariates names what starting and switching depend on: Hour, Weekday, Season, or any of the tracks' Covariates.
	Covariates []string
	// Zone is the name of a time zone, such as Europe/Lisbon, or an offset, such as +02:00, for the hour and the
	// weekday. By default they are in solar time for degrees, and otherwise in UTC.
	Zone string
	// Members is the number of restarts that are pooled.
	Members    int
	Covariance CovarianceForm
	Solver     Solver
	// NoMemory makes a step depend on its place and field alone.
	NoMemory bool
	Tails    Tails
	// PriorStrength is the prior's weight on the covariance at each node, in steps. Off removes it.
	PriorStrength float64
	// Iterations bounds the passes of the final fit. The default is 40, falling to 10 as the fields
	// or the steps grow many.
	Iterations int
	// Tolerance is the gain in nats a step under which the fit stops. Off runs every iteration.
	Tolerance float64
	// MaxGap is the longest time between points that does not split a track. By default it is ten
	// median intervals.
	MaxGap  float64
	Seed    uint64
	Threads int
	// MemoryLimit, in bytes, bounds what the fit holds beside its source: steps past it go to disk, at
	// 76 bytes each or 148 with the heading terms, and the model is the same. The default is half of what the machine, or its
	// container, has. Package spool reads files under the same limit.
	MemoryLimit int64
	// SpillDir takes those steps, in a file with no name. The default is $TMPDIR, or /var/tmp.
	SpillDir string
	// Checkpoint names a file in which the fit saves its state as it goes. If the file exists the fit
	// resumes from it, and ends in the same model. Remove it once the model is safe.
	Checkpoint string
	// Progress, if set, is called as the fit goes on.
	Progress func(Progress) `json:"-"`
}

// Off sets an option whose default is not zero to zero.
const Off = -1

// AutoStates has the fit choose from one to four States.
const AutoStates = -1

// The covariates that come from dates.
const Hour, Weekday, Season = "hour", "weekday", "season"

// CovariateColumns lists those of some covariates that are columns, for track.ReadOptions.
func CovariateColumns(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !exogenous.KindOf(name).IsColumn() })
}

// Defaults of Options.
const (
	DefaultPriorStrength = fit.DefaultNoiseWeight
	DefaultTolerance     = 2e-4
)

// A CovarianceForm says whether a field's covariance varies over space.
type CovarianceForm int

// The forms of covariance.
const (
	NodeCovariance CovarianceForm = iota
	GlobalCovariance
)

var covarianceNames = enum.Names[CovarianceForm]{"node", "global"}

func (c CovarianceForm) String() string { return covarianceNames.String(c) }

// MarshalText gives the form's name.
func (c CovarianceForm) MarshalText() ([]byte, error) { return covarianceNames.Marshal(c) }

// UnmarshalText takes the form's name.
func (c *CovarianceForm) UnmarshalText(text []byte) error { return covarianceNames.Unmarshal(c, text) }

// A Solver finds the covariances at the nodes. All reach one optimum.
type Solver int

// The solvers.
const (
	// MM steps to a geodesic midpoint in closed form, and needs no step size.
	MM Solver = iota
	// Gradient is projected gradient ascent.
	Gradient
	// Newton uses second derivatives.
	Newton
	// Fisher is Newton's method with first derivatives only.
	Fisher
)

var solverNames = enum.Names[Solver]{MM: "mm", Gradient: "gradient", Newton: "newton", Fisher: "fisher"}

func (s Solver) String() string { return solverNames.String(s) }

// MarshalText gives the solver's name.
func (s Solver) MarshalText() ([]byte, error) { return solverNames.Marshal(s) }

// UnmarshalText takes the solver's name.
func (s *Solver) UnmarshalText(text []byte) error { return solverNames.Unmarshal(s, text) }

// Tails is the distribution of a step's noise.
type Tails int

// The distributions of noise. The Student-t's degrees of freedom are learned for each field.
const (
	Student Tails = iota
	Gaussian
)

var tailNames = enum.Names[Tails]{"student", "gaussian"}

func (t Tails) String() string { return tailNames.String(t) }

// MarshalText gives the distribution's name.
func (t Tails) MarshalText() ([]byte, error) { return tailNames.Marshal(t) }

// UnmarshalText takes the distribution's name.
func (t *Tails) UnmarshalText(text []byte) error { return tailNames.Unmarshal(t, text) }

// Validate reports an option that is out of range, or past a limit.
func (o *Options) Validate() error {
	isAmount := func(x float64) bool { return x >= 0 && !math.IsInf(x, 0) }
	switch {
	case o.Members < 0 || o.Members > model.MaxMembers:
		return fmt.Errorf("%d members: there must be 1 to %d", o.Members, model.MaxMembers)
	case o.States < AutoStates || o.States > model.MaxStates:
		return fmt.Errorf("%d states: there must be 1 to %d", o.States, model.MaxStates)
	case o.States != 0 && (o.Fields != 0 || o.Members > 1 || o.NoMemory):
		return errors.New("states take the place of fields, have one member, and need their memory of the last heading")
	case len(o.Covariates) > exogenous.MaxVariables-1:
		return fmt.Errorf("%d covariates: the limit is %d", len(o.Covariates), exogenous.MaxVariables-1)
	case len(slices.Compact(slices.Sorted(slices.Values(o.Covariates)))) < len(o.Covariates):
		return errors.New("a covariate is named twice")
	case o.Iterations < 0:
		return errors.New("the iterations must be positive")
	case !isAmount(o.PriorStrength) && o.PriorStrength != Off || o.PriorStrength > 1e12:
		return errors.New("the prior strength must be from 0 to 1e12")
	case !isAmount(o.Tolerance) && o.Tolerance != Off:
		return errors.New("the tolerance must be a number, and not negative")
	case o.MemoryLimit < 0:
		return errors.New("the memory limit must be positive")
	case !isAmount(o.MaxGap):
		return errors.New("the longest gap must be a positive number")
	case !covarianceNames.Has(o.Covariance) || !solverNames.Has(o.Solver) || !tailNames.Has(o.Tails):
		return errors.New("the covariance form, solver or tails is not one of the constants")
	}
	if _, err := exogenous.ParseClock(o.Zone, false); err != nil {
		return err
	}
	return model.Size{Fields: cmp.Or(o.Fields, 1), Nodes: cmp.Or(o.Grid, 2)}.Validate()
}

// request fills in the defaults that do not depend on the tracks.
func (o *Options) request() fit.Request {
	solvers := [...]fit.NoiseSolver{MM: fit.MM{}, Gradient: fit.Gradient{}, Newton: fit.Newton{Exact: true}, Fisher: fit.Newton{}}
	q := fit.Request{
		Settings: fit.Settings{
			Global:      o.Covariance == GlobalCovariance,
			Solver:      solvers[o.Solver],
			NoiseWeight: max(cmp.Or(o.PriorStrength, DefaultPriorStrength), 0),
			Iterations:  o.Iterations,
			Tolerance:   max(cmp.Or(o.Tolerance, DefaultTolerance), 0),
		},
		Size: model.Size{Fields: o.Fields, Nodes: o.Grid}, Members: o.Members, MaxGap: o.MaxGap,
		Autoregressive: !o.NoMemory, Student: o.Tails == Student, Seed: o.Seed,
		Covariates: o.Covariates, Zone: o.Zone,
	}
	if o.States != 0 {
		q.Behavioural, q.Fields = true, max(o.States, 0)
		q.Seed = 0
	}
	return q
}
