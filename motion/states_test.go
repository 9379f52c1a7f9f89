package motion_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// The logits of leaving each state are these constants, and these slopes times the depth.
var leavingConstants, leavingSlopes = [2]float64{-2, -1.5}, [2]float64{0.8, -0.5}

func trueCoefficient(term motion.SwitchingTerm) float64 {
	return map[string][2]float64{"constant": leavingConstants, "depth": leavingSlopes}[term.Term][term.From]
}

// foragers mill about slowly or travel straight, with the gamma steps that ecologists assume. Their
// fixes are from 1 - jitter to 1 + jitter minutes apart.
func foragers(seed uint64, tracks, steps int, jitter float64) (set *track.Set, states []int) {
	rng := rand.New(rand.NewPCG(seed, 1))
	set = new(track.Set)
	for id := range tracks {
		t := track.Track{ID: strconv.Itoa(id), Points: []track.Point{{X: 1000 * rng.Float64()}}, Covariates: []track.Covariate{{Name: "depth"}}}
		state, heading := rng.IntN(2), 7*rng.Float64()
		for step := range steps {
			p, depth := t.Points[step], rng.NormFloat64()
			t.Covariates[0].Readings = append(t.Covariates[0].Readings, track.Reading{T: p.T, Number: depth})
			if step > 0 && rng.Float64() < 1/(1+math.Exp(-leavingConstants[state]-leavingSlopes[state]*depth)) {
				state = 1 - state
			}
			heading += [...]float64{2, 0.2}[state] * rng.NormFloat64()
			speed, elapsed := 0.0, 1+jitter*(2*rng.Float64()-1)
			for range 6 {
				speed += [...]float64{2, 30}[state] * rng.ExpFloat64() / 6
			}
			move := plane.Vec{X: math.Cos(heading), Y: math.Sin(heading)}.Scale(speed * elapsed)
			t.Points = append(t.Points, track.Point{T: p.T + elapsed, X: p.X + move.X, Y: p.Y + move.Y})
			states = append(states, state)
		}
		set.Tracks = append(set.Tracks, t)
	}
	return set, states
}

func TestStatesAreRecoveredForAnySeed(t *testing.T) {
	for _, jitter := range []float64{0, 0.6} {
		set, truth := foragers(1, 5, 250, jitter)
		var files [2]bytes.Buffer
		var m *motion.Model
		for seed := range files {
			m = testkit.Must(motion.Fit(t.Context(), set, motion.Options{States: motion.AutoStates, Seed: uint64(seed)}))
			if err := m.Save(&files[seed]); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
			t.Error("the seed changed the model")
		}
		m = testkit.Must(motion.Load(&files[0]))
		fields := testkit.Must(m.DescribeFields())
		if len(fields) != 2 || fields[1].Name != "travelling" {
			t.Fatalf("with jitter %v the states are %+v", jitter, fields)
		}
		testkit.Near(t, "the slow speed", fields[0].Speed, 2, 0.2)
		testkit.Near(t, "the fast speed", fields[1].Speed, 30, 1.5)
		testkit.Near(t, "the straightness of milling", fields[0].Straightness, math.Exp(-2), 0.08)
		var labels []int
		for _, l := range testkit.Must(seq.Collect(m.Label(t.Context(), set, motion.LabelOptions{}))) {
			for _, step := range l.Labels {
				labels = append(labels, step.Field)
			}
		}
		var wrong, fast, bouts float64
		for i, state := range truth {
			wrong += math.Abs(float64(state - labels[i]))
			fast += float64(state)
			if state == 1 && (i == 0 || truth[i-1] == 0) {
				bouts++
			}
		}
		testkit.Near(t, "the share of wrong labels", wrong/float64(len(truth)), 0, 0.02)
		testkit.Near(t, "the share of travel", fields[1].Share, fast/float64(len(truth)), 0.02)
		testkit.Near(t, "the dwell of travel", fields[1].Dwell, fast/bouts, 0.1*fast/bouts)
	}
}

func TestStandardErrorsOfSwitchingCoverTheTruth(t *testing.T) {
	var z []float64
	for seed := range uint64(25) {
		set, _ := foragers(seed, 4, 200, 0)
		m := testkit.Must(motion.Fit(t.Context(), set, motion.Options{States: 2, Covariates: []string{"depth"}}))
		for _, term := range testkit.Must(m.Switching()) {
			z = append(z, (term.Estimate-trueCoefficient(term))/term.StandardError)
		}
	}
	var covered, squares float64
	for _, z := range z {
		squares += z * z
		if math.Abs(z) < 1.96 {
			covered++
		}
	}
	testkit.Near(t, "the terms", float64(len(z)), 100, 0)
	testkit.Near(t, "the coverage of 95% intervals", covered/100, 0.95, 0.06)
	testkit.Near(t, "the spread of errors, in standard errors", math.Sqrt(squares/100), 1, 0.2)
}

func TestStatesAreUpdated(t *testing.T) {
	first, _ := foragers(1, 4, 200, 0)
	second, _ := foragers(2, 4, 200, 0)
	m := testkit.Must(motion.Fit(t.Context(), first, motion.Options{States: 2, Covariates: []string{"depth"}}))
	updated := testkit.Must(m.Update(t.Context(), second, motion.UpdateOptions{Forget: motion.Off}))
	fields := testkit.Must(updated.DescribeFields())
	testkit.Near(t, "the slow speed", fields[0].Speed, 2, 0.2)
	testkit.Near(t, "the fast speed", fields[1].Speed, 30, 1.5)
	before, after := testkit.Must(m.Switching()), testkit.Must(updated.Switching())
	for i, term := range after {
		testkit.Near(t, fmt.Sprint(term), term.Estimate, trueCoefficient(term), 3*before[i].StandardError)
		if !(term.StandardError < before[i].StandardError) {
			t.Errorf("%+v is no surer than %+v", term, before[i])
		}
	}
}

func TestOneBehaviourIsOneState(t *testing.T) {
	rng, points := rand.New(rand.NewPCG(1, 2)), make([]track.Point, 1000)
	for i := range points[1:] {
		points[i+1] = track.Point{T: float64(i + 1), X: points[i].X + rng.NormFloat64(), Y: points[i].Y + rng.NormFloat64()}
	}
	m := testkit.Must(motion.Fit(t.Context(), &track.Set{Tracks: []track.Track{{Points: points}}}, motion.Options{States: motion.AutoStates}))
	if m.Fields() != 1 {
		t.Errorf("a random walk has %d states", m.Fields())
	}
}

func ExampleModel_DescribeFields() {
	tracks, _ := foragers(1, 4, 200, 0)
	model, err := motion.Fit(context.Background(), tracks, motion.Options{States: 2, Covariates: []string{"depth"}})
	if err != nil {
		log.Fatal(err)
	}
	states, err := model.DescribeFields()
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range states {
		fmt.Printf("%s at %.0f\n", s.Name, s.Speed)
	}
	// Output:
	// resting at 2
	// travelling at 30
}
