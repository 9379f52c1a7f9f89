package model

import (
	"errors"
	"fmt"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/internal/motion/model/feature"
)

// A Spec is the specification of a model: its size, and which terms it has.
type Spec struct {
	Grid   grid.Grid
	Fields int
	// Autoregressive is whether a step's mean and noise follow the track's past, and Timed whether its
	// noise follows its duration.
	Autoregressive, Timed bool
	// Heading is whether an autoregressive model also has the terms in the heading's frame.
	Heading bool
	// Switching is whether the transitions of a model with those terms follow the track's past too.
	Switching bool
	Student   bool
	// LocalFlow is whether the Flow is fitted by local likelihood.
	LocalFlow bool
	// Behavioural is whether the fields are states that ignore place and compass heading. Of the heading terms,
	// they have a constant mean along the track, and noise along and across it.
	Behavioural bool
	// Design has any covariates that tilt the transitions, by a member's Effects. Behavioural states always have one.
	Design *exogenous.Design
}

// States counts what a step can follow: each field, and then the start of a track.
func (s *Spec) States() int { return s.Fields + 1 }

// NumCovariates bounds the indices of the Covariates.
func (s *Spec) NumCovariates() int {
	if s.Heading {
		return feature.NumCovariates
	}
	return feature.NumIsotropic
}

// Covariates lists the indices of the scale covariates that are in use.
func (s *Spec) Covariates() (used []int) {
	for c, covariate := range feature.Covariates[:s.NumCovariates()] {
		if covariate.Timed && s.Timed || !covariate.Timed && s.Autoregressive && !s.Behavioural {
			used = append(used, c)
		}
	}
	return used
}

// ValidateTerms checks that each term has those that it needs.
func (s *Spec) ValidateTerms() error {
	switch {
	case s.Switching && (!s.Heading || s.Behavioural):
		return errors.New("its switching follows heading terms that it lacks")
	case s.Behavioural && (!s.Heading || s.Design == nil || s.Fields > MaxStates):
		return errors.New("its states are incomplete")
	}
	return s.Design.Validate()
}

// A Size is a number of fields, and of nodes along the grid's longer side.
type Size struct{ Fields, Nodes int }

// Trials are the sizes that were tried, in order, and the mean log density of held-out steps under each.
type Trials struct {
	Sizes  []Size
	Scores []float64
}

// GridSizes are the numbers of nodes a side that held-out tracks choose among.
var GridSizes = []int{6, 9, 13, 18, 25, 35}

// Limits on a model's size.
const (
	MaxFields  = 128
	MaxNodes   = 256 // along a side
	MaxMembers = 32
	MaxStates  = 8 // behavioural
	// maxValues bounds nodes times fields times (fields + 40), which is about what a pass sums.
	maxValues = 1 << 24
)

// Validate refuses a size whose square grid would be past the limits.
func (s Size) Validate() error {
	switch {
	case s.Fields < 1 || s.Fields > MaxFields:
		return fmt.Errorf("%d fields: there must be 1 to %d", s.Fields, MaxFields)
	case s.Nodes < 2 || s.Nodes > MaxNodes:
		return fmt.Errorf("a grid of %d: it must have 2 to %d nodes along a side", s.Nodes, MaxNodes)
	case s.Nodes*s.Nodes*s.Fields*(s.Fields+40) > maxValues:
		return fmt.Errorf("%d fields on a grid of %d is too large: the limit on grid x grid x fields x (fields + 40) is %d", s.Fields, s.Nodes, maxValues)
	}
	return nil
}
