package motion_test

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// A sea is a scene of 100 by 100 that owes nothing to the model: each drifter has the mean flow
// plus an Ornstein-Uhlenbeck velocity of its own.
type sea struct {
	flow func(plane.Vec) plane.Vec
	// eddy is the covariance of that velocity, and timeScale the time in which it fades by e.
	eddy      plane.Sym
	timeScale float64
	// storm, if set, changes the velocity in the stormy region.
	storm func(mean, eddy plane.Vec) plane.Vec
	// strength, if set, scales the eddy velocity by place.
	strength func(plane.Vec) float64
	// uneven makes the intervals 0.5, 1 or 1.5, in place of 1.
	uneven bool
}

func gyres(p plane.Vec) plane.Vec {
	sinX, cosX := math.Sincos(math.Pi * p.X / 50)
	sinY, cosY := math.Sincos(math.Pi * p.Y / 100)
	return plane.Vec{X: -0.5 * sinX * cosY, Y: cosX * sinY}
}

func calmSea() sea {
	return sea{flow: gyres, eddy: plane.Sym{XX: 0.16, XY: 0.04, YY: 0.09}, timeScale: 3}
}

func isStormy(p plane.Vec) bool { return p.X > 55 && p.X < 90 && p.Y > 20 && p.Y < 55 }

// draw releases drifters evenly, and follows each for that many steps.
func (s sea) draw(tracks, steps int, seed uint64) *track.Set {
	const tick = 0.25
	rng, set := rand.New(rand.NewPCG(seed, 1)), new(track.Set)
	kick := func() plane.Vec { return s.eddy.Colour(plane.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64()}) }
	fade := math.Exp(-tick / s.timeScale)
	for id := range tracks {
		p, eddy, time := plane.Vec{X: 100 * rng.Float64(), Y: 100 * rng.Float64()}, kick(), 0.0
		var points []track.Point
		for range steps + 1 {
			points = append(points, track.Point{T: time, X: p.X, Y: p.Y})
			ticks := 4
			if s.uneven {
				ticks = 2 + 2*rng.IntN(3)
			}
			for range ticks {
				velocity := s.flow(p).Add(eddy)
				if s.strength != nil {
					velocity = s.flow(p).Add(eddy.Scale(s.strength(p)))
				}
				if s.storm != nil && isStormy(p) {
					velocity = s.storm(s.flow(p), eddy)
				}
				p, eddy, time = p.Add(velocity.Scale(tick)), eddy.Scale(fade).Add(kick().Scale(math.Sqrt(1-fade*fade))), time+tick
			}
		}
		set.Tracks = append(set.Tracks, track.Track{ID: strconv.Itoa(id), Points: points})
	}
	return set
}

// quickSea is a size of model that fits in a moment.
var quickSea = motion.Options{Fields: 2, Grid: 9, Members: 1, Iterations: 6}
