package forest

import (
	"math"
	"math/bits"
	"reflect"
	"slices"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/internal/testkit"
)

var design = &Design{Features: 2, Parts: [parts]Part{{Weight: 1}}, Trees: 20, Leaves: 60, Slots: 4, Clusters: 200}

// examplesOf draws a useful feature from a range, and a useless one. The outcome is 1000 times the first, plus
// a normal error of 100, and then a mark.
func examplesOf(seed uint64, count int, low, high, mark float64) *Examples {
	e, rng := &Examples{Weight: 1}, stats.NewStream(seed)
	var outcomes List
	for i := range count {
		x := low + (high-low)*rng.Float64()
		e.Features = append(e.Features, x, rng.NormFloat64())
		e.Sources = append(e.Sources, Source{Fold: i % Folds, Path: i, Kept: 1})
		outcomes = append(outcomes, Outcome{{X: 1000*x + 100*rng.NormFloat64(), Y: mark}})
	}
	e.Outcomes = outcomes
	return e
}

// drawn lists the pairs for some values of the useful feature, with the true median taken off.
func drawn(f *Forest, trees Subset, low, high float64) (pairs []plane.Vec) {
	rng := stats.NewStream(9)
	for range 200 {
		x := low + (high-low)*rng.Float64()
		for _, o := range f.Draw(nil, trees, []float64{x, rng.NormFloat64()}) {
			pairs = append(pairs, o[0].Sub(plane.Vec{X: 1000 * x}))
		}
	}
	return pairs
}

func markedShare(pairs []plane.Vec) float64 {
	return float64(len(slices.DeleteFunc(slices.Clone(pairs), func(p plane.Vec) bool { return p.Y == 0 }))) / float64(len(pairs))
}

func TestDrawsHaveTheConditionalQuantiles(t *testing.T) {
	e := examplesOf(1, 3000, 0, 1, 0)
	f := testkit.Must(Grow(t.Context(), design, e, 1))
	var errors []float64
	for _, pair := range drawn(f, Whole, 0.1, 0.9) {
		errors = append(errors, pair.X)
	}
	for p, want := range map[float64]float64{0.05: -164, 0.5: 0, 0.95: 164} {
		testkit.Near(t, "a quantile", stats.LowerQuantile(errors, p), want, 20)
	}
	if !reflect.DeepEqual(f, testkit.Must(Grow(t.Context(), design, e, 3))) {
		t.Error("the forest depends on the threads")
	}
}

func TestOutOfBagTreesHaveNotSeenTheirFold(t *testing.T) {
	e := examplesOf(1, 1000, 0, 1, 0)
	for row, source := range e.Sources {
		if source.Fold == 3 {
			e.Outcomes.(List)[row][0].Y = 5000
		}
	}
	f := testkit.Must(Grow(t.Context(), design, e, 1))
	testkit.Near(t, "the fold's share out of bag", markedShare(drawn(f, OutOfBag(3), 0, 1)), 0, 0.001)
	testkit.Near(t, "its share in all trees", markedShare(drawn(f, Whole, 0, 1)), 0.2, 0.04)
	for fold := range Folds {
		if count := bits.OnesCount32(uint32(OutOfBag(fold)) & (1<<10 - 1)); count != 4 {
			t.Errorf("%d of ten trees leave out fold %d", count, fold)
		}
	}
}

func TestOnePathsOutcomeIsNotKept(t *testing.T) {
	e := examplesOf(1, 300, 0, 1, 0)
	for row := range 3 {
		e.Sources[row].Path = 0
		e.Outcomes.(List)[row][0] = plane.Vec{X: 500, Y: 5000}
	}
	for o := range testkit.Must(Grow(t.Context(), design, e, 1)).Outcomes() {
		if !(o[0].Y < 4900) {
			t.Errorf("the forest holds %v", o)
		}
	}
}

func TestAnUpdateMixesByEvidenceWhereItHasExamples(t *testing.T) {
	old := testkit.Must(Grow(t.Context(), design, examplesOf(1, 2000, 0, 1, 0), 1))
	// The new examples are as dense as the old, on half of the range.
	e := examplesOf(2, 1000, 0, 0.5, 5000)
	f := old.Update(design, e, 1)
	testkit.Near(t, "the new share where there are new examples", markedShare(drawn(f, Whole, 0.05, 0.35)), 0.5, 0.1)
	testkit.Near(t, "the new share elsewhere", markedShare(drawn(f, Whole, 0.65, 0.95)), 0, 0.02)
	for row := range e.Sources {
		e.Sources[row].Kept = 0
	}
	testkit.Near(t, "the new share where nothing is kept", markedShare(drawn(old.Update(design, e, 1), Whole, 0.05, 0.35)), 1, 0.02)
	if f.Evidence != 3000 || len(f.outcomes) > design.Clusters || markedShare(drawn(old, Whole, 0, 1)) != 0 {
		t.Errorf("the evidence is %v, there are %d outcomes, or the old forest changed", f.Evidence, len(f.outcomes))
	}
}

func TestPackingLosesNothingAndDamageIsCaught(t *testing.T) {
	small := *design
	small.Trees, small.Leaves = 2, 8
	f := testkit.Must(Grow(t.Context(), &small, examplesOf(1, 60, 0, 1, -7), 1))
	packed := f.Pack()
	if !reflect.DeepEqual(f, testkit.Must(packed.Unpack(2, 1, 1))) {
		t.Error("the unpacked forest differs")
	}
	refused := 0
	for _, data := range []*[]byte{&packed.Nodes, &packed.Outcomes} {
		whole := *data
		for i := range whole {
			for _, damaged := range [][]byte{whole[:i], slices.Concat(whole[:i], []byte{whole[i] ^ 0x81}, whole[i+1:])} {
				*data = damaged
				opened, err := packed.Unpack(2, 1, 1)
				if err != nil {
					refused++
				} else if len(opened.Draw(nil, Whole, []float64{math.Inf(1), math.NaN()})) == 0 {
					t.Error("a damaged forest opens, and draws nothing")
				}
			}
		}
		*data = whole
	}
	if refused < len(packed.Nodes) {
		t.Errorf("only %d damaged forests were refused", refused)
	}
}
