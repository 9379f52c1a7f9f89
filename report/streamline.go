package report

import (
	"cmp"
	"math"
	"slices"
)

// A streamline follows a field's mean velocity or, if it is TwoWay, the axis of its ellipses.
type streamline struct {
	TwoWay bool `json:"twoWay"`
	// Weight, from 0 to 1, grows with the traffic along it.
	Weight float64 `json:"weight"`
	Points line    `json:"points"`
	// Colours has one for each segment.
	Colours []ink `json:"colours"`
}

// A site is a cell in which a field is drawn.
type site struct {
	flow *flow
	cell int
}

// sites lists the cells that hold a share of some fields' traffic, busiest first.
func sites(flows []*flow, share float64) (list []site) {
	total := 0.0
	for _, f := range flows {
		for n, passes := range f.passes {
			if passes >= f.least {
				list, total = append(list, site{f, n}), total+passes
			}
		}
	}
	slices.SortStableFunc(list, func(a, b site) int { return cmp.Compare(b.flow.passes[b.cell], a.flow.passes[a.cell]) })
	left := share * total
	for i, at := range list {
		if left -= at.flow.passes[at.cell]; left < 0 {
			return list[:i+1]
		}
	}
	return list
}

// A crowd is the points of the streamlines so far, in buckets as wide as their spacing.
type crowd struct {
	spacing float64
	buckets map[[2]int][]headed
	// merit, from 0 to 1, says how well a line would show the traffic. It needs more to start than to go on.
	merit func(headed) float64
}

type headed struct{ place, heading vec }

func (c *crowd) bucket(p vec) [2]int { return [2]int{int(p.X / c.spacing), int(p.Y / c.spacing)} }

// near reports whether a line passes within a share of the spacing, going much the same way. Lines
// that cross or oppose each other may come close, so that two-way routes show both ways.
func (c *crowd) near(p headed, share float64) bool {
	centre := c.bucket(p.place)
	for i := range 9 {
		for _, q := range c.buckets[[2]int{centre[0] + i%3 - 1, centre[1] + i/3 - 1}] {
			if q.heading.Dot(p.heading) > 0.75 && q.place.Sub(p.place).Norm() < share*c.spacing {
				return true
			}
		}
	}
	return false
}

// streamlines spaces lines evenly, after Jobard and Lefer, but starts each in the busiest cell that is
// still free.
func (s *scene) streamlines(from []site, spacing float64, merit func(headed) float64) (lines []streamline) {
	c := crowd{spacing, map[[2]int][]headed{}, merit}
	heaviest := 0.0
	for _, at := range from {
		f, start := at.flow, s.lattice.Place(at.cell)
		here := s.lawAt(f, start)
		l := streamline{TwoWay: !here.steady()}
		seed := headed{start, here.course(l.TwoWay, vec{})}
		if f.still || c.near(seed, 1) || merit(seed) < 0.85 {
			continue
		}
		points := s.follow(f, &c, seed, l.TwoWay, 1, nil)
		if len(points) == 0 {
			continue
		}
		back := s.follow(f, &c, seed, l.TwoWay, -1, points)
		slices.Reverse(back)
		if points = append(back[:max(0, len(back)-1)], points...); float64(len(points))*strideOf(spacing) < 2.2*spacing {
			continue
		}
		for _, p := range points {
			c.buckets[c.bucket(p.place)] = append(c.buckets[c.bucket(p.place)], p)
			if l.TwoWay {
				c.buckets[c.bucket(p.place)] = append(c.buckets[c.bucket(p.place)], headed{p.place, p.heading.Scale(-1)})
			}
			l.Points, l.Weight = append(l.Points, p.place), l.Weight+s.sample(f.passes, p.place)/float64(len(points))
		}
		l.Points = l.Points.simplified(0.1)
		for i, p := range l.Points[1:] {
			l.Colours = append(l.Colours, s.colourOf(f, p, p.Sub(l.Points[i]), !l.TwoWay))
		}
		lines, heaviest = append(lines, l), max(heaviest, l.Weight)
	}
	for i := range lines {
		lines[i].Weight = significant(math.Sqrt(lines[i].Weight/heaviest), 2)
	}
	return lines
}

func strideOf(spacing float64) float64 { return min(spacing/4, 6) }

