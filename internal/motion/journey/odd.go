package journey

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
)

// Ranks say how odd the atlas's own stops and trips are, each against the rest.
type Ranks struct {
	Stops, Trips stats.Table
	// Stopping is the share of tracks that have a stop.
	Stopping float64
}

// rank makes the tables from as many as they need. It takes the stops of each new stretch.
func (m *Matcher) rank(added [][]Event, stopping float64) Ranks {
	// Where all are alike, these least rises for a unit of rank keep a small difference from counting as odd.
	const most, leastStopSlope, leastTripSlope = 1000, 1, 0.1
	var surprisals, distances []float64
	company := map[Event][]Event{}
	for _, stops := range added {
		for i, e := range stops {
			company[e.bare()] = m.around(stops, i)
		}
	}
	for _, e := range m.stops[:min(len(m.stops), most)] {
		own, isNew := company[e.bare()]
		if !isNew {
			own = []Event{e}
		}
		surprisals = append(surprisals, m.stopSurprisal(e, own))
	}
	if len(m.Routes) > 0 {
		for _, trip := range m.Trips.Items[:min(len(m.Trips.Items), most)] {
			distances = append(distances, m.logDistance(&trip, paceWeight))
		}
	}
	return Ranks{tableOf(surprisals, leastStopSlope), tableOf(distances, leastTripSlope), stopping}
}

// tableOf leaves out the highest few values, which would mask themselves: the one aircraft that froze would
// rank as a usual one that does.
func tableOf(values []float64, leastSlope float64) stats.Table {
	slices.Sort(values)
	values = values[:max(len(values)-1-len(values)/300, 0)]
	if len(values) == 0 {
		values = []float64{0}
	}
	t := stats.NewTable(values)
	return t.Widened(t.Median(), leastSlope)
}

// StopRanks gives, for each stop of a track, the log odds of the share of stops that were less unusual for their
// place and their length.
func (m *Matcher) StopRanks(stops []Stop) []float64 {
	events, ranks := make([]Event, len(stops)), make([]float64, len(stops))
	for i, stop := range stops {
		events[i] = m.eventOf(stop)
	}
	for i, e := range events {
		ranks[i] = m.Ranks.Stops.Rank(m.stopSurprisal(e, m.around(events, i)))
	}
	return ranks
}

// around lists a stop of a track, with those just before and after it that are near it. One who loiters makes many,
// which must not vouch for each other. A ferry's earlier calls at a pier may vouch for the next.
func (t Thresholds) around(stops []Event, i int) []Event {
	const most = 10 // on each side
	isNear := func(other int) bool {
		return t.centreOf(stops[other].Cell).Sub(t.centreOf(stops[i].Cell)).Norm() < t.Size/2
	}
	first, end := i, i+1
	for first > max(i-most, 0) && isNear(first-1) {
		first--
	}
	for end < min(i+most+1, len(stops)) && isNear(end) {
		end++
	}
	return stops[first:end]
}

// bare is a stop with only what its own points show.
func (e Event) bare() Event { return Event{Cell: e.Cell, Kind: Wait, Dwells: e.Dwells} }

// stopSurprisal is minus the logarithm of the chance that a track which comes by a spot stops there for as long. It
// leaves out those of the atlas's stops that are the track's own.
func (m *Matcher) stopSurprisal(e Event, own []Event) float64 {
	// anywhere is the weight of an imagined stop of one dwell, at every position.
	const anywhere = 0.01
	var skipped []int
	for _, stop := range own {
		same := m.stopIndices[stop.bare()]
		if i := slices.IndexFunc(same, func(i int) bool { return !slices.Contains(skipped, i) }); i >= 0 {
			skipped = append(skipped, same[i])
		}
	}
	slices.Sort(skipped)
	sum, first := anywhere/math.Pow(float64(e.Dwells), 2), 0
	for _, end := range append(skipped, len(m.stops)) {
		sum += support(e, m.stops[first:end])
		first = end + 1
	}
	return -math.Log(sum * m.Events.Weight / (m.Trips.Weight + m.passing(m.centreOf(e.Cell))))
}

