package report

import "slices"

// A rose has the traffic in each of sixteen directions, for each cell of the lattice.
type rose [16][]float64

func (s *scene) newRose() (r rose) {
	for i := range r {
		r[i] = make([]float64, s.lattice.Nodes())
	}
	for _, f := range s.flows {
		for n, passes := range f.passes {
			if passes == 0 || f.still {
				continue
			}
			l := s.lawAt(f, s.lattice.Place(n))
			axis := l.course(true, vec{}).Scale(0.5)
			for _, way := range []vec{l.course(false, vec{}), axis, axis.Scale(-1)} {
				middle := sector(way, len(r))
				for offset, weight := range []float64{1, 3, 4, 3, 1} {
					r[(middle+len(r)+offset-2)%len(r)][n] += weight * passes * way.Norm()
				}
			}
		}
	}
	for i := range r {
		for range 4 {
			s.blur(r[i])
		}
	}
	return r
}

// prevailing returns a measure of how far a heading stands out in the traffic at a place: it is 1
// for the main ways through, and less for rare ones and for those that veer off a main one. Many
// fields may fan out around one current, and a line for each would hide it.
func (s *scene) prevailing() func(headed) float64 {
	r := s.newRose()
	return func(h headed) float64 {
		var here [len(r)]float64
		ahead := sector(h.heading, len(r))
		for i := range here { // turned so that the heading is at 3
			here[i] = s.sample(r[(ahead+len(r)+i-3)%len(r)], h.place)
		}
		return here[3] / max(slices.Max(here[:7]), 0.3*slices.Max(here[:]), 1e-300)
	}
}
