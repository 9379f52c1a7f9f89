package journey

import (
	"cmp"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/mixture"
	"github.com/covary-go/covary/internal/stats"
)

// A Route is a way that many trips take.
type Route struct {
	Name string
	// Origin and Destination index the places, or are None.
	Origin, Destination int
	// Trips counts those that took it, and Length and Duration are their medians.
	Trips, Length, Duration float64
	// Line is the mean of their outlines, and Covariances is theirs about each point of it.
	Line        Line
	Covariances [OutlinePoints]plane.Sym
	Corridor    Corridor
	// Components are Gaussians of outlines, in the atlas's Basis. Those of all the routes make one mixture.
	Components mixture.Mixture
}

// findRoutes clusters the trips, and keeps the clusters that are narrow and busy. The paths are those of the new trips.
func (c *Cutter) findRoutes(paths map[TripSummary]path, old []Route) {
	// Among any number of wanderers, some are alike by chance. Few of those go from one place to another.
	const leastBetweenPlaces = 0.1
	trips := c.Trips.Items
	fewest := max(3, int(math.Ceil(math.Sqrt(float64(len(trips)))/4)))
	if len(trips) < fewest {
		return
	}
	c.Basis = newBasis(trips)
	bundles := slices.DeleteFunc(c.mergeOverlaps(c.narrowClusters()), func(b bundle) bool { return len(b.trips) < fewest || c.isLocal(&b.Route) })
	between := 0
	for _, b := range bundles {
		if b.joinsPlaces() {
			between += len(b.trips)
		}
	}
	if float64(between) < leastBetweenPlaces*float64(len(trips)) {
		return
	}
	for _, b := range withoutFragments(bundles) {
		b.Corridor = c.corridorOf(&b, paths, old)
		b.Trips = 0
		c.Routes = append(c.Routes, b.Route)
	}
	// A route is drawn from its cluster, and counts the strays that lie near it too.
	matcher := NewMatcher(c)
	for _, trip := range trips {
		if route, _ := matcher.RouteOf(&trip.Outline); route != None {
			c.Routes[route].Trips += c.Trips.Weight
		}
	}
	slices.SortStableFunc(c.Routes, func(a, b Route) int { return cmp.Compare(b.Trips, a.Trips) })
	c.Routes = c.Routes[:min(len(c.Routes), MaxRoutes)]
	taken := map[string]int{}
	for i, r := range c.Routes {
		from := cmp.Or(c.PlaceName(r.Origin), c.region(r.Line[0]))
		to := cmp.Or(c.PlaceName(r.Destination), c.region(r.Line[OutlinePoints-1]))
		c.Routes[i].Name = numbered(taken, from+" to "+to, "%s (%d)")
	}
}

// A bundle is a candidate route, with its trips.
type bundle struct {
	Route
	trips []TripSummary
}

func (c *Cutter) narrowClusters() (bundles []bundle) {
	const widest = 0.15 // of its span
	trips := c.Trips.Items
	points := make([]mixture.Point, len(trips))
	for i := range trips {
		points[i] = c.point(&trips[i].Outline)
	}
	components, labels := mixture.Fit(points)
	members := make([][]TripSummary, len(components))
	for i, k := range labels {
		if k >= 0 {
			members[k] = append(members[k], trips[i])
		}
	}
	for k := range components {
		if len(members[k]) < 2 {
			continue
		}
		if b := c.bundleOf(members[k], components[k:k+1]); b.width() < widest*b.Line.span() {
			bundles = append(bundles, b)
		}
	}
	return bundles
}

func (a *Atlas) bundleOf(trips []TripSummary, components mixture.Mixture) bundle {
	r := Route{Components: components}
	share := 1 / float64(len(trips))
	var lengths, durations []float64
	for _, t := range trips {
		lengths, durations = append(lengths, float64(t.Radii)*a.Radius), append(durations, float64(t.Dwells)*a.Dwell)
	}
	r.Length, r.Duration = stats.LowerQuantile(lengths, 0.5), stats.LowerQuantile(durations, 0.5)
	for i := range r.Line {
		for _, t := range trips {
			r.Line[i] = r.Line[i].Add(a.centreOf(t.Outline[i]).Scale(share))
		}
		r.Covariances[i] = plane.Diagonal(a.pitch() * a.pitch() / 12) // that of rounding
		for _, t := range trips {
			r.Covariances[i] = r.Covariances[i].Add(a.centreOf(t.Outline[i]).Sub(r.Line[i]).Outer().Scale(share))
		}
	}
	r.Origin, r.Destination = a.usualPlace(trips, 0), a.usualPlace(trips, OutlinePoints-1)
	return bundle{r, trips}
}

// usualPlace is the commonest at a point of some trips' outlines. It is None if most are at no place.
func (a *Atlas) usualPlace(trips []TripSummary, point int) int {
	counts, placed := make([]int, len(a.Places)), 0
	for _, t := range trips {
		if place := a.PlaceAt(a.centreOf(t.Outline[point])); place != None {
			counts[place]++
			placed++
		}
	}
	if 2*placed <= len(trips) {
		return None
	}
	return slices.Index(counts, slices.Max(counts))
}

func (r *Route) joinsPlaces() bool { return r.Origin != None && r.Destination != None }

// isLocal reports whether a route never leaves its origin, as a move within an anchorage does not.
func (a *Atlas) isLocal(r *Route) bool {
	return r.Origin != None && !slices.ContainsFunc(r.Line[:], func(at plane.Vec) bool { return !a.Places[r.Origin].holds(at) })
}

// width is the root mean square distance of its trips' points from its own.
func (r *Route) width() float64 {
	sum := 0.0
	for _, covariance := range r.Covariances {
		sum += covariance.Trace()
	}
	return math.Sqrt(sum / OutlinePoints)
}
