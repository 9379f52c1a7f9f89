package sampling

import (
	"cmp"
	"slices"
)

// Periods deals the tracks of some folds again, in the order of their first times, into that many runs with
// about as many steps each, of which some may be empty. Tracks of one time travel together, so what is learned
// from single tracks flatters itself unless they are held out together.
func (f Folds) Periods(count int) Folds {
	tracks := slices.Concat(f...)
	slices.SortStableFunc(tracks, func(a, b Track) int { return cmp.Compare(a[0][0].T, b[0][0].T) })
	periods, left := make(Folds, count), StepsIn(Join(tracks))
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
