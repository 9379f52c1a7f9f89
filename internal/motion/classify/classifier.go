// Package classify is a generative classifier of tracks: a model for each class, and Bayes' rule.
package classify

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/sampling"
)

// MaxClasses is the limit.
const MaxClasses = 64

// A Classifier has an entry for each class in each of its slices. The classes share their model's
// scales, so all score the same steps.
type Classifier struct {
	Names []string
	// Tracks counts those that each was learned from, whose share is its prior probability.
	Tracks []int
	// SharedFields is whether the classes differ in their transitions, speeds and trips alone.
	SharedFields bool
	// Accuracy is by nested cross-validation: of tracks that had no say in the classes, or in how those are weighed.
	Accuracy    float64
	Temperature Temperature
	Speeds      []SpeedHistogram
	Members     [][]*model.Estimate
	// Exemplars is empty in a classifier from before there were any.
	Exemplars []Exemplars
}

// Ensembles readies the classes for scoring.
func Ensembles(scales *model.Scales, classes [][]*model.Estimate) (ensembles []*infer.Ensemble) {
	for _, members := range classes {
		ensembles = append(ensembles, infer.EnsembleOf(scales, members))
	}
	return ensembles
}

// Probabilities gives that of each class, for the Ensembles of its Members. The cutter may be nil.
func (c *Classifier) Probabilities(f *infer.Filter, ensembles []*infer.Ensemble, cutter *journey.Cutter, piece sampling.Piece) []float64 {
	whole := summarise(ensembles[0].Scales, cutter, piece.Points)
	p := c.Temperature.logProbabilities(nil, logPriors(c.Tracks), c.likelihoodsOf(f, ensembles, piece, &whole))
	for i := range p {
		p[i] = math.Exp(p[i])
	}
	return p
}

// The terms of a class's log likelihood. Given its past, a step says little of how fast the track is,
// which is often what tells classes apart; and few tracks teach a map little. So two simpler terms join
// the model's.
const (
	givenPast = iota
	givenPlace
	ofSpeed
	termCount
)

// likelihoods are a track's log likelihoods by class and term. A fault is no evidence.
type likelihoods struct {
	logs  [][termCount]float64
	whole [][wholeTermCount]float64
	steps int
}

func (c *Classifier) likelihoodsOf(f *infer.Filter, classes []*infer.Ensemble, piece sampling.Piece, whole *summary) likelihoods {
	l := likelihoods{logs: make([][termCount]float64, len(classes)), whole: make([][wholeTermCount]float64, len(classes))}
	scores := make([]infer.Score, 0, len(piece.Points))
	for class, ensemble := range classes {
		f.Ensemble, f.WithFlow = ensemble, true
		l.steps = 0
		for _, s := range f.Advance(scores, infer.NewState(piece.Covariates), piece.Points) {
			if logs := &l.logs[class]; !s.Fault {
				logs[givenPast] += s.LogDensity
				logs[givenPlace] += s.FlowLogDensity
				logs[ofSpeed] += c.Speeds[class][speedBin(s.Velocity)]
				l.steps++
			}
		}
		if l.steps > 0 && len(c.Exemplars) > 0 {
			l.whole[class] = c.Exemplars[class].logLikelihoods(whole)
		}
	}
	return l
}

// A SpeedHistogram is the log probability of each half octave of speed, about the model's unit.
type SpeedHistogram [20]float64

func speedBin(velocity plane.Vec) int {
	const unitBin = 13
	return int(min(max(math.Log2(velocity.Dot(velocity))+unitBin, 0), float64(len(SpeedHistogram{})-1)))
}

// newSpeedHistogram gives each track a weight of one, and every bin a share of one more.
func newSpeedHistogram(scales *model.Scales, tracks []sampling.Piece) (h SpeedHistogram) {
	for _, points := range tracks {
		for step := range scales.ValidSteps(points.Points) {
			h[speedBin(step.Velocity)] += 1 / float64(len(points.Points)-1)
		}
	}
	floats.AddConst(1/float64(len(h)), h[:])
	total := floats.Sum(h[:])
	for bin, weight := range h {
		h[bin] = math.Log(weight / total)
	}
	return h
}