// passing counts the trips whose routes go by a position. A stop in a fairway is stranger than one in empty water.
func (a *Atlas) passing(at plane.Vec) (trips float64) {
	for i := range a.Routes {
		corridor := &a.Routes[i].Corridor
		offset, along := offsetFrom(corridor.Centre[:], at)
		deviations := offset.Norm() / math.Hypot(corridor.Deviations[int(along)], a.Radius)
		trips += a.Routes[i].Trips * math.Exp(-deviations*deviations/2)
	}
	return trips
}

// support counts the stops that were near one and as long. Both fade as powers, so that the surprisal goes on rising
// with distance and with time.
func support(e Event, stops []Event) (sum float64) {
	const bandwidth = 4 // cells
	for _, other := range stops {
		x, y := float64(other.Cell.X-e.Cell.X), float64(other.Cell.Y-e.Cell.Y)
		far, long := 1+(x*x+y*y)/(bandwidth*bandwidth), 1.0
		if other.Kind != Mooring { // whose length is not known
			long = min(float64(other.Dwells/e.Dwells), 1)
		}
		sum += long * long / (far * far * far)
	}
	return sum
}

// paceWeight is the distance, as a share of a trip's span, that counts as much as a factor of e in its speed.
const paceWeight = 0.1

// TripRank is the log odds of the share of trips that were nearer to others, in path and in speed. It needs an
// atlas that has routes.
func (m *Matcher) TripRank(trip *TripSummary) float64 {
	return m.Ranks.Trips.Rank(m.logDistance(trip, paceWeight))
}

// PathRank is the TripRank that a trip would have if its speed were like its neighbours'.
func (m *Matcher) PathRank(trip *TripSummary) float64 {
	return m.Ranks.Trips.Rank(m.logDistance(trip, 0))
}

func (t *TripSummary) logSpeed() float64 {
	return math.Log(float64(t.Radii+1) / max(float64(t.Dwells), 1e-9))
}

// logDistance is log(1 + d), for the root mean square distance d, in radii, to the third nearest trip. A partial trip
// may lie along any part of another. A trip of the atlas's own does not vouch for itself.
func (m *Matcher) logDistance(trip *TripSummary, paceWeight float64) float64 {
	const neighbours = 3
	own, logSpeed := m.lineOf(&trip.Outline), trip.logSpeed()
	paceScale := OutlinePoints * math.Pow(paceWeight*own.span(), 2)
	furthest := OutlinePoints * 16 * MaxCell * MaxCell * m.Radius * m.Radius
	nearest := [neighbours]float64{furthest, furthest, furthest}
	skipped := false
	for i := range m.lines {
		ofPace := paceScale * (m.logSpeeds[i] - logSpeed) * (m.logSpeeds[i] - logSpeed)
		limit := nearest[neighbours-1] - ofPace
		sum := own.squaredDistance(&m.lines[i], limit)
		if trip.Partial && limit > 0 {
			sum = min(sum, own.squaredOffset(&m.lines[i], limit))
		}
		switch {
		case !(sum < limit):
		case !skipped && m.Trips.Items[i] == *trip:
			skipped = true
		default:
			nearest[neighbours-1] = sum + ofPace
			slices.Sort(nearest[:])
		}
	}
	return math.Log1p(math.Sqrt(nearest[neighbours-1]/OutlinePoints) / m.Radius)
}

// squaredOffset sums the squared distances of a line's points from the nearest points of another. It is infinite
// if they run opposite ways, and may stop short once it is past the limit.
func (l *Line) squaredOffset(other *Line, limit float64) float64 {
	offset, from := offsetFrom(other[:], l[0])
	sum := offset.Dot(offset)
	for i := len(l) - 1; i > 0 && sum <= limit; i-- {
		offset, along := offsetFrom(other[:], l[i])
		if i == len(l)-1 && along < from {
			return math.Inf(1)
		}
		sum += offset.Dot(offset)
	}
	return sum
}
