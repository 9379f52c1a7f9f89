package motion

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/track"
)

// evidence is what a model makes of each step of a track.
type evidence struct {
	scores []em.Score
	// remote is the remoteness of each step's end.
	remote []float64
}

func gatherEvidence(f *em.Filter, r *remoteness, points []track.Point) (e evidence) {
	e.gather(f, r, new(em.State), points)
	return e
}

// gather replaces e by the evidence of a track's next points.
func (e *evidence) gather(f *em.Filter, r *remoteness, state *em.State, points []track.Point) {
	f.WithFlow = true
	e.scores, e.remote = f.Advance(slices.Grow(e.scores[:0], len(points)), state, points), slices.Grow(e.remote[:0], len(points))
	for i := range e.scores {
		e.remote = append(e.remote, r.at(f.Scene.Chart.In(points[e.scores[i].Point].Place())))
	}
}

// A trait is a way in which a step can be odd.
type trait int

const (
	unforeseen trait = iota // its surprise given the track's past
	outOfPlace              // its surprise given the place
	remote
	faulty
	traitCount
)

// A profile has each trait of each step. A fault has no other trait, so that faults hide nothing.
type profile [][traitCount]float64

func (c *calibration) appendProfile(p profile, scene *em.Scene, e evidence) profile {
	p = slices.Grow(p, len(e.scores))
	for i := range e.scores {
		var traits [traitCount]float64
		if s := &e.scores[i]; s.Fault {
			traits[faulty] = 1
		} else {
			traits[unforeseen] = c.GivenPast.surprise(givenPast(scene, s))
			traits[outOfPlace] = c.GivenPlace.surprise(givenPlace(scene, s))
			traits[remote] = e.remote[i]
		}
		p = append(p, traits)
	}
	return p
}

// stretchSteps is the length of a worst stretch.
const stretchSteps = 5

// worst finds the steps in a row that have the most of a trait, and their mean.
func (p profile) worst(of trait) (first, end int, mean float64) {
	steps, sum, most := min(stretchSteps, len(p)), 0.0, math.Inf(-1)
	for i := range p {
		if sum += p[i][of]; i >= steps {
			sum -= p[i-steps][of]
		}
		if i >= steps-1 && sum > most {
			most, end = sum, i+1
		}
	}
	return end - steps, end, most / float64(steps)
}

func (p profile) sum(of trait) (sum float64) {
	for i := range p {
		sum += p[i][of]
	}
	return sum
}

// A measure sums up a trait over a track.
type measure int

const (
	meanUnforeseen measure = iota
	worstUnforeseen
	// With memory, a track run backwards is as predictable as the original. The next two catch it.
	meanOutOfPlace
	firstOutOfPlace
	worstOutOfPlace
	worstRemote
	faults
	measureCount
)

var traitOf = [measureCount]trait{unforeseen, unforeseen, outOfPlace, outOfPlace, outOfPlace, remote, faulty}

type measures [measureCount]float64

func (p profile) measures() (m measures) {
	m[meanUnforeseen], m[meanOutOfPlace] = p.sum(unforeseen)/float64(len(p)), p.sum(outOfPlace)/float64(len(p))
	m[firstOutOfPlace], m[faults] = p[0][outOfPlace], p.sum(faulty)
	for _, worst := range [...]measure{worstUnforeseen, worstOutOfPlace, worstRemote} {
		_, _, m[worst] = p.worst(traitOf[worst])
	}
	return m
}
