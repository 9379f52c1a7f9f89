package motion

import (
	"context"
	"errors"
	"slices"

	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/internal/parallel"
	"github.com/covary-go/covary/track"
)

// folds is how many ways the tracks are split.
const folds = 5

// deal splits pieces into folds, and cuts them into stretches where they are few. It keeps a track
// in one fold, unless tracks are too few for that.
func deal(pieces []em.Piece) (dealt [folds][]em.Piece) {
	const enoughStretches, shortestStretch, enoughTracks = 100, 8, 2 * folds
	longest, stretches, tracks := max(stepsIn(pieces)/enoughStretches, shortestStretch), 0, byTrack(pieces)
	for i, own := range tracks {
		for _, piece := range own {
			if len(pieces) >= enoughStretches {
				longest = len(piece)
			}
			for stretch := range em.Pieces(piece, longest) {
				fold := i % folds
				if len(tracks) < enoughTracks {
					fold = stretches % folds
				}
				dealt[fold], stretches = append(dealt[fold], stretch), stretches+1
			}
		}
	}
	return dealt
}

// byTrack groups the pieces that continue each other, in the order in which the groups start.
func byTrack(pieces []em.Piece) (tracks [][]em.Piece) {
	ends, next := map[track.Point]bool{}, map[track.Point][]em.Piece{}
	for _, piece := range pieces {
		ends[piece[len(piece)-1]] = len(piece) > 1
	}
	for _, piece := range pieces {
		if ends[piece[0]] {
			next[piece[0]] = append(next[piece[0]], piece)
		} else {
			tracks = append(tracks, []em.Piece{piece})
		}
	}
	for i := range tracks {
		for j := 0; j < len(tracks[i]); j++ {
			end := tracks[i][j][len(tracks[i][j])-1]
			tracks[i] = append(tracks[i], next[end]...)
			delete(next, end)
		}
	}
	return tracks
}

// allBut joins the folds but one.
func allBut(dealt *[folds][]em.Piece, fold int) []em.Piece {
	return slices.Concat(slices.Concat(dealt[:fold]...), slices.Concat(dealt[fold+1:]...))
}

func stepsIn(pieces []em.Piece) (steps int) {
	for _, piece := range pieces {
		steps += len(piece) - 1
	}
	return steps
}

// sampleWeight is how many of the source's steps each of the sample's stands for.
func sampleWeight(s *em.Sample) float64 { return float64(s.Steps) / float64(max(stepsIn(s.Pieces), 1)) }

// Bounds on the cost of a calibration.
const (
	// refitSteps bounds the steps that the refits read in a pass, all together.
	refitSteps = 120_000
	// fewestSteps is what a calibration needs.
	fewestSteps = 40
	// A refit starts from the model, and in refitPasses forgets about that much of the tracks left out.
	refitPasses, forgotten = 4, 0.7
)

// crossCalibrate calibrates a model on a sample of its own tracks, each as seen by a refit without it.
//
// A fit to n steps scores them d/n too well, and new ones d/n too badly. So a refit to r steps is
// 1/n + 1/r from the model's own score where new tracks would be 2/n, and scores go that share of the
// way. When the share is small, the model's own scores serve.
func (m *Model) crossCalibrate(ctx context.Context, sample *em.Sample, settings em.Settings, threads int) (*calibration, error) {
	const leastShare = 0.25
	dealt, steps := deal(sample.Pieces), stepsIn(sample.Pieces)
	refitted := float64(steps) * (folds - 1) / folds
	share := 2 / (1 + float64(sample.Steps)/refitted)
	if steps < fewestSteps {
		return nil, nil
	}
	used := min(max(int(refitSteps/refitted), 1), folds)
	trial := &heldOutTrial{Model: m, threads: threads, stride: 1 + steps*used/folds/trialForecasts}
	for fold := range used {
		rest, blind := allBut(&dealt, fold), m
		if share >= leastShare {
			members, err := em.Refit(ctx, m.scene, m.members, settings, rest, refitPasses, threads)
			if errors.Is(err, em.ErrNoSteps) {
				continue
			} else if err != nil {
				return nil, err
			}
			blind = newModel(m.file, members)
		}
		if err := trial.add(ctx, blind, share/forgotten, rest, dealt[fold]); err != nil {
			return nil, err
		}
	}
	return trial.calibration(sample), nil
}

// selfCalibrate calibrates a model on tracks that it draws itself.
func (m *Model) selfCalibrate() *calibration {
	const tracks, steps = 2000, 50_000
	sample := new(em.Sample)
	for t := range m.Simulate(SimulateOptions{Tracks: tracks}).All(context.Background()) {
		if sample.Pieces = append(sample.Pieces, t.Points); sample.Steps > steps && len(sample.Pieces) > 100 {
			break
		}
		sample.Steps += len(t.Points) - 1
	}
	dealt, trial := deal(sample.Pieces), &heldOutTrial{Model: m}
	for fold := range dealt {
		_ = trial.add(context.Background(), m, 0, allBut(&dealt, fold), dealt[fold]) // only a context can end it
	}
	return trial.calibration(sample)
}

// A heldOutTrial gathers how a model does on tracks that are new to it.
type heldOutTrial struct {
	*Model
	threads int
	// stride is the steps between forecasts, and zero for none.
	stride int
	tracks []evidence
	misses []miss
}

// add scores pieces that share of the way from the model to one that is blind to them.
func (t *heldOutTrial) add(ctx context.Context, blind *Model, share float64, seen, pieces []em.Piece) error {
	visited := newVisits(t.scene)
	visited.add(t.scene, seen, 1)
	remoteness, cone := visited.remoteness(), blind.newCone(trialSteps, mostParts, defaultPaths, 0)
	tracks, misses := make([]evidence, len(pieces)), make([][]miss, len(pieces))
	workers := make([]workspace, parallel.Threads(t.threads))
	err := parallel.For(ctx, t.threads, len(pieces), func(worker, i int) error {
		w, points := &workers[worker], []track.Point(pieces[i])
		w.Ensemble = t.ensemble()
		tracks[i] = gatherEvidence(&w.Filter, remoteness, points)
		if w.Ensemble = blind.ensemble(); blind != t.Model {
			for j, other := range w.Advance(nil, new(em.State), points) {
				own := &tracks[i].scores[j]
				own.LogDensity += share * (other.LogDensity - own.LogDensity)
				own.FlowLogDensity += share * (other.FlowLogDensity - own.FlowLogDensity)
			}
		}
		if t.stride > 0 {
			misses[i] = cone.misses(w, points, tracks[i].scores, i%t.stride, t.stride)
		}
		return nil
	})
	t.tracks = append(t.tracks, slices.DeleteFunc(tracks, func(e evidence) bool { return len(e.scores) == 0 })...)
	t.misses = append(t.misses, slices.Concat(misses...)...)
	return err
}

// calibration is nil if no step was scored.
func (t *heldOutTrial) calibration(sample *em.Sample) *calibration {
	if len(t.tracks) == 0 {
		return nil
	}
	c := &calibration{Visits: newVisits(t.scene), Widening: newWidening(t.misses)}
	c.Visits.add(t.scene, sample.Pieces, sampleWeight(sample))
	c.rankTracks(t.scene, t.tracks)
	return c
}
