package motion

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

func firstKept(t track.Track) string { return t.Kept[0] }

// restlessIn is the plaza, but people change routes more readily in its west (0) or its east (1).
func restlessIn(half int) *Model {
	m := Plaza()
	for node := range m.best.Grid.Nodes() {
		leave := 0.1 + 0.09*math.Tanh(float64(2*half-1)*(m.best.Grid.Place(node).X-25)/15)
		for k := range m.Fields() {
			row := m.best.TransitionRow(node, k)
			copy(row, []float64{leave / 2, leave / 2, leave / 2})
			row[k] = 1 - leave
		}
	}
	return m
}

func labelled(t testing.TB, classes []*Model, tracks int, seed uint64) *track.Set {
	set := new(track.Set)
	for class, m := range classes {
		for _, drawn := range testkit.Must(seq.Collect(m.Simulate(SimulateOptions{Tracks: tracks, Seed: 2*seed + uint64(class)}).All(t.Context()))) {
			set.Tracks = append(set.Tracks, track.Track{ID: strconv.Itoa(len(set.Tracks)), Points: drawn.Points, Kept: []string{strconv.Itoa(class)}})
		}
	}
	return set
}

func fitClasses(t *testing.T, set *track.Set, o Options) *Model {
	return testkit.Must(testkit.Must(Fit(t.Context(), set, o)).WithClasses(t.Context(), set, firstKept, o))
}

func isRight(c TrackClass) bool { return c.Class == firstKept(c.Track) }

func TestClassesThatDifferOnlyInWhereTheySwitch(t *testing.T) {
	truth := []*Model{restlessIn(0), restlessIn(1)}
	m, test := fitClasses(t, labelled(t, truth, 1000, 1), Options{Members: 1, Fields: 3, Grid: 13, NoMemory: true, Iterations: 15}), labelled(t, truth, 2000, 2)
	west, east := testkit.Must(seq.Collect(truth[0].Score(t.Context(), test, ScoreOptions{}))), testkit.Must(seq.Collect(truth[1].Score(t.Context(), test, ScoreOptions{})))
	best := 0.0
	for i, walker := range test.Tracks {
		if (east[i].LogDensity > west[i].LogDensity) == (firstKept(walker) == "1") {
			best += 1 / float64(len(test.Tracks))
		}
	}
	results, sureness := testkit.Must(seq.Collect(m.Classify(t.Context(), test, ClassifyOptions{}))), 0.0
	for _, c := range results {
		sureness += slices.Max(c.Probabilities) / float64(len(results))
	}
	accuracy := shareOf(results, isRight)
	t.Logf("%.3f right, %.3f sure; the truth has %.3f; %+v", accuracy, sureness, best, m.Classes())
	if !(accuracy >= best-0.03) || !(math.Abs(sureness-accuracy) <= 0.04) || !(math.Abs(m.Classes().Accuracy-accuracy) <= 0.03) {
		t.Error("the classifier is behind the truth, or misjudges itself")
	}
}

func TestClassesWithFieldsOfTheirOwnSurviveSaving(t *testing.T) {
	truth := []*Model{Plaza(), Plaza()}
	for _, field := range truth[1].best.Emission {
		for n := range field.Mean {
			field.Mean[n].Y += 0.15
		}
	}
	m, test := fitClasses(t, labelled(t, truth, 150, 1), Options{Members: 2, Fields: 3, Grid: 6, NoMemory: true}), labelled(t, truth, 100, 2)
	var saved bytes.Buffer
	testkit.Check(t, m.Save(&saved))
	loaded := testkit.Must(Load(&saved))
	results := testkit.Must(seq.Collect(m.Classify(t.Context(), test, ClassifyOptions{Threads: 1})))
	if accuracy := shareOf(results, isRight); !(accuracy >= 0.9) || m.Classes().SharedFields {
		t.Errorf("%.2f right; %+v", accuracy, m.Classes())
	}
	if !reflect.DeepEqual(results, testkit.Must(seq.Collect(loaded.Classify(t.Context(), test, ClassifyOptions{Threads: 2})))) {
		t.Error("saving or threads changed the classes")
	}
}

func TestUnusableClassesAreRefused(t *testing.T) {
	set := settings[0].walkers(100, 1)
	for want, classOf := range map[string]ClassOf{
		"no track has a class": func(track.Track) string { return "" },
		"only one class":       func(track.Track) string { return "a" },
		"over 64 classes":      func(t track.Track) string { return t.ID },
		`"true" has 1`:         func(t track.Track) string { return strconv.FormatBool(t.ID == "3") },
	} {
		if err := CheckClasses(t.Context(), set, classOf); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
	for _, err := range Plaza().Classify(t.Context(), set, ClassifyOptions{}) {
		if !errors.Is(err, ErrNoClasses) {
			t.Error(err)
		}
	}
}

// With labels that mean nothing, the weights can only learn the folds' luck.
func TestTheAccuracyOfRandomClassesIsNotHopeful(t *testing.T) {
	const repeats = 6
	set := labelled(t, []*Model{Plaza()}, 30, 1)
	o := Options{Members: 1, Fields: 2, Grid: 3, NoMemory: true, Iterations: 2}
	m, mean := testkit.Must(Fit(t.Context(), set, o)), 0.0
	for seed := range uint64(repeats) {
		for i, j := range stats.NewStream(seed).Perm(len(set.Tracks)) {
			set.Tracks[i].Kept[0] = strconv.Itoa(j % 2)
		}
		mean += testkit.Must(m.WithClasses(t.Context(), set, firstKept, o)).Classes().Accuracy / repeats
	}
	testkit.Near(t, "the accuracy", mean, 0.5, 0.08)
}

func TestClassesThatAreRoutesAreToldByTheNearestTrip(t *testing.T) {
	crossings := func(seed uint64) *track.Set {
		set := new(track.Set)
		for i := range uint64(30) {
			class := int(i % 3)
			points := motiontest.NewFerry(100*seed+i).Sail(motiontest.Piers[1], 200*float64(class)).Points
			set.Tracks = append(set.Tracks, track.Track{ID: strconv.Itoa(int(i)), Points: points, Kept: []string{strconv.Itoa(class)}})
		}
		return set
	}
	// One field on four nodes cannot tell the three apart.
	m := fitClasses(t, crossings(1), Options{Members: 1, Fields: 1, Grid: 2, Iterations: 2})
	right := shareOf(testkit.Must(seq.Collect(m.Classify(t.Context(), crossings(2), ClassifyOptions{}))), isRight)
	if weight := m.contents.Classifier.Temperature.Whole[0]; !(right > 0.99) || !(weight > 0.5) {
		t.Errorf("%.2f are right, and the nearest trip has the weight %v", right, weight)
	}
}
