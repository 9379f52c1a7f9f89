// Package track holds trajectories: their types, and how they are read, chosen, cleaned and placed
// on the sphere.
package track

import (
	"context"
	"iter"
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/sphere"
)

// A Point is one fix. In a geographic frame X is longitude and Y latitude, in degrees. In a dated
// frame T is seconds since 1970 in UTC; otherwise it is the input's own number.
type Point struct{ T, X, Y float64 }

// A Track is the fixes of one moving thing. They are finite, and their times strictly increase.
type Track struct {
	ID     string
	Points []Point
	// Kept holds the track's value in each column that the reader was asked to keep.
	Kept []string
	// Covariates has one for each of ReadOptions.Covariates, in that order.
	Covariates []Covariate
}

// A Frame says what the numbers in a Point mean.
type Frame struct {
	Geographic bool `json:"geographic"`
	Dated      bool `json:"dated"`
	// Homography, if set, took the input from a camera's pixels to the ground, where the points now are.
	Homography Homography `json:"homography,omitzero"`
}

// A Source gives the same tracks each time it is asked.
type Source interface {
	Frame() Frame
	// All yields each track whole. An error ends the sequence.
	All(ctx context.Context) iter.Seq2[Track, error]
}

// A Set is a Source held in memory.
type Set struct {
	Units  Frame
	Tracks []Track
}

// Frame returns the set's units.
func (s *Set) Frame() Frame { return s.Units }

// All yields the tracks in order.
func (s *Set) All(ctx context.Context) iter.Seq2[Track, error] {
	return func(yield func(Track, error) bool) {
		for _, t := range s.Tracks {
			if err := ctx.Err(); !yield(t, err) || err != nil {
				return
			}
		}
	}
}

// step returns the vector from a to b: in metres east and north, for degrees.
func (f Frame) step(a, b Point) plane.Vec {
	vector, _ := sphere.Chart{Geographic: f.Geographic}.Displacement(plane.Vec{X: a.X, Y: a.Y}, plane.Vec{X: b.X, Y: b.Y})
	return vector
}

func (f Frame) distance(a, b Point) float64 { return f.step(a, b).Norm() }

// Subsample returns about so many points, as pieces of tracks from all through the set. A set that has
// no more is returned itself.
func (s *Set) Subsample(points int) *Set {
	total := 0
	for _, t := range s.Tracks {
		total += len(t.Points)
	}
	if total <= points {
		return s
	}
	sample := &Set{Units: s.Units}
	const piecePoints = 500
	pieces := 0.0
	for _, t := range s.Tracks {
		for first := 0; first < len(t.Points); first += piecePoints {
			// Multiples of the golden ratio spread evenly, and fall in with no period of the input.
			if _, phase := math.Modf(pieces * math.Phi); phase*float64(total) < float64(points) {
				sample.Tracks = append(sample.Tracks, t.Slice(first, min(first+piecePoints, len(t.Points))))
			}
			pieces++
		}
	}
	return sample
}
