package track

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
)

// A Reading is the value of a covariate from time T on: a finite Number, or a Level of a categorical
// variable, for which Number is NaN. A missing value is NaN with no Level.
type Reading struct {
	T, Number float64
	Level     string
}

// Missing reports whether the reading has no value.
func (r Reading) Missing() bool { return math.IsNaN(r.Number) && r.Level == "" }

// compareValues puts numbers first, then levels, and a missing value last.
func compareValues(a, b Reading) int {
	rank := func(r Reading) int {
		switch {
		case r.Missing():
			return 2
		case r.Level != "":
			return 1
		}
		return 0
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Number, b.Number), strings.Compare(a.Level, b.Level))
}

// A Covariate is a variable that is measured along a track, as a step function of time.
type Covariate struct {
	Name string
	// Readings are in order of time, and each holds until the next. Read gives one for each point at
	// which the value changes.
	Readings []Reading
}

// upTo counts the readings that are not after t.
func (c Covariate) upTo(t float64) int {
	return sort.Search(len(c.Readings), func(i int) bool { return c.Readings[i].T > t })
}

// At returns the reading that holds at t. Before the first, the value is missing.
func (c Covariate) At(t float64) Reading {
	if n := c.upTo(t); n > 0 {
		return c.Readings[n-1]
	}
	return Reading{T: t, Number: math.NaN()}
}

// Between returns the part of c that gives the same At from one time to another, both included. It shares c's memory.
func (c Covariate) Between(from, to float64) Covariate {
	end := c.upTo(to)
	first := min(max(c.upTo(from)-1, 0), end)
	c.Readings = c.Readings[first:end:end]
	return c
}

// Slice returns the track with only Points[first:end], and the readings that hold for them. It shares t's memory.
func (t Track) Slice(first, end int) Track {
	t.Points = t.Points[first:end:end]
	t.Covariates = slices.Clone(t.Covariates)
	for c, covariate := range t.Covariates {
		if first == end {
			t.Covariates[c].Readings = nil
		} else {
			t.Covariates[c] = covariate.Between(t.Points[0].T, t.Points[end-first-1].T)
		}
	}
	return t
}

// tidyReadings returns the changes of value at some tidy points, given readings in any order, whose
// memory it uses again. Of several readings at one time the least holds, and any beats a missing one.
func tidyReadings(readings []Reading, points []Point) []Reading {
	slices.SortFunc(readings, func(a, b Reading) int {
		if a.T != b.T {
			return cmp.Compare(a.T, b.T)
		}
		return compareValues(a, b)
	})
	rest := slices.CompactFunc(readings, func(a, b Reading) bool { return a.T == b.T })
	changes := readings[:0]
	last := Reading{Number: math.NaN()}
	for _, p := range points {
		current := last
		for len(rest) > 0 && rest[0].T <= p.T {
			current = rest[0]
			rest = rest[1:]
		}
		if compareValues(current, last) != 0 {
			last = current
			last.T = p.T
			changes = append(changes, last)
		}
	}
	if 2*len(changes) < cap(changes) {
		return append([]Reading(nil), changes...)
	}
	return changes
}
