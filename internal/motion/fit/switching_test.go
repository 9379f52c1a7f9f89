package fit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

// speedControl has a field that speeds up and one that slows down. The log odds of the second rise by
// slope for each unit of log speed.
func speedControl(slope float64) *model.Member {
	spec := model.Spec{Grid: motiontest.Scales().Grid(2), Fields: 2, Autoregressive: true, Heading: true, Switching: true}
	m := &model.Member{Spec: spec, Transition: slices.Repeat([]float64{0.8, 0.2, 0.2, 0.8, 0.5, 0.5}, spec.Grid.Nodes())}
	for _, factor := range []float64{1.25, 0.8} {
		f := model.Field{Mean: make([]plane.Vec, spec.Grid.Nodes()), Noise: slices.Repeat([]plane.Sym{plane.Diagonal(1)}, spec.Grid.Nodes())}
		m.Flow = append(m.Flow, f)
		f.Noise = slices.Repeat([]plane.Sym{plane.Diagonal(0.001)}, spec.Grid.Nodes())
		f.Autoregression[0].X, f.Autoregression[1].Y = factor, factor
		m.Emission = append(m.Emission, f)
	}
	m.Emission[1].Switching[1] = slope
	return m
}

func TestSwitchingIsRecovered(t *testing.T) {
	const slope, tracks, steps = 3, 150, 40
	scales, rng := motiontest.Scales(), stats.NewStream(1)
	truth := infer.NewEnsemble(scales, speedControl(slope))
	var pieces []sampling.Piece
	for range tracks {
		p := truth.NewPath(new(infer.State), 0, 0)
		piece := sampling.Piece{Points: []track.Point{scales.Point(p.Place, p.Time)}}
		for range steps {
			p.Extend(scales, p.Time+1, new(model.NewDraw(rng.Rand)), 1)
			piece.Points = append(piece.Points, scales.Point(p.Place, p.Time))
		}
		pieces = append(pieces, piece)
	}
	scales.Low, scales.High = plane.Vec{X: -50, Y: -50}, plane.Vec{X: 50, Y: 50} // or most would be strays
	refitter := fit.Refitter{Scales: scales, Members: []*model.Estimate{{Member: *speedControl(0)}}, Settings: fit.Settings{NoiseWeight: 1}}
	e := testkit.Must(refitter.Whole(t.Context(), pieces, 20))[0]
	up, down := 0, 1
	if e.Emission[0].Autoregression[0].X < e.Emission[1].Autoregression[0].X {
		up, down = down, up
	}
	testkit.Near(t, "the slope", e.Emission[down].Switching[1]-e.Emission[up].Switching[1], slope, 0.15)

	// The map's chance of staying is that seen along the tracks, which the tilt makes far less than B's.
	stays, filter := 0.0, infer.Filter{Ensemble: truth}
	for _, piece := range pieces {
		labels := filter.Viterbi(piece.Points, nil)
		for i, label := range labels[1:] {
			stays += (1 - math.Abs(float64(label-labels[i]))) / (tracks * (steps - 1))
		}
	}
	_, stay := e.MixtureAt(scales, 0, e.Shares())
	testkit.Near(t, "the chance of staying", stay, stays, 0.04)
}
