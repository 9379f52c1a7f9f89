package report

import (
	"errors"
	"math"
	"strconv"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/clip"
	"github.com/paulmach/orb/simplify"

	"github.com/covary-go/covary/track"
)

// viewSide is the longer side of a view, in its own units.
const viewSide = 1000.0

const radian = math.Pi / 180

// A view lays a scene on a rectangle, with y running down. Degrees go through Mercator's projection
// of the model's chart, which keeps angles, and so the shapes of ellipses.
type view struct {
	chart track.Chart
	// origin is the flat place at the top left, and scale the view's units to a flat one. Its Y is
	// negative unless the scene's y runs down too.
	origin, scale vec
	box
}

// newView frames the scene.
func newView(m *Motion) (*view, error) {
	extent := m.Model.Extent()
	chart, low, high := extent.Chart, extent.Low, extent.High
	if chart.Geographic && m.YDown {
		return nil, errors.New("y can run down only for tracks in x and y, and these are in degrees")
	}
	v := &view{chart: chart}
	if chart.Geographic && m.tracksStandForModel() { // the projection would give a stray near a pole half of the map
		var heights []float64
		for _, t := range m.Tracks {
			for _, p := range t.Track.Points {
				heights = append(heights, chart.In(p.Place()).Y)
			}
		}
		south, north := quantiles(heights, 0.002, 0.998)
		if north > 55 {
			high.Y = clamp(north, low.Y, high.Y)
		}
		if south < -55 {
			low.Y = clamp(south, low.Y, high.Y)
		}
	}
	low, high = v.flatten(low), v.flatten(high)
	size := high.Sub(low)
	size = size.Add(xy(1, 1).Scale(0.05 * max(size.X, size.Y)))
	size = xy(max(size.X, 0.7*size.Y), max(size.Y, 0.4*size.X))
	if m.Background != nil {
		first, last, err := v.ground(m.Background)
		if err != nil {
			return nil, err
		}
		// A scene that lies in a small part of its background is shown with all of it.
		whole := last.Sub(first)
		if (box{first.X, first.Y, whole.X, whole.Y}).holds(low.Toward(high, 0.5)) && size.X*size.Y < whole.X*whole.Y/2 {
			low, high, size = first, last, whole
		}
	}
	scale, down := viewSide/max(size.X, size.Y), -1.0
	if m.YDown {
		down = 1
	}
	v.scale, v.box = xy(scale, down*scale), box{W: scale * size.X, H: scale * size.Y}
	v.origin = low.Toward(high, 0.5).Sub(xy(size.X/2, down*size.Y/2))
	return v, nil
}

// ground returns the flat corners of a background.
func (v *view) ground(b *Background) (low, high vec, err error) {
	switch size := b.Image.Bounds().Size(); {
	case v.chart.Tilt != 0:
		return low, high, errors.New("a scene at a pole cannot have a background")
	case b.Extent != nil:
		low, high = v.flatten(v.chart.In(xy(b.Extent.MinX, b.Extent.MinY))), v.flatten(v.chart.In(xy(b.Extent.MaxX, b.Extent.MaxY)))
	case v.chart.Geographic:
		return low, high, errors.New("a background under tracks in degrees needs its extent")
	default:
		high = xy(float64(size.X), float64(size.Y))
	}
	if size := high.Sub(low); !(size.X > 0 && size.Y > 0 && size.X < 20*size.Y && size.Y < 20*size.X) {
		err = errors.New("the background's extent must run from low to high, with neither side twenty times the other")
	}
	return low, high, err
}

func (v *view) flatten(onChart vec) vec {
	if v.chart.Geographic {
		onChart.Y = math.Asinh(math.Tan(clamp(onChart.Y, -85, 85)*radian)) / radian
	}
	return onChart
}

func (v *view) fromChart(onChart vec) vec { return v.fromFlat(v.flatten(onChart)) }

func (v *view) fromFlat(flat vec) vec {
	flat = flat.Sub(v.origin)
	return xy(flat.X*v.scale.X, flat.Y*v.scale.Y)
}

func (v *view) toChart(p vec) vec {
	flat := v.origin.Add(xy(p.X/v.scale.X, p.Y/v.scale.Y))
	if v.chart.Geographic {
		flat.Y = math.Atan(math.Sinh(flat.Y*radian)) / radian
	}
	return flat
}

// place is where a point of the input lies in the view.
func (v *view) place(p vec) vec { return v.fromChart(v.chart.In(p)) }

// length is that of one of the view's units at a place, in the input's units or metres.
func (v *view) length(p vec) float64 { return v.chart.Unit(v.toChart(p)).X / v.scale.X }

// orient takes a vector along the chart's axes to the view's, or back.
func (v *view) orient(vector vec) vec {
	if v.scale.Y < 0 {
		return vector.Mirror()
	}
	return vector
}

// crossesSeam reports whether the short way between two places leaves by the map's side.
func (v *view) crossesSeam(a, b vec) bool {
	return v.chart.Geographic && math.Abs(a.X-b.X) > 180*v.scale.X
}

// A line is places in a view. On a page it is x, y, x, y... in whole hundredths of a unit, each
// pair after the first a step from the one before.
type line []vec

func (l line) MarshalJSON() ([]byte, error) {
	text, last := []byte{'['}, vec{}
	for i, p := range l {
		if i > 0 {
			text = append(text, ',')
		}
		p = xy(math.Round(100*clamp(p.X, -1e7, 1e7)), math.Round(100*clamp(p.Y, -1e7, 1e7)))
		text = strconv.AppendInt(append(strconv.AppendInt(text, int64(p.X-last.X), 10), ','), int64(p.Y-last.Y), 10)
		last = p
	}
	return append(text, ']'), nil
}

func (l line) toOrb() orb.LineString {
	points := make(orb.LineString, len(l))
	for i, p := range l {
		points[i] = orb.Point{p.X, p.Y}
	}
	return points
}

func fromOrb(points orb.LineString) line {
	l := make(line, len(points))
	for i, p := range points {
		l[i] = xy(p[0], p[1])
	}
	return l
}

func (b box) bound() orb.Bound {
	return orb.Bound{Min: orb.Point{b.X, b.Y}, Max: orb.Point{b.X + b.W, b.Y + b.H}}
}

// simplified drops the points that move the line by less than tolerance.
func (l line) simplified(tolerance float64) line {
	return fromOrb(simplify.DouglasPeucker(tolerance).LineString(l.toOrb()))
}

// within returns the parts of the line that lie in a box.
func (l line) within(b box) (parts []line) {
	for _, part := range clip.LineString(b.bound(), l.toOrb()) {
		parts = append(parts, fromOrb(part))
	}
	return parts
}

// filling returns the part of the area inside the line that lies in a box.
func (l line) filling(b box) line {
	return fromOrb(orb.LineString(clip.Ring(b.bound(), orb.Ring(append(l[:len(l):len(l)], l[0]).toOrb()))))
}

func (l line) length() (total float64) {
	for i := 1; i < len(l); i++ {
		total += l[i].Sub(l[i-1]).Norm()
	}
	return total
}
