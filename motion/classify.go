package motion

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/track"
)

// ErrNoClasses occurs when a model that has no classes is asked to classify.
var ErrNoClasses = errors.New("the model has no classes")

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
	// SharedFields is whether the classes differ in their switching and their speeds alone.
	SharedFields bool `json:"sharedFields"`
	// Accuracy is the share of tracks that were classified rightly with their own class held out.
	Accuracy float64 `json:"accuracy"`
}

// Classes describes what WithClasses learned. It lists none for any other model.
func (m *Model) Classes() (s ClassSummary) {
	if m.file.Classifier != nil {
		s = m.file.Classifier.ClassSummary
		s.Classes = append([]Class(nil), s.Classes...)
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
	c := m.file.Classifier
	if c == nil {
		return failed[TrackClass](ErrNoClasses)
	}
	ensembles := m.classEnsembles()
	return eachTrack(ctx, m, tracks, o.Threads, 4, func(w *workspace, t track.Track) TrackClass {
		p := c.Temper.logProbabilities(nil, c.Classes, weigh(&w.Filter, ensembles, c.Speeds, t.Points))
		for i := range p {
			p[i] = math.Exp(p[i])
		}
		return TrackClass{t, c.Classes[floats.MaxIdx(p)].Name, p}
	})
}

// A classifier is the classes as they are saved. They share the scene of their model, so every class
// scores the same steps.
type classifier struct {
	ClassSummary
	Temper temper     `json:"temper"`
	Speeds []speedLaw `json:"speeds"`
	// Members is by class, and unpacked likewise.
	Members  [][]memberFile `json:"members"`
	unpacked [][]*em.Result
}

func (c *classifier) unpack(form em.Form) error {
	if c == nil || c.unpacked != nil {
		return nil
	}
	if n := len(c.Classes); n < 2 || n > MostClasses || len(c.Members) != n || len(c.Speeds) != n || !c.Temper.isValid() {
		return errors.New("its classes are incomplete")
	}
	c.unpacked = make([][]*em.Result, len(c.Classes))
	for i, class := range c.Classes {
		if class.Tracks < 1 || len(c.Members[i]) < 1 || len(c.Members[i]) > em.MostMembers {
			return fmt.Errorf("class %q has %d tracks and %d members", class.Name, class.Tracks, len(c.Members[i]))
		}
		if floats.Norm(c.Speeds[i][:], 1) > largestValue {
			return fmt.Errorf("the speeds of class %q are out of range", class.Name)
		}
		var err error
		if c.unpacked[i], err = unpackMembers(c.Members[i], form); err != nil {
			return fmt.Errorf("class %q: %w", class.Name, err)
		}
	}
	return nil
}

func ensemblesOf(scene *em.Scene, classes [][]*em.Result) (ensembles []*em.Ensemble) {
	for _, members := range classes {
		ensembles = append(ensembles, ensembleOf(scene, members))
	}
	return ensembles
}
