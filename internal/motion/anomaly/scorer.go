// Package anomaly ranks steps and tracks by how odd they are, against tracks that the model has not seen.
package anomaly

import (
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// Evidence is what a model makes of each step of a track.
type Evidence struct {
	Scores    []infer.Score
	unvisited []float64
}

// Gather replaces e by the evidence of a track's next points.
func (e *Evidence) Gather(f *infer.Filter, visits *Density, state *infer.State, points []track.Point) {
	f.WithFlow = true
	e.Scores = f.Advance(e.Scores[:0], state, points)
	e.unvisited = slices.Grow(e.unvisited[:0], len(points))
	for i := range e.Scores {
		e.unvisited = append(e.unvisited, visits.negativeLogAt(f.Scales.Chart.In(model.PlaceOf(points[e.Scores[i].Point]))))
	}
}

// An OutOfFold model has been refitted without some of its own tracks. Their scores go Share of the way
// from the original's to its own, to be what new tracks' would. The zero value leaves them as they are.
type OutOfFold struct {
	Ensemble *infer.Ensemble
	Share    float64
}

// Correct moves the scores of a track's next points. The state is the refit's own.
func (o OutOfFold) Correct(scores []infer.Score, f *infer.Filter, state *infer.State, points []track.Point) {
	if o.Ensemble == nil {
		return
	}
	original := f.Ensemble
	f.Ensemble = o.Ensemble
	for i, unseen := range f.Advance(nil, state, points) {
		scores[i].LogDensity += o.Share * (unseen.LogDensity - scores[i].LogDensity)
		scores[i].FlowLogDensity += o.Share * (unseen.FlowLogDensity - scores[i].FlowLogDensity)
	}
	f.Ensemble = original
}

// A Scorer is a calibration that is ready for use. It is safe to share.
type Scorer struct {
	*Calibration
	scales *model.Scales
	best   *model.Estimate
	visits *Density
}

// NewScorer takes the model's best member.
func NewScorer(scales *model.Scales, best *model.Estimate, c *Calibration) *Scorer {
	return &Scorer{c, scales, best, c.Visits.Density()}
}

// Percentile is a step's, from 0 to 100.
func (s *Scorer) Percentile(step *infer.Score) float64 {
	return 100 * stats.Share(s.Steps.Rank(s.GivenPast.excess(givenPast(s.scales, step))))
}

// A Step is the index of the point at its end, and its velocity.
type Step struct {
	Point    int
	Velocity plane.Vec
}

// A Finding says how odd a track is, and where and how it is oddest.
type Finding struct {
	// Oddness is the log odds of its percentile.
	Oddness float64
	Cause   Signal
	// Worst is empty if the track has no step, and lasts until the workspace is next used.
	Worst []Step
}

// A Workspace is one thread's space for scoring.
type Workspace struct {
	evidence     Evidence
	logDensities []float64
	profile      profile
	steps        []Step
}

// Score gives each step to use, with its log density under the model itself, and then ranks the track.
func (s *Scorer) Score(w *Workspace, f *infer.Filter, t track.Track, refit OutOfFold, use func(time, logDensity, percentile float64, fault bool)) Finding {
	const window = 4096 // points whose evidence is held at once
	points, state, refitState := t.Points, infer.NewState(t.Covariates), infer.NewState(t.Covariates)
	p, steps := slices.Grow(w.profile[:0], len(points)), slices.Grow(w.steps[:0], len(points))
	for first := 0; first < len(points); first += window {
		own := points[first:min(first+window, len(points))]
		w.evidence.Gather(f, s.visits, state, own)
		scores := w.evidence.Scores
		w.logDensities = w.logDensities[:0]
		for i := range scores {
			w.logDensities = append(w.logDensities, scores[i].LogDensity)
			steps = append(steps, Step{first + scores[i].Point, scores[i].Velocity})
		}
		refit.Correct(scores, f, refitState, own)
		for i := range scores {
			use(own[scores[i].Point].T, w.logDensities[i], s.Percentile(&scores[i]), scores[i].Fault)
		}
		p = s.appendProfile(p, s.scales, w.evidence)
	}
	if len(points) <= window {
		w.profile, w.steps = p, steps
	}
	if len(steps) == 0 {
		return Finding{}
	}
	part := s.oddestPart(p)
	cause := part.cause()
	first, end, _ := p[part.first:part.end].worst(cause)
	return Finding{s.Tracks.Rank(part.highest), cause, steps[part.first:][first:end]}
}
