package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for --background
	_ "image/png"
	"io"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/report"
	"github.com/covary-go/covary/track"
)

// backgroundFlags lay a picture under a map.
type backgroundFlags struct {
	path   string
	extent *track.Box
	yDown  bool
}

func (b *backgroundFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&b.path, "background", "", "`IMAGE` (PNG or JPEG) to draw under the map")
	flags.Func("extent", "ground that the background covers, as `XMIN,YMIN,XMAX,YMAX` (default: by the homography, or a unit a pixel)", func(text string) (err error) {
		b.extent, err = track.ParseBox(text)
		return err
	})
	flags.BoolVar(&b.yDown, "y-down", false, "y runs down the picture, as a camera's does")
}

// addTo gives the picture to a report that has its model. If camera is zero, the model's applies.
func (b *backgroundFlags) addTo(cmd *cobra.Command, r *report.Motion, camera track.Homography) error {
	r.YDown = b.yDown
	switch {
	case b.path == "" && b.extent != nil:
		return usagef("--extent places a --background, and there is none")
	case b.path == "":
		return nil
	case r.Model.Frame().Geographic && b.extent == nil:
		return usagef("a --background under tracks in degrees needs --extent WEST,SOUTH,EAST,NORTH")
	}
	picture, err := loadFile(cmd, b.path, decodePicture)
	if err != nil {
		return err
	}
	if camera.IsIdentity() { // tracks that are on the ground already say nothing of the picture
		camera = r.Model.Frame().Homography
	}
	r.Background = &report.Background{Image: picture, Extent: b.extent, Homography: camera}
	box, size := r.Model.Extent().Tracks, picture.Bounds().Size()
	switch {
	case b.extent != nil:
	case camera.IsIdentity():
		r.LengthUnit = cmp.Or(r.LengthUnit, "px")
		noteOtherSize(cmd, box, size)
	default:
		noteOutOfView(cmd, box, size, camera)
	}
	return nil
}

func noteOtherSize(cmd *cobra.Command, box track.Box, size image.Point) {
	width, height := float64(size.X), float64(size.Y)
	if reach := max(box.MaxX/width, box.MaxY/height); reach < 0.65 || reach > 1.25 || min(box.MinX/width, box.MinY/height) < -0.25 {
		notef(cmd, "the background has %d x %d pixels, but the scene runs from %.4g,%.4g to %.4g,%.4g: if they do not match, give --extent",
			size.X, size.Y, box.MinX, box.MinY, box.MaxX, box.MaxY)
	}
}

func noteOutOfView(cmd *cobra.Command, box track.Box, size image.Point, camera track.Homography) {
	toPixels := camera.Inverse()
	x, y, seen := toPixels.Apply((box.MinX+box.MaxX)/2, (box.MinY+box.MaxY)/2)
	if !seen || x < 0 || y < 0 || x > float64(size.X) || y > float64(size.Y) {
		notef(cmd, "the middle of the scene is outside the background's %d x %d pixels: give the camera's picture at the size that the homography is for, or a plan with --extent",
			size.X, size.Y)
	}
}

// maxPixels bounds a background, which is decoded whole.
const maxPixels = 100_000_000

func decodePicture(in io.Reader) (image.Image, error) {
	var head bytes.Buffer
	config, _, err := image.DecodeConfig(io.TeeReader(in, &head))
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, errors.New("it is not a PNG or JPEG image")
	case err != nil:
		return nil, err
	case config.Width*config.Height > maxPixels:
		return nil, fmt.Errorf("it has %d x %d pixels, and the limit is %d million", config.Width, config.Height, maxPixels/1_000_000)
	}
	picture, _, err := image.Decode(io.MultiReader(&head, in))
	return picture, err
}
