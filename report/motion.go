package report

import (
	"errors"
	"image"
	"io"

	"github.com/covary-go/covary/internal/enum"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

// Motion is a report on a fitted scene. Only Model is required.
type Motion struct {
	Title string
	Model *motion.Model
	// Tracks are drawn faintly, and show more finely than the model's grid where each field is
	// used. A sample of 200,000 steps shows all that can be seen.
	Tracks []motion.TrackLabels
	// Oddest, the oddest first, and Evaluation are shown only in HTML.
	Oddest     []motion.OddTrack
	Evaluation *motion.Evaluation
	// Change compares an older model with this one, for the ChangeLayer.
	Change *motion.Comparison
	// Time formats the times of the tracks.
	Time table.TimeFormat
	// LengthUnit and TimeUnit name the tracks' units. They default to "units" and "s"; for tracks
	// in degrees, lengths are always metres.
	LengthUnit, TimeUnit string
	// YDown says that y runs down the picture, as a camera's does.
	YDown      bool
	Background *Background
	// Layer is what colours the map: in a figure, and when the page opens.
	Layer Layer
}

// A Background is a picture under the map.
type Background struct {
	Image image.Image
	// Extent is the ground that it covers. By default a pixel is a unit, from the origin. A picture
	// under tracks in degrees needs an extent, and must be a Mercator map, as web maps are.
	Extent *track.Box
	// Homography lays a camera's picture on the ground, if there is no Extent. By default it is the model's.
	Homography track.Homography
}

// A Layer is a quantity that colours the map.
type Layer int

const (
	// FlowLayer shows the fields alone.
	FlowLayer Layer = iota
	// UncertaintyLayer is the root mean square of a velocity's departure from its field.
	UncertaintyLayer
	// SwitchingLayer is the probability that a step changes field.
	SwitchingLayer
	// ChangeLayer is the difference from another model.
	ChangeLayer
)

var layerNames = enum.Names[Layer]{"flow", "uncertainty", "switching", "change"}

// String gives the layer's name.
func (l Layer) String() string { return layerNames.String(l) }

// MarshalText gives the layer's name.
func (l Layer) MarshalText() ([]byte, error) { return layerNames.Marshal(l) }

// UnmarshalText takes the layer's name.
func (l *Layer) UnmarshalText(text []byte) error { return layerNames.Unmarshal(l, text) }

// Write writes the report.
func (m Motion) Write(w io.Writer, format Format) error {
	if m.Model == nil {
		return errors.New("a motion report needs a model")
	}
	if m.Layer == ChangeLayer && m.Change == nil {
		return errors.New("the change layer needs another model to compare with")
	}
	s, err := newScene(&m)
	if err != nil {
		return err
	}
	if format == HTML {
		return s.writePage(w)
	}
	return s.writeFigure(w, format)
}
