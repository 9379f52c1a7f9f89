package motiontest

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/sphere"
	"github.com/covary-go/covary/track"
)

// Piers are those of the ferries, in metres. The first is their home.
var Piers = [...]plane.Vec{{}, {X: 6000}, {X: 3000, Y: 5000}}

// FerrySpeed is in metres a second, and FerryBow is how far a crossing bends to the left, in metres.
const FerrySpeed, FerryBow = 8, 400

// A Ferry logs its position about every 30 seconds, with an error of 5 metres.
type Ferry struct {
	Points []track.Point
	rng    *rand.Rand
	at     plane.Vec
	time   float64
}

// NewFerry starts at home.
func NewFerry(seed uint64) *Ferry { return &Ferry{rng: rand.New(rand.NewPCG(seed, 7))} }

func (f *Ferry) follow(duration float64, position func(share float64) plane.Vec) *Ferry {
	for elapsed := 0.0; elapsed < duration; elapsed += 20 + 20*f.rng.Float64() {
		p := position(elapsed / duration).Add(normal(f.rng, 5))
		f.Points = append(f.Points, track.Point{T: f.time + elapsed, X: p.X, Y: p.Y})
	}
	f.time += duration
	f.at = position(1)
	return f
}

// Wait stays for some seconds.
func (f *Ferry) Wait(duration float64) *Ferry {
	return f.follow(duration, func(float64) plane.Vec { return f.at })
}

// Sail goes to a position along an arc that bends that far to the left.
func (f *Ferry) Sail(to plane.Vec, bow float64) *Ferry {
	chord := to.Sub(f.at)
	left := plane.Vec{X: -chord.Y, Y: chord.X}.Scale(bow / chord.Norm())
	return f.follow(chord.Norm()/FerrySpeed, func(share float64) plane.Vec {
		return f.at.Toward(to, share).Add(left.Scale(math.Sin(math.Pi * share)))
	})
}

// Ferries makes an endless track for each ship, which goes out to each of those piers in turn and back home. It
// waits for about five minutes at each. The bows of its crossings have a standard deviation of 100 metres.
func Ferries(seed uint64, ships, roundTrips int, piers ...int) *track.Set {
	set := &track.Set{Units: track.Frame{Dated: true}}
	for ship := range ships {
		f := NewFerry(1000*seed + uint64(ship)).Wait(300)
		for i := range roundTrips {
			for _, pier := range [...]int{piers[i%len(piers)], 0} {
				f.Sail(Piers[pier], FerryBow+100*f.rng.NormFloat64()).Wait(240 + 120*f.rng.Float64())
			}
		}
		set.Tracks = append(set.Tracks, track.Track{ID: strconv.Itoa(ship), Points: f.Points})
	}
	return set
}

// OnGlobe moves tracks in metres to degrees, about a longitude and a latitude.
func OnGlobe(set *track.Set, origin plane.Vec) *track.Set {
	chart := sphere.Chart{Geographic: true}
	set.Units.Geographic = true
	for _, t := range set.Tracks {
		for i, p := range t.Points {
			at, _ := chart.Move(origin, plane.Vec{X: p.X, Y: p.Y})
			t.Points[i].X, t.Points[i].Y = at.X, at.Y
		}
	}
	return set
}
