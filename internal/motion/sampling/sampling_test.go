package sampling_test

import (
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/covary-go/covary/internal/motion/motiontest"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

// foldsOf samples tracks of those lengths, whose X is their index.
func foldsOf(t *testing.T, count int, lengths ...int) sampling.Folds {
	t.Helper()
	set := new(track.Set)
	for id, steps := range lengths {
		points := make([]track.Point, steps+1)
		for i := range points {
			points[i] = track.Point{T: float64(i), X: float64(id)}
		}
		set.Tracks = append(set.Tracks, track.Track{ID: strconv.Itoa(id), Points: points})
	}
	sample := testkit.Must(sampling.Draw(t.Context(), set, 1))
	folds := sampling.NewFolds(sample.Tracks(), count)
	if steps := sampling.StepsIn(sampling.Join(slices.Concat(folds...))); steps != sample.Steps {
		t.Fatalf("the folds hold %d of %d steps", steps, sample.Steps)
	}
	return folds
}

func TestFoldsKeepLongTracksWhole(t *testing.T) {
	for _, lengths := range [][]int{slices.Repeat([]int{2000}, 20), {3000, 3000}, {4000, 3000, 2000}, {900, 40, 800, 7, 1500, 600, 1}} {
		folds := foldsOf(t, 5, lengths...)
		if len(folds) != min(5, len(lengths)) {
			t.Errorf("%v: there are %d folds", lengths, len(folds))
		}
		foldOf := map[float64]int{}
		for fold, tracks := range folds {
			for _, piece := range sampling.Join(tracks) {
				if other, seen := foldOf[piece.Points[0].X]; seen && other != fold {
					t.Errorf("%v: track %v is in folds %d and %d", lengths, piece.Points[0].X, other, fold)
				}
				foldOf[piece.Points[0].X] = fold
			}
		}
	}
}

func TestALoneTrackIsCutIntoUnbrokenBlocks(t *testing.T) {
	folds := foldsOf(t, 5, 3000)
	for fold, tracks := range folds {
		pieces := sampling.Join(tracks)
		last := pieces[len(pieces)-1]
		if span := last.Points[len(last.Points)-1].T - pieces[0].Points[0].T; len(folds) != 5 || sampling.StepsIn(pieces) != 600 || span != 600 {
			t.Errorf("fold %d of %d has %d steps over a time of %v", fold, len(folds), sampling.StepsIn(pieces), span)
		}
	}
}

func TestASampleIgnoresTheOrderOfTracks(t *testing.T) {
	set := new(track.Set)
	for i, piece := range motiontest.Wander(1, 450, 700, false) {
		set.Tracks = append(set.Tracks, track.Track{ID: strconv.Itoa(i), Points: piece.Points})
	}
	draw := func() *sampling.Sample {
		return testkit.Must(sampling.Draw(t.Context(), set, 1))
	}
	forwards := draw()
	slices.Reverse(set.Tracks)
	if !reflect.DeepEqual(forwards.Pieces, draw().Pieces) {
		t.Error("the samples differ")
	}
	if steps := sampling.StepsIn(forwards.Pieces); forwards.Steps != 450*700 || steps > 1<<17+sampling.MaxPiece {
		t.Errorf("%d of %d steps were sampled", steps, forwards.Steps)
	}
}
