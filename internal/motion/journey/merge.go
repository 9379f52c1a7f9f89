package journey

import (
	"math"
	"slices"
)

// overlap is the separation under which two corridors are one.
const overlap = 1.5

// mergeOverlaps joins bundles whose corridors overlap all the way, the closest pair first. A mixture needs
// several components for one route: for its core and its fringe, or for trips that set out late.
func (c *Cutter) mergeOverlaps(bundles []bundle) []bundle {
	for {
		first, second := None, None
		least := overlap
		for i := range bundles {
			for j := range i {
				if s := separation(&bundles[i].Route, &bundles[j].Route); s < least {
					first, second = j, i
					least = s
				}
			}
		}
		if first == None {
			return bundles
		}
		a, b := &bundles[first], &bundles[second]
		*a = c.bundleOf(slices.Concat(a.trips, b.trips), slices.Concat(a.Components, b.Components))
		bundles = slices.Delete(bundles, second, second+1)
	}
}

// withoutFragments drops the bundles that begin or end at no place, and lie along a longer one. Their trips are
// those that the receiver lost on the way.
func withoutFragments(bundles []bundle) []bundle {
	return slices.DeleteFunc(slices.Clone(bundles), func(b bundle) bool {
		return !b.joinsPlaces() && slices.ContainsFunc(bundles, func(whole bundle) bool {
			_, from := offsetFrom(whole.Line[:], b.Line[0])
			_, to := offsetFrom(whole.Line[:], b.Line[OutlinePoints-1])
			return whole.Length > b.Length && from < to && b.strayFrom(&whole.Route) < overlap
		})
	})
}

// separation is the most that either centre line strays from the other, in standard deviations of the
// difference between two of their trips. It is infinite unless they run the same way.
func separation(a, b *Route) float64 {
	const outOfStep = 0.3 // of the shorter's length
	limit := outOfStep * min(a.Length, b.Length)
	for i := range a.Line {
		if squaredDistance(a.Line[i], b.Line[i]) > limit*limit {
			return math.Inf(1)
		}
	}
	return max(a.strayFrom(b), b.strayFrom(a))
}

func (r *Route) strayFrom(other *Route) (most float64) {
	for i, at := range r.Line {
		offset, along := offsetFrom(other.Line[:], at)
		covariance := r.Covariances[i].Add(other.Covariances[int(math.Round(along))])
		if square := offset.Dot(offset); square > 0 {
			most = max(most, square/math.Sqrt(covariance.Dot(offset.Outer())))
		}
	}
	return most
}
