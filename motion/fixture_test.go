package motion_test

import (
	"bytes"
	"context"
	"iter"
	"sync"
	"testing"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

func collect[R any](t testing.TB, results iter.Seq2[R, error]) (all []R) {
	t.Helper()
	for result, err := range results {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, result)
	}
	return all
}

func plazaTracks(t testing.TB, tracks int, seed uint64) *track.Set {
	t.Helper()
	return &track.Set{Tracks: collect(t, motion.Plaza().Simulate(motion.SimulateOptions{Tracks: tracks, Seed: seed}).All(t.Context()))}
}

func mustFit(t testing.TB, tracks track.Source, o motion.Options) *motion.Model {
	t.Helper()
	model, err := motion.Fit(t.Context(), tracks, o)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

var fitPlaza = sync.OnceValues(func() (*motion.Model, error) {
	return motion.Fit(context.Background(), motion.Plaza().Simulate(motion.SimulateOptions{Tracks: 400}), motion.Options{Members: 2})
})

// fittedPlaza is a fit of tracks from the plaza, whose size is chosen.
func fittedPlaza(t testing.TB) *motion.Model {
	t.Helper()
	model, err := fitPlaza()
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func logDensities(t testing.TB, model *motion.Model, tracks track.Source) (all []float64) {
	t.Helper()
	for _, score := range collect(t, model.Score(t.Context(), tracks, motion.ScoreOptions{})) {
		for _, step := range score.Steps {
			all = append(all, step.LogDensity)
		}
	}
	return all
}

func savedBytes(t testing.TB, model *motion.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := model.Save(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// mapPoints returns a copy of the tracks with each point changed.
func mapPoints(set *track.Set, change func(track.Point) track.Point) *track.Set {
	result := &track.Set{Units: set.Units}
	for _, t := range set.Tracks {
		points := make([]track.Point, len(t.Points))
		for i, p := range t.Points {
			points[i] = change(p)
		}
		result.Tracks = append(result.Tracks, track.Track{ID: t.ID, Points: points})
	}
	return result
}
