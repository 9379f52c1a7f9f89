package motion

import (
	"context"
	"iter"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/enum"
	"github.com/covary-go/covary/internal/motion/infer"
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

func (l LabelMethod) String() string { return labelMethodNames.String(l) }

// MarshalText gives the method's name.
func (l LabelMethod) MarshalText() ([]byte, error) { return labelMethodNames.Marshal(l) }

// UnmarshalText takes the method's name.
func (l *LabelMethod) UnmarshalText(text []byte) error { return labelMethodNames.Unmarshal(l, text) }

// LabelOptions are the settings of Label.
type LabelOptions struct {
	Method LabelMethod
	// InParts lets a long track's labels come in several TrackLabels, one after another, so that they
	// need not all be held at once.
	InParts bool
	Threads int
}

// labelPart is the most labels in a part.
const labelPart = 1 << 14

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
	isLong := func(t track.Track) bool { return o.InParts && len(t.Points) > labelPart }
	short := eachTrack(ctx, m, tracks, o.Threads, 4, func(w *workspace, t track.Track) TrackLabels {
		if !isLong(t) {
			for whole := range m.labelParts(&w.Filter, t, o.Method, len(t.Points)) {
				return whole
			}
		}
		return TrackLabels{Track: t}
	})
	return func(yield func(TrackLabels, error) bool) {
		for result, err := range short {
			if !isLong(result.Track) {
				if !yield(result, err) {
					return
				}
				continue
			}
			for part := range m.labelParts(new(infer.Filter), result.Track, o.Method, labelPart) {
				if err := ctx.Err(); !yield(part, err) || err != nil {
					return
				}
			}
		}
	}
}

// labelParts yields a track's labels, at most size at a time.
func (m *Model) labelParts(f *infer.Filter, t track.Track, method LabelMethod, size int) iter.Seq[TrackLabels] {
	return func(yield func(TrackLabels) bool) {
		var (
			path   []int
			labels []Label
			all    []float64
		)
		f.Ensemble = m.bestAlone()
		if method == Viterbi {
			path = f.Viterbi(t.Points, t.Covariates)
		}
		for point, p := range f.Probabilities(t.Points, t.Covariates, method != Filter) {
			if len(labels) == cap(labels) {
				if labels != nil && !yield(TrackLabels{t, labels}) {
					return
				}
				labels, all = make([]Label, 0, size), make([]float64, 0, size*m.Fields())
			}
			all = append(all, p...)
			label := Label{t.Points[point], floats.MaxIdx(p), all[len(all)-len(p) : len(all) : len(all)]}
			if method == Viterbi {
				label.Field, path = path[0], path[1:]
			}
			labels = append(labels, label)
		}
		yield(TrackLabels{t, labels})
	}
}
