package motion

import (
	"context"
	"errors"
	"iter"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/calibrate"
	"github.com/covary-go/covary/internal/motion/classify"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/track"
)

// Reasons why tracks cannot be classified.
var (
	// ErrFewTracks occurs when a class has fewer than five tracks to learn from.
	ErrFewTracks = classify.ErrFewTracks
	// ErrNoClasses occurs when a model that has no classes is asked to classify.
	ErrNoClasses = errors.New("the model has no classes")
)

// ClassOf gives a track's class. A track whose class is empty has none, and is passed over. There may be 64.
type ClassOf func(track.Track) string

// CheckClasses reports what would keep WithClasses from starting, so that no fit is wasted.
func CheckClasses(ctx context.Context, tracks track.Source, classOf ClassOf) error {
	_, err := classify.NewTraining(ctx, tracks, classOf)
	return err
}

// WithClasses returns the same model, able to classify. Each class starts from the model, and learns
// either its own transitions alone or its own fields too, whichever classifies held-out tracks better.
// Those tracks also set how much a track's speeds and the nearest trip of each class count, and how sure
// the probabilities are. Of the options, only Threads is used.
func (m *Model) WithClasses(ctx context.Context, tracks track.Source, classOf ClassOf, o Options) (*Model, error) {
	if err := m.checkTracks(ctx, tracks); err != nil {
		return nil, err
	}
	training, err := classify.NewTraining(ctx, tracks, classOf)
	if err == nil {
		err = training.Run(ctx, calibrate.Refitter(m.contents, o.Threads), m.journeys)
	}
	if err != nil {
		return nil, err
	}
	return newModel(m.contents.WithClassifier(&training.Classifier))
}

// A Class is a kind of track that a model can recognise.
type Class struct {
	Name string `json:"name"`
	// Tracks counts those that it was learned from. Their share is the class's prior probability.
	Tracks int `json:"tracks"`
}

// A ClassSummary describes the classes of a model.
type ClassSummary struct {
	// Classes are in the order of their names.
	Classes []Class `json:"classes"`
	// SharedFields is whether the classes differ in their transitions, speeds and trips alone.
	SharedFields bool `json:"sharedFields"`
	// Accuracy is the share of tracks that were classified rightly by nested cross-validation.
	Accuracy float64 `json:"accuracy"`
}

// Classes describes what WithClasses learned. It lists none for any other model.
func (m *Model) Classes() (s ClassSummary) {
	if c := m.contents.Classifier; c != nil {
		s.SharedFields, s.Accuracy = c.SharedFields, c.Accuracy
		for i, name := range c.Names {
			s.Classes = append(s.Classes, Class{name, c.Tracks[i]})
		}
	}
	return s
}

// A TrackClass says what kind a track is. A track with no step gets the prior probabilities.
type TrackClass struct {
	Track track.Track
	// Class is the likeliest, and Probabilities are in the order of Model.Classes.
	Class         string
	Probabilities []float64
}

// ClassifyOptions are the settings of Classify.
type ClassifyOptions struct{ Threads int }

// Classify yields each track's class, in order.
func (m *Model) Classify(ctx context.Context, tracks track.Source, o ClassifyOptions) iter.Seq2[TrackClass, error] {
	c := m.contents.Classifier
	if c == nil {
		return seq.Of[TrackClass](nil, ErrNoClasses)
	}
	return eachTrack(ctx, m, tracks, o.Threads, 4, func(w *workspace, t track.Track) TrackClass {
		p := c.Probabilities(&w.Filter, m.classEnsembles(), m.journeys, sampling.PieceOf(t))
		return TrackClass{t, c.Names[floats.MaxIdx(p)], p}
	})
}
