package report

import (
	"image"
	"image/color"
	"testing"

	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

func TestCameraPictureLiesOnTheGround(t *testing.T) {
	// The camera stands at (30, 10) and looks along y. Its horizon is the row 100.
	camera := track.Homography{Matrix: [3][3]float64{{10, 30, -5000}, {0, 10, 0}, {0, 1, -100}}, Side: 1}
	picture := image.NewGray(image.Rect(0, 0, 400, 300))
	for n := range picture.Pix { // the sky and the left half are dark
		if n%400 >= 200 && n/400 >= 100 {
			picture.Pix[n] = 255
		}
	}
	s := testkit.Must(newScene(&Motion{Model: motion.Plaza(), Background: &Background{Image: picture, Homography: camera}}))
	photo := s.photo()
	for p, dark := range map[vec]bool{xy(25, 30): true, xy(35, 30): false, xy(5, 17): false, xy(29, 0): false} {
		at := s.Place(p).Scale(float64(photo.Bounds().Dx()) / s.W)
		if shade := color.GrayModel.Convert(photo.At(int(at.X), int(at.Y))).(color.Gray); (shade.Y < 200) != dark {
			t.Errorf("%v has the shade %v", p, shade.Y)
		}
	}
}
