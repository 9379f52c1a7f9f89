package sampling

import (
	"slices"
	"testing"

	"github.com/covary-go/covary/track"
)

func TestPeriodsAreEvenRunsOfTime(t *testing.T) {
	starting := func(time float64, steps int) Track {
		return Track{{Points: slices.Repeat([]track.Point{{T: time}}, steps+1)}}
	}
	tracks := []Track{starting(4, 5), starting(0, 10), starting(2, 5), starting(3, 5), starting(1, 5)}
	for count, want := range map[int][]float64{3: {0, 1, 3}, 5: {0, 1, 2, 3, 4}} {
		var firsts []float64
		for _, period := range Periods(tracks, count) {
			firsts = append(firsts, period[0][0].Points[0].T)
		}
		if !slices.Equal(firsts, want) {
			t.Errorf("%d periods start at %v, want %v", count, firsts, want)
		}
	}
}