// follow takes midpoint steps with the field (sign 1) or against it (-1). It stops where the data
// does, where it has no course, at a sink, near another line, and before it meets itself or its other half.
func (s *scene) follow(f *flow, c *crowd, seed headed, twoWay bool, sign float64, half []headed) (points []headed) {
	p, here, stride := seed.place, seed, strideOf(c.spacing)
	recent := int(1.5 * c.spacing / stride)
	for len(points) < 600 && s.view.holds(p) && s.sample(f.passes, p) >= 0.7*f.least {
		l := s.lawAt(f, p)
		first := l.course(twoWay, here.heading)
		l = s.lawAt(f, p.Add(first.Scale(sign*stride/2)))
		here = headed{p, l.course(twoWay, first)}
		touches := func(q headed) bool { return q.place.Sub(p).Norm() < 0.6*c.spacing }
		if here.heading.Dot(first) < 0.98 || c.merit(here) < 0.45 || c.near(here, 0.55) || slices.ContainsFunc(points[:max(0, len(points)-recent)], touches) ||
			slices.ContainsFunc(half[min(len(half), recent):], touches) {
			break
		}
		points, p = append(points, here), p.Add(here.heading.Scale(sign*stride))
	}
	return points
}

// An ellipse is one standard deviation of a field's velocity at a place, to the scene's ellipseScale.
type ellipse struct {
	Colour ink     `json:"colour"`
	Centre vec     `json:"centre"`
	Major  float64 `json:"major"`
	Minor  float64 `json:"minor"`
	Angle  float64 `json:"angle"`
}

// typicalEllipse is a major semi-axis, in the view, that three in four are under.
const typicalEllipse = 19

// chooseEllipseScale picks one scale for every field, at which most ellipses are large enough to
// read and too small to hide the lines.
func (s *scene) chooseEllipseScale() {
	var majors []float64
	for _, at := range sites(s.flows, 0.7) {
		large, _ := s.lawAt(at.flow, s.lattice.Place(at.cell)).covariance.Eigenvalues()
		majors = append(majors, math.Sqrt(large))
	}
	s.ellipseScale = 1
	if _, typical := quantiles(majors, 0, 0.75); typical > 0 {
		s.ellipseScale = typicalEllipse / typical
	}
}

// ellipses places as many as fit with a gap between them, busiest cells first. They are magnified
// beyond the scene's scale.
func (s *scene) ellipses(from []site, gap, magnify float64) (placed []ellipse) {
	for _, at := range from {
		p := s.lattice.Place(at.cell)
		l := s.lawAt(at.flow, p)
		colour := s.colourOf(at.flow, p, l.velocity, l.steady())
		large, small := l.covariance.Eigenvalues()
		scale := magnify * s.ellipseScale
		e := ellipse{colour, p, significant(scale*math.Sqrt(large), 3), significant(scale*math.Sqrt(max(small, 0)), 3), significant(l.covariance.Angle(), 3)}
		if e.Major < viewSide && !slices.ContainsFunc(placed, func(other ellipse) bool { return other.Centre.Sub(p).Norm() < gap+other.Major+e.Major }) {
			placed = append(placed, e)
		}
	}
	return placed
}

// marks are the lines and ellipses of one map.
type marks struct {
	Lines    []streamline `json:"lines"`
	Ellipses []ellipse    `json:"ellipses"`
}

// overview has the marks of all fields together. Where there are many, the quieter give way, and
// are left to their own maps.
func (s *scene) overview() marks {
	from, spacing, merit := sites(s.flows, 1), 19.0, anyWay
	if s.coloursByHeading() {
		from, spacing, merit = sites(s.flows, 0.8), 22, s.prevailing()
	}
	ellipses := slices.DeleteFunc(s.ellipses(from, 2*spacing, 1), func(e ellipse) bool { return s.coloursByHeading() && e.Major > 3*typicalEllipse })
	return marks{s.streamlines(from, spacing, merit), ellipses}
}

func anyWay(headed) float64 { return 1 }

// alone has the marks of one field, coarser by a factor for a small map.
func (s *scene) alone(f *flow, coarse float64) marks {
	from := sites([]*flow{f}, 1)
	return marks{s.streamlines(from, 19*coarse, anyWay), s.ellipses(from, 34*coarse, math.Sqrt(coarse))}
}
