package motion

import (
	"github.com/covary-go/covary/internal/enum"
	"github.com/covary-go/covary/internal/motion/anomaly"
	"github.com/covary-go/covary/track"
)

// A Reason says what is odd about a track.
type Reason int

// The reasons.
const (
	// Ordinary is for a track under ReasonPercentile. Its name is empty.
	Ordinary Reason = iota
	// WrongWay is a heading that traffic does not take there.
	WrongWay
	// WrongSpeed is a usual heading, taken too fast or too slowly.
	WrongSpeed
	// UnvisitedPlace is ground where few tracks or none have been.
	UnvisitedPlace
	// Erratic is steps that do not follow from those before them.
	Erratic
	// DataFault is a jump too fast to be real, or a lone point far off the track.
	DataFault
	// Stopped is a stop where tracks seldom stop, or for far longer than they do there.
	Stopped
	// UnusualRoute is a trip that is far from all but one or two others, though its steps are usual.
	UnusualRoute
)

// ReasonPercentile is the least percentile that is given a reason.
const ReasonPercentile = 90

var reasonNames = enum.Names[Reason]{"", "wrong way", "wrong speed", "unvisited place", "erratic", "data fault", "stopped", "unusual route"}

func (r Reason) String() string { return reasonNames.String(r) }

// MarshalText gives the reason's name.
func (r Reason) MarshalText() ([]byte, error) { return reasonNames.Marshal(r) }

// UnmarshalText takes the reason's name.
func (r *Reason) UnmarshalText(text []byte) error { return reasonNames.Unmarshal(r, text) }

// reasonFor names the cause of a track's oddness.
func reasonFor(s *anomaly.Scorer, verdict anomaly.Verdict, found anomaly.Finding, points []track.Point) Reason {
	switch {
	case verdict.Blame == anomaly.Stops:
		return Stopped
	case verdict.Blame == anomaly.Steps && found.Cause == anomaly.Fault || s.HasSpike(points, found.Worst):
		return DataFault
	case verdict.OfSpeed:
		return WrongSpeed
	case verdict.Blame == anomaly.Trips:
		return UnusualRoute
	case found.Cause == anomaly.Unvisited:
		return UnvisitedPlace
	}
	// Steps that are odd for their place are often odd given their past too. They are erratic only if no
	// one turn or change of speed would set them all right.
	wanted := 0.3
	if found.Cause == anomaly.GivenPast {
		wanted = 2
	}
	switch ofSpeed, gain := s.Correction(points, found.Worst); {
	case gain >= wanted && ofSpeed:
		return WrongSpeed
	case gain >= wanted:
		return WrongWay
	}
	return Erratic
}
