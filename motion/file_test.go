package motion_test

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/motion"
)

func TestASavedModelIsTheFittedOne(t *testing.T) {
	fitted, tracks := fittedPlaza(), plazaTracks(t, 50, 2)
	loaded := testkit.Must(motion.Load(bytes.NewReader(savedBytes(t, fitted))))
	if !slices.Equal(logDensities(t, loaded, tracks), logDensities(t, fitted, tracks)) {
		t.Error("the scores differ")
	}
	if fmt.Sprint(loaded.Map()) != fmt.Sprint(fitted.Map()) || !bytes.Equal(savedBytes(t, loaded), savedBytes(t, fitted)) {
		t.Error("the maps or the files differ")
	}
}

func TestABadModelFileIsRefusedByItsCause(t *testing.T) {
	good := string(savedBytes(t, fittedPlaza()))
	edited := func(pattern, replacement string) string {
		return regexp.MustCompile(pattern).ReplaceAllString(good, replacement)
	}
	for cause, file := range map[string]string{
		"empty":             " \n",
		"truncated":         good[:len(good)/2],
		"which is JSON":     "id,t,x,y\n",
		"not a covary":      `{"type":"FeatureCollection"}`,
		"newer":             edited(`"version":\d+,`, `"version":99,"form":"changed",`),
		"no format version": edited(`"version":\d+,`, ``),
		"no cells":          edited(`"columns":\d+`, `"columns":1`),
		"fields, not":       edited(`"fields":\d+`, `"fields":7`),
		"numbers, not":      edited(`"support":"[^"]{16}`, `"support":"`),
		"positive definite": edited(`"law":"[^"]{32}`, `"law":"`+strings.Repeat("A", 32)),
		"NaN":               edited(`"law":"[^"]{8}`, `"law":"////////`),
		"tail":              edited(`"tail":[^,]+`, `"tail":0.5`),
		"no memory":         edited(`"memory":true`, `"memory":false,"heading":true`),
		"forest is damaged": edited(`"nodes":"[^"]{4}`, `"nodes":"////`),
		"arrivals are out":  edited(`"oneTripEach":\w+,"widening":\[`, `"widening":[-1,`),
		"pooling is out":    edited(`"factors":\[\[`, `"factors":[[99,`),
		"too large or too":  edited(`"unit":[^,]+`, `"unit":0`),
	} {
		if _, err := motion.Load(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error is %v, want one with %q", err, cause)
		}
	}
}

// Whatever loads must also work.
func FuzzLoad(f *testing.F) {
	tracks := plazaTracks(f, 3, 1)
	f.Add(savedBytes(f, mustFit(f, tracks, motion.Options{Fields: 2, Grid: 2, Members: 1, Iterations: 1})))
	f.Fuzz(func(t *testing.T, file []byte) {
		model, err := motion.Load(bytes.NewReader(file))
		if err != nil || model.Accepts(tracks.Frame()) != nil {
			return
		}
		model.Map()
		if slices.ContainsFunc(logDensities(t, model, tracks), math.IsNaN) {
			t.Error("a score is NaN")
		}
		testkit.Must(seq.Collect(model.Label(t.Context(), tracks, motion.LabelOptions{Method: motion.Viterbi})))
		testkit.Must(seq.Collect(model.Forecast(t.Context(), tracks, motion.ForecastOptions{Steps: 2, Paths: 8})))
		testkit.Must(seq.Collect(model.Simulate(motion.SimulateOptions{Tracks: 2}).All(t.Context())))
	})
}
