package motion

import (
	"context"
	"iter"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/enum"
	"github.com/covary-go/covary/track"
)

// A LabelMethod says which steps a label may depend on.
type LabelMethod int

// The methods.
const (
	// Smooth gives each step its likeliest field, given the whole track.
	Smooth LabelMethod = iota
	// Filter does so given the track so far.
	Filter
	// Viterbi gives the likeliest sequence of fields, with the probabilities of Smooth.
	Viterbi
)

var labelMethodNames = enum.Names[LabelMethod]{"smooth", "filter", "viterbi"}

// MarshalText gives the method's name.
func (l LabelMethod) MarshalText() ([]byte, error) { return labelMethodNames.Marshal(l) }

// UnmarshalText takes the method's name.
func (l *LabelMethod) UnmarshalText(text []byte) error { return labelMethodNames.Unmarshal(l, text) }

// LabelOptions are the settings of Label.
type LabelOptions struct {
	Method  LabelMethod
	Threads int
}

// A Label names the field of the step that ends at a point.
type Label struct {
	track.Point
	Field         int
	Probabilities []float64
}

// TrackLabels has a label for each step that has a score.
type TrackLabels struct {
	Track  track.Track
	Labels []Label
}

// Label yields each track's labels, in order.
func (m *Model) Label(ctx context.Context, tracks track.Source, o LabelOptions) iter.Seq2[TrackLabels, error] {
	return eachTrack(ctx, m, tracks, o.Threads, 4, func(f *workspace, t track.Track) TrackLabels {
		labels, all := make([]Label, 0, len(t.Points)), make([]float64, 0, len(t.Points)*m.Fields())
		f.Probabilities(t.Points, o.Method != Filter, func(point int, p []float64) {
			all = append(all, p...)
			labels = append(labels, Label{t.Points[point], floats.MaxIdx(p), all[len(all)-len(p) : len(all) : len(all)]})
		})
		if o.Method == Viterbi {
			for i, field := range f.Viterbi(t.Points) {
				labels[i].Field = field
			}
		}
		return TrackLabels{t, labels}
	})
}
