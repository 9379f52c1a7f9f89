// Package motiontest has the tracks, members and checks that the tests of the motion packages share.
package motiontest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/simd"
	"github.com/covary-go/covary/track"
)

func normal(rng *rand.Rand, size float64) plane.Vec {
	return plane.Vec{X: size * rng.NormFloat64(), Y: size * rng.NormFloat64()}
}

// Wander draws tracks in a square of side 10 that switch between two flows, with noise that grows
// eastwards.
func Wander(seed uint64, tracks, steps int, uneven bool) (pieces []sampling.Piece) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for range tracks {
		p, field := track.Point{X: 10 * rng.Float64(), Y: 10 * rng.Float64()}, rng.IntN(2)
		points := []track.Point{p}
		for range steps {
			if rng.Float64() < 0.1 {
				field = 1 - field
			}
			dt, spread := 1.0, 0.03+0.006*math.Abs(p.X)
			if uneven {
				dt = 0.5 + rng.Float64()
			}
			flow := []plane.Vec{{X: 0.4, Y: 0.02 * p.X}, {X: -0.03 * p.Y, Y: -0.4}}[field]
			v := flow.Add(plane.Sym{XX: 1, XY: 0.4, YY: 0.8}.Colour(normal(rng, spread)))
			p = track.Point{T: p.T + dt, X: p.X + dt*v.X, Y: p.Y + dt*v.Y}
			points = append(points, p)
		}
		pieces = append(pieces, sampling.Piece{Points: points})
	}
	return pieces
}

// Scales suit the tracks of Wander.
func Scales() *model.Scales {
	return &model.Scales{Interval: 1, MaxGap: 10, Unit: 0.5, Floor: 1e-3, Diffuse: 1, MaxSpeed: 20, High: plane.Vec{X: 10, Y: 7}}
}

// Member has every parameter of its spec set to something unlike the others.
func Member(seed uint64, spec model.Spec) *model.Member {
	rng := rand.New(rand.NewPCG(seed, 1))
	draw := func(dynamic bool) (emission model.Emission) {
		for range spec.Fields {
			var f model.Field
			for range spec.Grid.Nodes() {
				f.Mean = append(f.Mean, normal(rng, 0.4))
				f.Noise = append(f.Noise, normal(rng, 0.4).Outer().Add(plane.Diagonal(0.1)))
			}
			for m := range f.Autoregression {
				if dynamic && spec.Autoregressive {
					f.Autoregression[m] = normal(rng, 0.3)
				}
			}
			for _, c := range spec.Covariates() {
				if dynamic {
					f.ScaleCoefficients[c], f.CovariateMeans[c] = 0.2*rng.NormFloat64(), rng.NormFloat64()
				}
			}
			if dynamic && spec.Heading {
				for _, coefficients := range [][]float64{f.HeadingCoefficients[:], f.Elongation[:]} {
					for i := range coefficients {
						coefficients[i] = 0.15 * rng.NormFloat64()
					}
				}
			}
			for i := range f.Switching {
				if dynamic && spec.Switching {
					f.Switching[i] = 0.5 * rng.NormFloat64()
				}
			}
			if dynamic && spec.Student {
				f.InverseFreedom = 0.05 + 0.3*rng.Float64()
			}
			emission = append(emission, f)
		}
		return emission
	}
	m := &model.Member{Spec: spec, Emission: draw(true), Transition: make([]float64, spec.Grid.Nodes()*spec.States()*spec.Fields)}
	if spec.Autoregressive {
		m.Flow = draw(false)
	}
	for range spec.NumEffects() {
		m.Effects = append(m.Effects, 0.5*rng.NormFloat64())
	}
	for k := 0; k < spec.Fields && spec.Behavioural; k++ {
		f := &m.Emission[k]
		clear(f.Mean)
		clear(f.Autoregression[:])
		clear(f.HeadingCoefficients[1:])
		clear(f.Elongation[1:])
		f.Noise = slices.Repeat([]plane.Sym{plane.Diagonal(f.Noise[0].XX)}, len(f.Noise))
	}
	for row := range slices.Chunk(m.Transition, spec.Fields) {
		for j := range row {
			row[j] = rng.ExpFloat64() + 0.01
		}
		floats.Scale(1/floats.Sum(row), row)
	}
	for node := 1; node < spec.Grid.Nodes() && spec.Behavioural; node++ {
		copy(m.Transition[node*spec.States()*spec.Fields:], m.Transition[:spec.States()*spec.Fields])
	}
	return m
}

// Specs has the published model, the full one, and those between. Then come two with covariates, and behavioural states.
func Specs(fields int) (all []model.Spec) {
	design := &exogenous.Design{Clock: exogenous.Clock{Solar: true}, Variables: []exogenous.Variable{
		{Kind: exogenous.LogInterval, Means: []float64{0}, Scale: 0.5}, {Kind: exogenous.Hour, Means: []float64{0, 1, 0, 1}, Scale: 0.2},
	}}
	for _, f := range []model.Spec{{}, {Student: true}, {Timed: true}, {Autoregressive: true}, {Autoregressive: true, Timed: true, Student: true},
		{Autoregressive: true, Heading: true}, {Autoregressive: true, Heading: true, Timed: true, Student: true},
		{Autoregressive: true, Heading: true, Switching: true, Timed: true, Student: true},
		{Timed: true, Design: design}, {Autoregressive: true, Heading: true, Switching: true, Timed: true, Design: design},
		{Autoregressive: true, Heading: true, Behavioural: true, Timed: true, Student: true, Design: design}} {
		f.Grid, f.Fields = Scales().Grid(4), fields
		all = append(all, f)
	}
	return all
}

// Changed returns m with one field changed.
func Changed(m *model.Member, k int, change func(*model.Field)) *model.Member {
	moved := *m
	moved.Emission = slices.Clone(m.Emission)
	moved.Emission[k] = m.Emission[k].Clone()
	change(&moved.Emission[k])
	return &moved
}

const nudge = 1e-5

// Slope is the central difference of value, along a change of field k.
func Slope(m *model.Member, k int, value func(*model.Member) float64, change func(f *model.Field, by float64)) float64 {
	at := func(by float64) float64 { return value(Changed(m, k, func(f *model.Field) { change(f, by) })) }
	return (at(nudge) - at(-nudge)) / (2 * nudge)
}

// EachBackend runs a test with each that this processor has as the best.
func EachBackend(t *testing.T, test func(*testing.T)) {
	defer func(best simd.Backend) { simd.Best = best }(simd.Best)
	for _, simd.Best = range simd.Available() {
		t.Run(simd.Best.String(), test)
	}
}
