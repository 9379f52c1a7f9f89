package report

import (
	"cmp"
	"image"
	"math"

	"golang.org/x/image/draw"

	"github.com/covary-go/covary/track"
)

// camera returns the homography of the background.
func (m *Motion) camera() track.Homography {
	return cmp.Or(m.Background.Homography, m.Model.Frame().Homography)
}

// hasCamera reports whether a homography lays the background on the ground.
func (m *Motion) hasCamera() bool { return m.Background.Extent == nil && !m.camera().IsIdentity() }

// rectified returns the view of a camera's picture, as from straight above. What the camera does not see is white.
func (s *scene) rectified() *image.RGBA {
	source := whitePicture(s.Background.Image.Bounds().Size())
	draw.Draw(source, source.Rect, s.Background.Image, s.Background.Image.Bounds().Min, draw.Over)
	bounds := box{W: float64(source.Rect.Dx()), H: float64(source.Rect.Dy())}
	view := whitePicture(image.Pt(int(math.Round(finestPhoto*s.W)), int(math.Round(finestPhoto*s.H))))
	toPixels := s.camera().Inverse()
	for row := range view.Rect.Dy() {
		for column := range view.Rect.Dx() {
			ground := s.ToChart(xy(float64(column)+0.5, float64(row)+0.5).Scale(1 / finestPhoto))
			if x, y, seen := toPixels.Apply(ground.X, ground.Y); seen && bounds.holds(xy(x, y)) {
				interpolatePixel(view.Pix[view.PixOffset(column, row):][:3], source, xy(x, y))
			}
		}
	}
	return view
}

func whitePicture(size image.Point) *image.RGBA {
	picture := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(picture, picture.Rect, image.White, image.Point{}, draw.Src)
	return picture
}

// interpolatePixel sets channels bilinearly between the centres of the pixels around a place.
func interpolatePixel(channels []uint8, source *image.RGBA, p vec) {
	lastX, lastY := source.Rect.Dx()-1, source.Rect.Dy()-1
	left, across := math.Modf(clamp(p.X-0.5, 0, float64(lastX)))
	top, down := math.Modf(clamp(p.Y-0.5, 0, float64(lastY)))
	x, y := int(left), int(top)
	for c := range channels {
		at := func(x, y int) float64 { return float64(source.Pix[source.PixOffset(min(x, lastX), min(y, lastY))+c]) }
		upper := (1-across)*at(x, y) + across*at(x+1, y)
		lower := (1-across)*at(x, y+1) + across*at(x+1, y+1)
		channels[c] = uint8((1-down)*upper + down*lower + 0.5)
	}
}
