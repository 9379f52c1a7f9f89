package lanes

import (
	"math"
	"reflect"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

// scales have cells of one unit.
var scales = &model.Scales{Interval: 1, MaxGap: 10, Unit: 6, Floor: 1e-4, MaxSpeed: 10, Low: plane.Vec{Y: -100}, High: plane.Vec{X: 300, Y: 100}}

// eastwards draws pieces that keep to a y, which is uniform about a middle.
func eastwards(count int, middle, width float64) (pieces []sampling.Piece) {
	rng := stats.NewStream(1)
	for range count {
		var piece sampling.Piece
		for x, y := 6*rng.Float64(), middle+width*(rng.Float64()-0.5); x < 300; x += 6 {
			piece.Points = append(piece.Points, track.Point{T: float64(len(piece.Points)), X: x, Y: y})
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

func TestAPlaceBesideALaneMovesToItsEdge(t *testing.T) {
	m := Learn(scales, eastwards(30, 0, 3))
	for _, c := range []struct{ y, within, want float64 }{{1.2, 20, 1.2}, {9, 20, 1.4}, {-9, 20, -1.4}, {9, 5, 9}, {80, 100, 80}} {
		got := m.Nearest(plane.Vec{X: 150, Y: c.y}, c.within)
		testkit.Near(t, "the distance from the wanted place", math.Hypot(got.X-150, got.Y-c.want), 0, 1e-9)
	}
	if m.IsAstray(plane.Vec{X: 150, Y: 2}) || !m.IsAstray(plane.Vec{X: 150, Y: 9}) || m.IsAstray(plane.Vec{X: 150, Y: 80}) {
		t.Error("a place is astray only where there are lanes, and not next to one")
	}
	if !reflect.DeepEqual(m, testkit.Must(m.Pack().Unpack(scales))) {
		t.Error("the unpacked mask differs")
	}
	if _, err := (&Packed{Lanes: []byte{0xff, 0xff, 0x7f}}).Unpack(scales); err == nil {
		t.Error("a run past the last cell is taken")
	}
	updated := m.Update(scales, eastwards(10, 9, 0.5))
	if updated.IsAstray(plane.Vec{X: 150, Y: 9}) || updated.IsAstray(plane.Vec{X: 150}) || !m.IsAstray(plane.Vec{X: 150, Y: 9}) {
		t.Error("an update must add a lane, and keep the old mask as it was")
	}
}

func TestScatteredTrafficHasNoLanes(t *testing.T) {
	if Learn(scales, eastwards(60, 0, 200)) != nil {
		t.Error("there are lanes")
	}
}
