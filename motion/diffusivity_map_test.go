package motion_test

import (
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// patchySea has a diffusivity that is six times as high in one part as in another.
func patchySea() sea {
	s := calmSea()
	s.strength = func(p plane.Vec) float64 { return math.Exp(0.3*math.Tanh((p.X-50)/40) + 0.2*math.Sin((p.Y-50)/40)) }
	return s
}

var mapRepeats = flag.Uint64("map-repeats", 0, "least simulations of each case of the map of diffusivity")

// Where the eddies' strength a varies slowly, K(x, lag) = a(x)^2 C T (1 - exp(-lag/T)).
func TestDiffusivityMapFindsTheLocalTensor(t *testing.T) {
	for _, c := range []struct {
		drifters int
		seeds    uint64
		uneven   bool
		// bias bounds the relative error of k on average over nodes.
		bias float64
	}{{600, 1, true, 0.07}, {100, 3, false, 0.25}} {
		s := patchySea()
		s.uneven = c.uneven
		var nodes, covered, tracks, ratio, miss float64
		for seed := range max(c.seeds, *mapRepeats) {
			set := s.draw(c.drifters, 60, 100+seed)
			model := mustFit(t, set, motion.Options{Fields: 1, Grid: 9, Members: 1, Iterations: 4})
			for _, n := range testkit.Must(model.DiffusivityMap(t.Context(), set, motion.DiffusivityMapOptions{})).Nodes {
				if !n.HasData() || max(math.Abs(n.X-50), math.Abs(n.Y-50)) > 50 {
					continue
				}
				a := s.strength(plane.Vec{X: n.X, Y: n.Y})
				want := s.eddy.Scale(-a * a * s.timeScale * math.Expm1(-n.Lag.Lag/s.timeScale))
				errs := []float64{n.Error.XX, n.Error.XY, n.Error.YY, n.ScalarError}
				for i, off := range []float64{n.Tensor.XX - want.XX, n.Tensor.XY - want.XY, n.Tensor.YY - want.YY, n.Scalar() - want.Trace()/2} {
					if math.Abs(off) <= 1.96*errs[i] {
						covered += 0.25
					}
				}
				nodes++
				tracks += n.Tracks
				ratio += n.Scalar() / (want.Trace() / 2)
				miss += math.Abs(n.Scalar()/(want.Trace()/2) - 1)
			}
		}
		t.Logf("%d drifters, uneven %v: %.0f nodes of %.0f tracks; k is %.3f of the truth, and %.1f%% out; intervals cover %.1f%%",
			c.drifters, c.uneven, nodes, tracks/nodes, ratio/nodes, 100*miss/nodes, 100*covered/nodes)
		if !(math.Abs(ratio/nodes-1) <= c.bias && miss/nodes <= 2*c.bias) || !(covered/nodes >= 0.8 && covered/nodes <= 0.99) {
			t.Error("the map is biased, or its errors are wrong")
		}
	}
}

func TestDiffusivityMapOptions(t *testing.T) {
	s := patchySea()
	tracks := s.draw(100, 30, 1)
	model := mustFit(t, tracks, quickSea)
	mapBy := func(o motion.DiffusivityMapOptions) *motion.DiffusivityMap {
		return testkit.Must(model.DiffusivityMap(t.Context(), tracks, o))
	}
	one, three := mapBy(motion.DiffusivityMapOptions{Threads: 1}), mapBy(motion.DiffusivityMapOptions{Threads: 3})
	if fmt.Sprint(one.Nodes) != fmt.Sprint(three.Nodes) { // NaN is equal as text
		t.Error("the result depends on the threads")
	}
	for i, n := range model.Map().All.Nodes {
		if own := one.Nodes[i]; own.X != n.X || own.Y != n.Y || own.HasData() == math.IsNaN(own.Scalar()) {
			t.Errorf("node %d is %+v, and the flow's is at %v, %v", i, own, n.X, n.Y)
		}
	}
	if given := mapBy(motion.DiffusivityMapOptions{Lag: 19.5, Grid: 4}); given.Nodes[5].Lag.Lag != 19 || max(given.Columns, given.Rows) != 4 {
		t.Errorf("a lag of %v on %d by %d", given.Nodes[5].Lag.Lag, given.Columns, given.Rows)
	}
	for want, c := range map[string]struct {
		tracks  *track.Set
		options motion.DiffusivityMapOptions
	}{
		"too few tracks": {s.draw(2, 30, 0), motion.DiffusivityMapOptions{}},
		"no track lasts": {tracks, motion.DiffusivityMapOptions{Lag: 50}},
		"nodes":          {tracks, motion.DiffusivityMapOptions{Grid: 1}},
	} {
		if _, err := model.DiffusivityMap(t.Context(), c.tracks, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}
