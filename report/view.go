package report

import (
	"errors"
	"image"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"github.com/covary-go/covary/internal/motion/traffic"
	"github.com/covary-go/covary/internal/sphere"
)

const radian = math.Pi / 180

// newView frames a report's model, or its background.
func newView(m *Motion) (*traffic.Projection, error) {
	extent := m.Model.Extent()
	chart := sphere.Chart{Geographic: m.Model.Frame().Geographic, Meridian: extent.Meridian, Tilt: extent.Tilt}
	low, high := xy(extent.Tracks.MinX, extent.Tracks.MinY), xy(extent.Tracks.MaxX, extent.Tracks.MaxY)
	if chart.Geographic && m.YDown {
		return nil, errors.New("y can run down only for tracks in x and y, and these are in degrees")
	}
	v := &traffic.Projection{Chart: chart}
	if chart.Geographic && m.tracksStandForModel() { // the projection would give a stray near a pole half of the map
		var heights []float64
		for _, t := range m.Tracks {
			for _, p := range t.Track.Points {
				heights = append(heights, chart.In(xy(p.X, p.Y)).Y)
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
	low, high = v.Flatten(low), v.Flatten(high)
	size := high.Sub(low)
	size = size.Add(xy(1, 1).Scale(0.05 * max(size.X, size.Y)))
	size = xy(max(size.X, 0.7*size.Y), max(size.Y, 0.4*size.X))
	if m.Background != nil && m.hasCamera() {
		if chart.Geographic {
			return nil, errors.New("a homography cannot lay a background under tracks in degrees")
		}
	} else if m.Background != nil {
		first, last, err := m.Background.corners(v)
		if err != nil {
			return nil, err
		}
		// A scene that lies in a small part of its background is shown with all of it.
		whole := last.Sub(first)
		if (box{first.X, first.Y, whole.X, whole.Y}).holds(low.Toward(high, 0.5)) && size.X*size.Y < whole.X*whole.Y/2 {
			low, high = first, last
			size = whole
		}
	}
	scale := traffic.Side / max(size.X, size.Y)
	down := -1.0
	if m.YDown {
		down = 1
	}
	v.Scale = xy(scale, down*scale)
	v.W, v.H = scale*size.X, scale*size.Y
	v.Origin = low.Toward(high, 0.5).Sub(xy(size.X/2, down*size.Y/2))
	return v, nil
}

// corners returns those of the ground that the picture covers, as flat places.
func (b *Background) corners(v *traffic.Projection) (low, high vec, err error) {
	switch size := b.Image.Bounds().Size(); {
	case v.Chart.Tilt != 0:
		return low, high, errors.New("a scene at a pole cannot have a background")
	case b.Extent != nil:
		low, high = v.Flatten(v.Chart.In(xy(b.Extent.MinX, b.Extent.MinY))), v.Flatten(v.Chart.In(xy(b.Extent.MaxX, b.Extent.MaxY)))
	case v.Chart.Geographic:
		return low, high, errors.New("a background under tracks in degrees needs its extent")
	default:
		high = xy(float64(size.X), float64(size.Y))
	}
	if size := high.Sub(low); !(size.X > 0 && size.Y > 0 && size.X < 20*size.Y && size.Y < 20*size.X) {
		err = errors.New("the background's extent must run from low to high, with neither side twenty times the other")
	}
	return low, high, err
}

// finestPhoto is the most pixels of a background to a unit of the view.
const finestPhoto = 1.4

// scaled returns the view of a background that has an extent, no finer than it is shown.
func (s *scene) scaled() *image.RGBA {
	source := s.Background.Image
	low, high, _ := s.Background.corners(&s.Projection) // newView has checked it
	a, b := s.FromFlat(low), s.FromFlat(high)
	scale := clamp(float64(source.Bounds().Dx())/(b.X-a.X), 0.5, finestPhoto)
	pixel := func(p vec) image.Point { return image.Pt(int(math.Round(scale*p.X)), int(math.Round(scale*p.Y))) }
	view := whitePicture(pixel(s.frame().at(1, 1)))
	if ground := (image.Rectangle{pixel(a), pixel(b)}).Canon(); ground.Dx() < 4*view.Rect.Dx() {
		draw.BiLinear.Scale(view, ground, source, source.Bounds(), draw.Over, nil)
	} else { // which does not work on the parts out of view
		draw.ApproxBiLinear.Scale(view, ground, source, source.Bounds(), draw.Over, nil)
	}
	return view
}

// photo returns the view of the background. It is pale and nearly grey, so that colour belongs to the marks.
func (s *scene) photo() image.Image {
	var pale *image.RGBA
	if s.hasCamera() {
		pale = s.rectified()
	} else {
		pale = s.scaled()
	}
	for channels := range slices.Chunk(pale.Pix, 4) {
		light := (3*int(channels[0]) + 6*int(channels[1]) + int(channels[2])) / 10
		for c := range 3 {
			channels[c] = uint8((12*255 + 6*light + 2*int(channels[c])) / 20)
		}
	}
	return pale
}
