package journey

import (
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/sphere"
	"github.com/covary-go/covary/track"
)

// A Projection gives flat coordinates about the middle of a model's extent, in the input's units or metres.
// On the globe it is azimuthal equidistant. Every plane.Vec of this package is in them.
type Projection struct {
	chart  sphere.Chart
	centre plane.Vec
}

// NewProjection returns that of a model.
func NewProjection(scales *model.Scales) Projection {
	return Projection{scales.Chart, scales.Low.Toward(scales.High, 0.5)}
}

// Flat projects a point of the input.
func (j Projection) Flat(p track.Point) plane.Vec {
	flat, _ := j.chart.Displacement(j.centre, j.chart.In(model.PlaceOf(p)))
	return flat
}

// Position is the inverse of Flat: x and y, or longitude and latitude.
func (j Projection) Position(flat plane.Vec) plane.Vec {
	onChart, _ := j.chart.Move(j.centre, flat)
	return j.chart.Out(onChart)
}

func squaredDistance(a, b plane.Vec) float64 {
	d := a.Sub(b)
	return d.Dot(d)
}
