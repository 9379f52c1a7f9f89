package scaling

import (
	"errors"
	"math"
	"testing"

	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

func estimate(t *testing.T, pieces []sampling.Piece) *model.Scales {
	t.Helper()
	return testkit.Must(Estimate(sampling.Whole(pieces), 0))
}

func TestWildPointsSetNoScale(t *testing.T) {
	pieces := motiontest.Wander(1, 100, 20, false)
	want := estimate(t, pieces)
	for i := 0; i < len(pieces); i += 5 {
		pieces[i].Points[i%21].X = 1e6 * float64(i-42)
	}
	for i := 1; i < len(pieces); i += 5 { // no fix for a while
		for j := 8; j < 12; j++ {
			pieces[i].Points[j].X, pieces[i].Points[j].Y = -9999, -9999
		}
	}
	got := estimate(t, pieces)
	testkit.Near(t, "the unit", got.Unit, want.Unit, 0.02)
	testkit.Near(t, "the top speed", got.MaxSpeed, want.MaxSpeed, 0.05)
	testkit.Near(t, "the extent", got.High.Sub(got.Low).Norm(), want.High.Sub(want.Low).Norm(), 0.05)
}

func TestTheFloorFollowsALattice(t *testing.T) {
	for _, spacing := range []float64{0.01, 0.1, 0.25} {
		pieces := motiontest.Wander(1, 100, 20, false)
		if floor := estimate(t, pieces).Floor; floor != 1e-6 {
			t.Fatalf("with no lattice the floor is %v", floor)
		}
		for _, piece := range pieces {
			for i, p := range piece.Points {
				piece.Points[i].X, piece.Points[i].Y = 5e5+spacing*math.Round(p.X/spacing), spacing*math.Round(p.Y/spacing)
			}
		}
		scales := estimate(t, pieces)
		testkit.Near(t, "the floor's share of the rounding", scales.Floor*scales.Unit*scales.Unit/(spacing*spacing/12), 1, 1e-3)
	}
}

func TestEstimateNamesWhatIsMissing(t *testing.T) {
	for want, pieces := range map[error][]sampling.Piece{
		model.ErrNoSteps: nil,
		model.ErrStill:   {{Points: []track.Point{{T: 0, X: 1}, {T: 1, X: 1}}}},
		model.ErrScale:   {{Points: []track.Point{{T: 0, X: -1e300}, {T: 1, X: 1e300}}}},
	} {
		if _, err := Estimate(sampling.Whole(pieces), 0); !errors.Is(err, want) {
			t.Errorf("the error is %v, want %v", err, want)
		}
	}
}
