package journey

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/mixture"
)

// A Matcher sets trips and stops against an atlas. It is safe to share.
type Matcher struct {
	*Cutter
	// mixture joins the routes' components, and routes has the route of each.
	mixture mixture.Mixture
	routes  []int
	// lines and logSpeeds are those of the atlas's trips, and stops those of its events that are stops.
	lines     []Line
	logSpeeds []float64
	stops     []Event
	// stopIndices finds those by their bare form.
	stopIndices map[Event][]int
}

// NewMatcher is nil for a model that has no atlas.
func NewMatcher(c *Cutter) *Matcher {
	if c == nil {
		return nil
	}
	m := &Matcher{Cutter: c, lines: make([]Line, len(c.Trips.Items))}
	for route, r := range c.Routes {
		m.mixture = append(m.mixture, r.Components...)
		m.routes = append(m.routes, slices.Repeat([]int{route}, len(r.Components))...)
	}
	for i := range m.lines {
		m.lines[i] = c.lineOf(&c.Trips.Items[i].Outline)
		m.logSpeeds = append(m.logSpeeds, c.Trips.Items[i].logSpeed())
	}
	m.stops, m.stopIndices = stopsIn(c.Events.Items), map[Event][]int{}
	for i, e := range m.stops {
		m.stopIndices[e.bare()] = append(m.stopIndices[e.bare()], i)
	}
	return m
}

// RouteOf gives the index of a trip's likeliest route, and its probability against the other routes.
// They are None and NaN if the trip does not keep near that route.
func (m *Matcher) RouteOf(o *Outline) (route int, probability float64) {
	const furthest = 0.25 // of the route's span, in root mean square
	if len(m.mixture) == 0 {
		return None, math.NaN()
	}
	scores, posterior := m.Basis.project(o), make([]float64, len(m.mixture))
	route = m.routes[m.mixture.Posterior(posterior, &scores)]
	own, usual := m.lineOf(o), &m.Routes[route].Line
	if !(math.Sqrt(own.squaredDistance(usual, math.Inf(1))/OutlinePoints) <= furthest*usual.span()) {
		return None, math.NaN()
	}
	for k, p := range posterior {
		if m.routes[k] == route {
			probability += p
		}
	}
	return route, min(probability, 1)
}
