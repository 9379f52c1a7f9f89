package sampling

import (
	"cmp"
	"slices"
)

// Periods deals tracks, in the order of their first times, into that many runs with about as many steps each,
// of which some may be empty. Tracks of one time travel together, so what is learned from single tracks
// flatters itself unless they are held out together. A track with over a third of the steps is first cut into
// blocks, as are all if they are too few.
func Periods(whole []Track, count int) Folds {
	left := StepsIn(Join(whole))
	var tracks []Track
	for _, t := range whole {
		if len(whole) < count || 3*StepsIn(t) > left {
			tracks = append(tracks, t.blocks(count)...)
		} else {
			tracks = append(tracks, t)
		}
	}
	slices.SortStableFunc(tracks, func(a, b Track) int { return cmp.Compare(a[0].Points[0].T, b[0].Points[0].T) })
	periods := make(Folds, count)
	period, steps := 0, 0
	for i, t := range tracks {
		periods[period] = append(periods[period], t)
		steps += StepsIn(t)
		later := count - 1 - period
		if later > 0 && (steps*(later+1) >= left || len(tracks)-1-i <= later) {
			period++
			left -= steps
			steps = 0
		}
	}
	return periods
}
