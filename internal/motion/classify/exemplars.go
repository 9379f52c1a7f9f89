package classify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// The terms that judge a track as a whole. Steps alone are slow to learn a class that is a route, or a range of speeds.
const (
	ofNearestTrip = iota
	ofMeanSpeed
	wholeTermCount
)

// A summary is what those terms need of a track.
type summary struct {
	// outlines is empty for a model that has no journeys.
	outlines []journey.Outline
	logSpeed float64
}

func summarise(scales *model.Scales, cutter *journey.Cutter, points []track.Point) (s summary) {
	var distance, time float64
	for step := range scales.ValidSteps(points) {
		distance += step.Velocity.Norm() * step.Intervals
		time += step.Intervals
	}
	s.logSpeed = math.Log(model.RestingSpeed + distance/max(time, 1e-9))
	if cutter != nil && len(points) > 0 {
		s.outlines = cutter.Outlines(points)
	}
	return s
}

// MaxOutlines bounds those of all the classes together.
const MaxOutlines = 4000

// Exemplars stand for the whole tracks of a class.
type Exemplars struct {
	Outlines []journey.Outline
	// LogSpeeds are even quantiles of its tracks' mean speeds, and Bandwidth is that of the kernel about each.
	LogSpeeds [24]float64
	Bandwidth float64
}

const leastBandwidth = 0.02

// IsValid reports whether they are in range.
func (e *Exemplars) IsValid() bool {
	const largest = 1e3
	valid := len(e.Outlines) <= MaxOutlines && e.Bandwidth >= leastBandwidth && e.Bandwidth < largest &&
		slices.Min(e.LogSpeeds[:]) > -largest && slices.Max(e.LogSpeeds[:]) < largest
	for i := range e.Outlines {
		valid = valid && e.Outlines[i].IsValid()
	}
	return valid
}

// newExemplars takes the tracks of one of that many classes.
func newExemplars(tracks []summary, classes int) (e Exemplars) {
	var logSpeeds []float64
	for _, t := range tracks {
		logSpeeds = append(logSpeeds, t.logSpeed)
		e.Outlines = append(e.Outlines, t.outlines...)
	}
	e.Outlines = journey.Thinned(e.Outlines, MaxOutlines/classes)
	slices.Sort(logSpeeds)
	for i := range e.LogSpeeds {
		e.LogSpeeds[i] = stats.Quantile(logSpeeds, (float64(i)+0.5)/float64(len(e.LogSpeeds)))
	}
	// Silverman's rule.
	e.Bandwidth = max(stat.StdDev(e.LogSpeeds[:], nil)*math.Pow(float64(min(len(tracks), 10*len(e.LogSpeeds))), -0.2), leastBandwidth)
	return e
}

// logLikelihoods has a kernel density of the mean speed, and minus the log distance to the nearest trip, which
// is in proportion to the log of a nearest-neighbour density.
func (e *Exemplars) logLikelihoods(s *summary) (logs [wholeTermCount]float64) {
	density := 0.0
	for _, quantile := range e.LogSpeeds { // Student-t with 7 degrees of freedom
		z := (s.logSpeed - quantile) / e.Bandwidth
		density += math.Pow(1+z*z/7, -4) / e.Bandwidth
	}
	logs[ofMeanSpeed] = math.Log(density)
	for i := range s.outlines {
		logs[ofNearestTrip] -= math.Log1p(s.outlines[i].NearestIn(e.Outlines)) / float64(len(s.outlines))
	}
	return logs
}
