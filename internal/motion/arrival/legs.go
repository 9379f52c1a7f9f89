package arrival

import (
	"cmp"
	"slices"

	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/track"
)

// A leg is a trip as a track that is under way sees it: from its origin until it is known to have ended. That
// includes the first part of the stop that ends it. A move that proves too short for a trip ends at its origin.
type leg struct {
	// start is the state at the origin, and points are those that follow.
	start      State
	points     []track.Point
	covariates []track.Covariate
	end        journey.Fix
	// era is the time at which the leg's stretch of track begins.
	era float64
}

func (l *leg) duration() float64 { return l.end.T - l.start.Origin.T }

// isOneTripEach reports whether the tracks that make a trip make under a fifth more than one each.
func isOneTripEach(c *journey.Cutter, sample *sampling.Sample) bool {
	var tracks, trips int
	for _, stretch := range journey.Stretches(sample) {
		_, own := c.Cut(stretch.Points)
		tracks += min(len(own), 1)
		trips += len(own)
	}
	return 5*trips < 6*tracks
}

// legsOf lists those of a sample whose ends are known, by era. It has none if the sample cut over a third of
// them short, since the long trips would then be missing, and every arrival would be foretold too soon.
func (e *Estimator) legsOf(sample *sampling.Sample) (legs []leg) {
	ends := map[track.Point]bool{}
	for p := range sample.Ends(e.scales.Interval) {
		ends[*p] = true
	}
	cut := 0
	for _, stretch := range journey.Stretches(sample) {
		own, isUnderWay := e.legsOfTrack(stretch.Piece)
		if isUnderWay && !ends[stretch.Points[len(stretch.Points)-1]] {
			own = own[:len(own)-1]
			if stretch.CutEnd {
				cut++
			}
		}
		legs = append(legs, own...)
	}
	if 2*cut > len(legs) {
		return nil
	}
	slices.SortStableFunc(legs, func(a, b leg) int { return cmp.Compare(a.era, b.era) })
	return legs
}

// legsOfTrack also reports whether the last leg lasts to the last point.
func (e *Estimator) legsOfTrack(piece sampling.Piece) (legs []leg, isUnderWay bool) {
	c, points := e.Cutter, piece.Points
	var s journey.State
	for i, p := range points {
		before := s
		c.Advance(&s, p)
		switch {
		case s.Resting || s.Origin.Index == i:
			isUnderWay = false
		case isUnderWay:
			l := &legs[len(legs)-1]
			l.points = l.points[:len(l.points)+1]
		default:
			start := State{State: before, setting: e.settingAt(points[i-1], piece.Covariates)}
			legs = append(legs, leg{start: start, points: points[i : i+1], covariates: piece.Covariates, end: before.Origin, era: points[0].T})
			isUnderWay = true
		}
	}
	_, trips := c.Cut(points)
	for i := range legs {
		l := &legs[i]
		for len(trips) > 0 && trips[0].Last <= l.start.Origin.Index {
			trips = trips[1:]
		}
		if len(trips) > 0 && trips[0].First <= l.start.Origin.Index {
			last := points[trips[0].Last]
			l.end = journey.Fix{Index: trips[0].Last, T: last.T, At: c.Flat(last)}
		}
	}
	return legs, isUnderWay
}
