package motion

import (
	"io"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/anomaly"
	"github.com/covary-go/covary/internal/motion/arrival"
	"github.com/covary-go/covary/internal/motion/calibrate"
	"github.com/covary-go/covary/internal/motion/classify"
	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/modelfile"
	"github.com/covary-go/covary/internal/motion/plaza"
	"github.com/covary-go/covary/internal/motion/scaling"
	"github.com/covary-go/covary/internal/motion/survival"
	"github.com/covary-go/covary/track"
)

// A Model is a fitted scene. It never changes.
type Model struct {
	contents *modelfile.Contents
	scales   *model.Scales
	// best is the member that labels and maps come from.
	best *model.Estimate
	// mapped, if set, takes its place in the Map, at those values of the covariates.
	mapped   *model.Estimate
	mappedAt map[string]string
	units    *scaling.Reference
	// journeys is nil if the model has none.
	journeys *journey.Cutter
	// These are made when first needed. bestAlone is the ensemble of that one member.
	ensemble, bestAlone func() *infer.Ensemble
	classEnsembles      func() []*infer.Ensemble
	scorer              func() *anomaly.Scorer
	forecastModel       func() forecast.Model
	arrivals            func() *arrival.Estimator
}

// newModel passes on an error, so that it can wrap whatever makes the contents.
func newModel(c *modelfile.Contents, err error) (*Model, error) {
	if err != nil {
		return nil, err
	}
	m := &Model{contents: c, scales: c.Scales, best: c.Members[0], units: scaling.NewReference(c.Scales, c.Members[0])}
	m.journeys = journey.NewCutter(c.Scales, c.Journeys)
	m.ensemble = sync.OnceValue(func() *infer.Ensemble { return infer.EnsembleOf(c.Scales, c.Members) })
	m.bestAlone = sync.OnceValue(func() *infer.Ensemble { return infer.EnsembleOf(c.Scales, c.Members[:1]) })
	m.classEnsembles = sync.OnceValue(func() []*infer.Ensemble { return classify.Ensembles(c.Scales, c.Classifier.Members) })
	m.forecastModel = sync.OnceValue(func() forecast.Model {
		return forecast.Model{Ensemble: m.ensemble(), Calibration: c.Intervals, Hazard: survival.NewHazard(c.Ends), Pool: c.Pool}
	})
	m.arrivals = sync.OnceValue(func() *arrival.Estimator { return arrival.NewEstimator(c.Arrivals, c.Scales, c.Journeys) })
	m.scorer = sync.OnceValue(func() *anomaly.Scorer {
		calibration := c.Anomaly
		if calibration == nil {
			calibration = calibrate.Simulated(forecast.NewSimulator(m.forecastModel(), m.best))
		}
		return anomaly.NewScorer(c.Scales, m.best, calibration)
	})
	return m, nil
}

// Load reads a saved model.
func Load(r io.Reader) (*Model, error) { return newModel(modelfile.Load(r)) }

// Save writes the model as JSON.
func (m *Model) Save(w io.Writer) error { return m.contents.Save(w) }

// Plaza returns a made-up scene to simulate from: a square of 60 by 40 metres, seen once a second.
// People cross it eastwards, circle a fountain, or cut through to the south-west. They turn from one
// route to another where routes meet, and each route is tight in some places and loose in others.
func Plaza() *Model {
	scales, estimate := plaza.New()
	m, err := newModel(modelfile.Contents{Scales: scales}.WithMembers([]*model.Estimate{estimate}))
	if err != nil {
		panic(err) // the scene is fixed, and tested
	}
	return m
}

// WithMaxGap returns the same model, but for the longest time that does not split a track. A gap that
// is not positive leaves the model's own, and an infinite one splits no track.
func (m *Model) WithMaxGap(gap float64) *Model {
	const shortest, longest = 1e-99, 1e99 // within what a saved model may hold
	if !(gap > 0) {
		return m
	}
	c := *m.contents
	c.Scales = new(*c.Scales)
	c.Scales.MaxGap = min(max(gap, shortest), longest)
	changed, _ := newModel(&c, nil)
	changed.mapped, changed.mappedAt = m.mapped, m.mappedAt
	return changed
}

// Frame is the units of the tracks that the model was fitted to.
func (m *Model) Frame() track.Frame { return m.scales.Frame }

// Units names a model's units of length and of time. Those that the tracks did not state are named
// for their columns: x and t.
func (m *Model) Units() (length, time string) {
	length, time = "x", "t"
	if m.Frame().Geographic {
		length = "m"
	}
	if m.Frame().Dated {
		time = "s"
	}
	return length, time
}

// Fields is the number of velocity fields. They are numbered from the busiest.
func (m *Model) Fields() int { return m.best.Fields }

// A Summary says what a fit chose, and how it ended. Scores are in nats a step, for the best
// member, and are of positions one median interval apart.
type Summary struct {
	Fields, Members int
	// Columns and Rows count the grid's nodes.
	Columns, Rows int
	// Heading is whether held-out tracks chose the terms along and across a track's heading.
	Heading bool
	// Interval is the median time between points, and MaxGap the longest that does not split a track.
	Interval, MaxGap float64
	// Steps counts those that were fitted.
	Steps      int
	Iterations int
	// Converged is whether the tolerance, and not the limit on iterations, ended the fit.
	Converged     bool
	LogLikelihood float64
	// HeldOut is the mean log density of steps that refits of the model did not see, as Score gives it.
	// After an update they are the new tracks'. It is NaN if there were too few.
	HeldOut float64
	// Objective is the log likelihood plus the log prior, for each iteration after the warm-up.
	Objective []float64
	// Trials lists the sizes that were tried, in order.
	Trials []Trial
}

// A Trial is the held-out score of a quick fit of some size to a sample.
type Trial struct {
	Fields, Grid int
	Score        float64
}

// Summary describes the fit.
func (m *Model) Summary() Summary {
	best, logArea := m.best, m.scales.LogArea()
	s := Summary{
		Fields: best.Fields, Members: len(m.contents.Members), Columns: best.Grid.Columns, Rows: best.Grid.Rows, Heading: best.Heading,
		Interval: m.scales.Interval, MaxGap: m.scales.MaxGap,
		Steps: best.Steps, Iterations: best.Iterations, Converged: best.Converged,
		LogLikelihood: best.LogLikelihood - logArea, HeldOut: math.NaN(), Objective: slices.Clone(best.Objective),
	}
	if m.contents.HeldOut != nil {
		s.HeldOut = *m.contents.HeldOut
	}
	floats.AddConst(-logArea, s.Objective)
	for i, size := range m.contents.Trials.Sizes {
		s.Trials = append(s.Trials, Trial{size.Fields, size.Nodes, m.contents.Trials.Scores[i] - logArea})
	}
	return s
}
