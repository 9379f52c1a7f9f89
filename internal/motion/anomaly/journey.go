package anomaly

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/track"
)

// An Aspect is a part of a track that is tested by itself.
type Aspect int

// The aspects.
const (
	Steps Aspect = iota
	Stops
	Trips
	aspectCount
)

// A Verdict joins the tests of a track.
type Verdict struct {
	// Oddness is the log odds of its percentile.
	Oddness float64
	// Blame is the aspect that explains it. For a stop or a trip, First and Last index the ends of the oddest.
	Blame       Aspect
	First, Last int
	// OfSpeed is whether a trip that is to blame has a usual path.
	OfSpeed bool
}

// Judge adds a track's stops and trips to the oddness of its steps. The matcher may be nil.
//
// A test that gives the share p has E = -log p, which is exponential for ordinary tracks. So is the least E/w of
// independent tests whose weights w add to one: Šidák's correction, with weights.
func Judge(m *journey.Matcher, points []track.Point, ofSteps float64) Verdict {
	if m == nil {
		return Verdict{Oddness: ofSteps}
	}
	// Where few tracks stop, that test cannot use much weight.
	weights := [aspectCount]float64{Steps: 1, Stops: min(0.5, 6*m.Ranks.Stopping)}
	// Each Oddness is -log E until the end.
	tests := [aspectCount]Verdict{{Oddness: toGumbel(ofSteps)}, {Oddness: math.Inf(-1)}, {Oddness: math.Inf(-1)}}
	// The least E of n has n times the rate.
	consider := func(aspect Aspect, rank, n float64, first, last int) {
		if own := toGumbel(rank) - math.Log(n); own > tests[aspect].Oddness {
			tests[aspect] = Verdict{Oddness: own, Blame: aspect, First: first, Last: last}
		}
	}
	stops, trips := m.Cut(points)
	for i, rank := range m.StopRanks(stops) {
		consider(Stops, rank, float64(len(stops))*m.Ranks.Stopping, stops[i].First, stops[i].Last)
	}
	if len(m.Routes) > 0 {
		for _, trip := range trips {
			weights[Trips] = 1
			summary := m.Summarise(points, trip)
			consider(Trips, m.TripRank(&summary), float64(len(trips)), trip.First, trip.Last)
		}
	}
	highest := math.Inf(-1)
	for aspect, weight := range weights {
		tests[aspect].Oddness += math.Log(weight / floats.Sum(weights[:]))
		highest = max(highest, tests[aspect].Oddness)
	}
	// A stop makes its steps odd, and odd steps say more than that the route was unusual.
	var verdict Verdict
	for _, aspect := range [...]Aspect{Trips, Steps, Stops} {
		if ranksNear(tests[aspect].Oddness, highest) {
			verdict = tests[aspect]
		}
	}
	if verdict.Blame == Trips {
		summary := m.Summarise(points, trips[slices.IndexFunc(trips, func(t journey.Trip) bool { return t.First == verdict.First })])
		verdict.OfSpeed = !ranksNear(m.PathRank(&summary), m.TripRank(&summary))
	}
	verdict.Oddness = fromGumbel(highest)
	return verdict
}

// Past these ranks, the log odds of p and -log(-log p) are the same, or p is as good as zero.
const sameRank, lowestRank = 30, -700

// toGumbel turns the log odds of p into -log(-log p).
func toGumbel(rank float64) float64 {
	if rank > sameRank {
		return rank
	}
	return -math.Log(math.Log1p(math.Exp(-max(rank, lowestRank))))
}

func fromGumbel(g float64) float64 {
	if g > sameRank {
		return g
	}
	e := math.Exp(-g)
	return -e - math.Log(-math.Expm1(-e))
}
