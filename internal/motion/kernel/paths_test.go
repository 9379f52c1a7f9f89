package kernel_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/stats"
)

// Paths that all take the same draws must follow the scalar path that takes them too.
func TestPathsFollowTheScalarSampler(t *testing.T) {
	motiontest.EachBackend(t, func(t *testing.T) {
		for _, degrees := range []float64{0, 1e-5, 1} {
			testPaths(t, motiontest.Specs(3)[4], degrees)
			testPaths(t, motiontest.Specs(3)[6], degrees)
			testPaths(t, motiontest.Specs(11)[7], degrees)
		}
		for _, spec := range motiontest.Specs(3)[8:] {
			spec.Design = &exogenous.Design{Variables: spec.Design.Variables[:1]} // paths share the solar time of their start
			testPaths(t, spec, 0)
		}
	})
}

// testPaths is on the plane, or else on the globe with that many degrees to a unit of Wander's.
func testPaths(t *testing.T, spec model.Spec, degrees float64) {
	scales := motiontest.Scales()
	if degrees > 0 {
		scales.Chart.Geographic = true
		scales.Unit *= degrees * 1e5
		scales.Low = plane.Vec{X: 150, Y: 45}
		scales.High = scales.Low.Add(scales.High.Scale(degrees))
		spec.Grid = scales.Grid(4)
	}
	rng, filter := stats.NewStream(3), infer.Filter{Ensemble: infer.NewEnsemble(scales, motiontest.Member(1, spec))}
	var paths kernel.Paths
	var corners [4]int
	for i, points := range motiontest.Wander(2, 60, 4, true) {
		for j, p := range points.Points {
			points.Points[j].X, points.Points[j].Y = scales.Low.X+cmp.Or(degrees, 1)*p.X, scales.Low.Y+cmp.Or(degrees, 1)*p.Y*0.7
		}
		from, origin := filter.Absorb(new(infer.State), points.Points[:1+i%5]), rng.Float64()
		p := filter.NewPath(from, 0, origin)
		paths.Start(filter.PathTables(), &from.History, from.Filtered, slices.Repeat([]float64{origin}, kernel.BlockPaths), 0.7)
		for step := range 10 {
			d, time := model.NewDraw(rng.Rand), p.Time+[]float64{1, 0.4, 1, 1.3}[step%4]
			_, basis := spec.Grid.Locate(p.Place)
			corner := model.Categorical(basis[:], d.Corner, 0)
			if basis[corner] < 1e-3 { // rounding may put the paths in the next cell
				break
			}
			corners[corner]++
			// The middle of the numbers that pick the same corner: east if under the eastern share, and north likewise.
			east, north := basis[1]+basis[3], basis[2]+basis[3]
			choice := kernel.Choice{East: float32((east + float64(1-corner%2)) / 2), North: float32((north + float64(1-corner/2)) / 2), Field: float32(d.Field)}
			draws := kernel.NewDraws(kernel.BlockPaths)
			for path := range kernel.BlockPaths {
				draws.Set(path, choice, d.Exponential, d.Direction)
			}
			p.Extend(scales, time, &d, 0.7)
			paths.Step(time, &draws)
			// A reference some steps away tests the offsets too.
			weights := slices.Repeat([]float32{1}, kernel.BlockPaths)
			place, _ := paths.Median(paths.Mean(weights).Add(plane.Vec{X: 3, Y: -2}), weights)
			if apart, _ := scales.Chart.Displacement(place, p.Place); !(apart.Norm() < 2e-3*scales.Unit) {
				t.Fatalf("%+v: %v degrees, track %d, step %d: %v units apart", spec, degrees, i, step, apart.Norm()/scales.Unit)
			}
		}
	}
	if slices.Min(corners[:]) < 20 {
		t.Errorf("the corners were picked %v times", corners)
	}
}
