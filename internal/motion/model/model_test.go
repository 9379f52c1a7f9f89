package model_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

func TestLogDensityMatchesGonum(t *testing.T) {
	scales := motiontest.Scales()
	for _, spec := range motiontest.Specs(1) {
		var c model.Cursor
		var step model.Step
		f := &motiontest.Member(1, spec).Emission[0]
		for _, p := range motiontest.Wander(1, 1, 8, spec.Timed)[0].Points {
			if !scales.Advance(&c, &spec, p, &step).Stepped {
				continue
			}
			mean, s := f.At(&spec.Grid, &step)
			mu, sigma := []float64{mean.X, mean.Y}, mat.NewSymDense(2, []float64{s.XX, s.XY, s.XY, s.YY})
			var want distmv.LogProber
			want, _ = distmv.NewNormal(mu, sigma, nil)
			if spec.Student {
				want, _ = distmv.NewStudentsT(mu, sigma, 1/f.InverseFreedom, nil)
			}
			testkit.Near(t, "the log density", f.LogDensity(&spec.Grid, &step), want.LogProb([]float64{step.Velocity.X, step.Velocity.Y}), 1e-12)
		}
	}
}

func TestALastingJumpStartsTheTrackAgain(t *testing.T) {
	scales, g := motiontest.Scales(), motiontest.Scales().Grid(2)
	var c model.Cursor
	var moves []model.Move
	for i, x := range []float64{0, 1, 2, 500, 501, 502} {
		moves = append(moves, scales.Advance(&c, &model.Spec{Grid: g}, track.Point{T: float64(i), X: x}, new(model.Step)))
	}
	want := []model.Move{{}, {true, true, false}, {true, false, false}, {true, false, true}, {true, true, false}, {true, false, false}}
	if !slices.Equal(moves, want) || c.Place != (plane.Vec{X: 502}) {
		t.Errorf("the moves are %v, ending at %v", moves, c.Place)
	}
}
