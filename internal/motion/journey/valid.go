package journey

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// IsValid reports whether an atlas is one that Learn could have made.
func (a *Atlas) IsValid() bool {
	valid := a.Thresholds.IsValid() && len(a.Places) <= MaxPlaces &&
		len(a.Events.Items) <= MaxEvents && isAmount(a.Events.Weight-1) &&
		len(a.Trips.Items) <= MaxTrips && isAmount(a.Trips.Weight-1)
	for _, p := range a.Places {
		valid = valid && isAmount(p.Centre.Norm(), p.Starts, p.Ends, p.Stops, p.Stay) && p.Covariance.Scale(1/(a.Radius*a.Radius)).IsPositive()
	}
	valid = valid && len(a.Routes) <= MaxRoutes && a.Basis.isValid() &&
		a.Ranks.Stops.IsValid() && a.Ranks.Trips.IsValid() && a.Ranks.Stopping > 0 && a.Ranks.Stopping < 1
	for i := range a.Routes {
		valid = valid && a.Routes[i].isValid(len(a.Places)) && len(a.Trips.Items) > 0
	}
	for _, e := range a.Events.Items {
		valid = valid && e.Cell.isValid() && e.Kind <= Mooring && isAmount(float64(e.Dwells)) && e.isStop() == (e.Dwells > 0)
	}
	for _, t := range a.Trips.Items {
		valid = valid && t.Outline.IsValid() && isAmount(float64(t.Radii), float64(t.Dwells))
	}
	return valid
}

func (r *Route) isValid(places int) bool {
	valid := min(r.Origin, r.Destination) >= None && max(r.Origin, r.Destination) < places &&
		isAmount(r.Trips, r.Length, r.Duration) && isAmount(r.Corridor.Deviations[:]...) &&
		len(r.Components) > 0 && len(r.Components) <= MaxTrips && r.Components.IsValid()
	for _, at := range slices.Concat(r.Line[:], r.Corridor.Centre[:]) {
		valid = valid && isAmount(at.Norm())
	}
	return valid
}

func (b *Basis) isValid() bool {
	valid := floats.Norm(b.Mean[:], math.Inf(1)) <= 2*MaxCell
	for _, axis := range b.Axes {
		valid = valid && floats.Norm(axis[:], 2) <= 1
	}
	return valid
}

// IsValid reports whether its cells are in range.
func (o *Outline) IsValid() bool {
	valid := true
	for _, cell := range o {
		valid = valid && cell.isValid()
	}
	return valid
}

func (c Cell) isValid() bool {
	return math.Abs(float64(c.X)) <= MaxCell && math.Abs(float64(c.Y)) <= MaxCell
}

// isAmount reports whether numbers are finite, and not negative.
func isAmount(numbers ...float64) bool {
	for _, x := range numbers {
		if !(x >= 0 && x < 1e150) {
			return false
		}
	}
	return true
}
