package track

import (
	"cmp"
	"context"
	"slices"

	"github.com/covary-go/covary/internal/parallel"
)

// A Tidier holds the rules of reading that need a whole track.
type Tidier struct {
	Frame Frame
	// MinSpeed and Thin are those of ReadOptions, in the units of Point. Zero turns each off.
	MinSpeed, Thin float64
	Threads        int
}

// Tidy sorts one track's fixes by time, in place, and returns those that stay. Of several fixes at
// one time it keeps the nearest to the fix before them, or at the track's start to the one after.
// It then thins, and then drops slow points. The result does not depend on the order given.
func (t Tidier) Tidy(points []Point, dropped *Dropped) []Point {
	byTimeAndPlace := func(a, b Point) int {
		if a.T != b.T {
			return cmp.Compare(a.T, b.T)
		}
		return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y))
	}
	increasing := true
	for i := 1; i < len(points) && increasing; i++ {
		increasing = points[i-1].T < points[i].T
	}
	apply := func(reason Reason, rule func([]Point) []Point) {
		before := len(points)
		points = rule(points)
		dropped[reason] += before - len(points)
	}
	if !increasing {
		slices.SortFunc(points, byTimeAndPlace)
		apply(Duplicate, slices.Compact)
		apply(Conflict, t.settleConflicts)
	}
	if t.Thin > 0 {
		apply(Thinned, t.thin)
	}
	if t.MinSpeed > 0 {
		apply(TooSlow, t.dropSlow)
	}
	return points
}

// TidyAll tidies each track in place, with its covariates, and returns those that still have a point.
func (t Tidier) TidyAll(ctx context.Context, tracks []Track, dropped *Dropped) ([]Track, error) {
	jobs := min(len(tracks), 256)
	counts := make([]Dropped, jobs)
	err := parallel.For(ctx, t.Threads, jobs, func(_, job int) error {
		for i := job * len(tracks) / jobs; i < (job+1)*len(tracks)/jobs; i++ {
			tracks[i].Points = t.Tidy(tracks[i].Points, &counts[job])
			for c, covariate := range tracks[i].Covariates {
				tracks[i].Covariates[c].Readings = tidyReadings(covariate.Readings, tracks[i].Points)
			}
		}
		return nil
	})
	for _, count := range counts {
		dropped.Add(count)
	}
	return slices.DeleteFunc(tracks, func(track Track) bool { return len(track.Points) == 0 }), err
}

func (t Tidier) settleConflicts(points []Point) []Point {
	kept := points[:0]
	for start, end := 0, 0; start < len(points); start = end {
		for end < len(points) && points[end].T == points[start].T {
			end++
		}
		best := points[start]
		if end-start > 1 {
			neighbour := points[min(end, len(points)-1)]
			if len(kept) > 0 {
				neighbour = kept[len(kept)-1]
			}
			best = slices.MinFunc(points[start:end], func(a, b Point) int {
				return cmp.Compare(t.Frame.distance(neighbour, a), t.Frame.distance(neighbour, b))
			})
		}
		kept = append(kept, best)
	}
	return kept
}

// Due reports whether thinning keeps a point at this time, after one that it kept at last. It allows
// a hundredth of the interval for clocks that jitter.
func (t Tidier) Due(last, time float64) bool { return time-last >= 0.99*t.Thin }

func (t Tidier) thin(points []Point) []Point {
	kept := points[:0]
	for _, p := range points {
		if len(kept) == 0 || t.Due(kept[len(kept)-1].T, p.T) {
			kept = append(kept, p)
		}
	}
	return kept
}

// dropSlow keeps both ends of every step that is fast enough.
func (t Tidier) dropSlow(points []Point) []Point {
	kept, reachedFast := points[:0], false
	for i, p := range points {
		leftFast := i+1 < len(points) && t.Frame.distance(p, points[i+1]) >= t.MinSpeed*(points[i+1].T-p.T)
		if reachedFast || leftFast {
			kept = append(kept, p)
		}
		reachedFast = leftFast
	}
	return kept
}
