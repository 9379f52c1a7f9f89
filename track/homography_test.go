package track_test

import (
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

func ExampleReadHomography() {
	camera, err := track.ReadHomography(strings.NewReader("2 0 -640\n0 0 1000\n0 1 -100\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(camera.Apply(420, 300))
	// Output: 1 5 true
}

func TestHomographyFilesAsTheyAreSaved(t *testing.T) {
	want := [3][3]float64{{1.5, 2, -999}, {4, 5.5, 6}, {0, 0.008, 1}}
	for name, text := range map[string]string{
		"savetxt":        "# camera 2\n1.5e+00 2.0e+00 -9.99e+02\n4 5.5 6\n0 8.0e-03 1\n",
		"spreadsheet":    "\ufeff1,5;2;-999\r\n4;5,5;6\r\n0;0,008;1\r\n",
		"one line":       "1.5,2,-999,4,5.5,6,0,0.008,1",
		"print":          "[[ 1.5e+00  2.0e+00 -9.99e+02]\n [ 4.  5.5  6.]\n [ 0.  8.e-03  1.]]",
		"repr":           "array([[1.5, 2., -999.],\n [4., 5.5, 6.],\n [0., 0.008, 1.]], dtype=float32)",
		"NumPy's floats": "[[np.float64(1.5), 2, -999], [4, np.float64(5.5), 6], [0, 0.008, 1]]",
		"MATLAB":         "H = [1.5 2 -999; 4 5.5 6; 0 .008 1];",
		"JSON":           `{"size": [640, 480], "H": [[1.5, 2, -999], [4, 5.5, 6], [0, 0.008, 1]], "error": 0.3}`,
		"OpenCV's YAML":  "%YAML:1.0\n---\nH: !!opencv-matrix\n  rows: 3\n  cols: 3\n  dt: d\n  data: [ 1.5, 2., -999., 4.,\n    5.5, 6., 0., 8.0e-03, 1. ]\n",
		"OpenCV's XML":   "<?xml version=\"1.0\"?>\n<H type_id=\"opencv-matrix\"><rows>3</rows><cols>3</cols><dt>d</dt><data>\n1.5 2. -999. 4. 5.5 6. 0. 0.008 1.</data></H>",
		"dashed YAML":    "H:\n- - 1.5\n  - 2\n  - -999\n- - 4\n  - 5.5\n  - 6\n- - 0\n  - 0.008\n  - 1\n",
		"pandas":         ",0,1,2\n0,1.5,2,-999\n1,4,5.5,6\n2,0,0.008,1\n",
		"no index":       "0,1,2\n1.5,2,-999\n4,5.5,6\n0,0.008,1\n",
		"R":              "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,2,-999\n\"2\",4,5.5,6\n\"3\",0,0.008,1\n",
		"a title":        "Camera 2\n\n1.5 2 -999\n4 5.5 6\n0 0.008 1\n",
	} {
		if got, err := track.ReadHomography(strings.NewReader(text)); err != nil || got.Matrix != want {
			t.Errorf("%s: got %v, %v", name, got.Matrix, err)
		}
	}
	for text, want := range map[string]string{
		"":                                      "empty",
		"1 0 0\n0 1 0\n":                        "2 by 3",
		"1 0 0 0\n0 1 0 0\n0 0 1 5\n":           "3 by 4",
		"0.1 0.2 0.3\n0.4 0.5 0.6\n0.7 0.8 0.9": "singular",
		"0 0 0\n0 0 0\n0 0 0":                   "singular",
		"1 0 0\n0 nan 0\n0 0 1":                 "missing",
		"K: 1 0 0 0 1 0 0 0 1\nH: 2 0 0 0 2 0 0 0 1": "2 matrices",
	} {
		if _, err := track.ReadHomography(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if err := json.Unmarshal([]byte(`{"homography": {"side": 1}}`), new(track.Frame)); err == nil {
		t.Error("a saved frame may have a singular homography")
	}
}

func TestHomographyAndItsInverse(t *testing.T) {
	for _, entries := range [][]float64{{5, 1, 40, 0, -3, 600, 0, 0.008, 1}, {5, 1, 40, 2, 3, 6, 0.001, 0.008, 1}} {
		h := track.Homography{Matrix: [3][3]float64{[3]float64(entries), [3]float64(entries[3:]), [3]float64(entries[6:])}, Side: 1}
		inverse := h.Inverse()
		for _, y := range []float64{70, -500} {
			var want mat.VecDense
			want.MulVec(mat.NewDense(3, 3, entries), mat.NewVecDense(3, []float64{30, y, 1}))
			u, v, onGround := h.Apply(30, y)
			testkit.Near(t, "u", u, want.AtVec(0)/want.AtVec(2), 1e-9)
			testkit.Near(t, "v", v, want.AtVec(1)/want.AtVec(2), 1e-9)
			xBack, yBack, inFront := inverse.Apply(u, v)
			testkit.Near(t, "x", xBack, 30, 1e-9)
			testkit.Near(t, "y", yBack, y, 1e-9)
			if onGround != (y > 0) || inFront != onGround {
				t.Errorf("at y = %v, on the ground is %v and in front %v", y, onGround, inFront)
			}
		}
	}
}

func TestReadingThroughAHomography(t *testing.T) {
	// The horizon is y = 100, and the pixel (0, 0) is in the sky.
	by := func(scale float64, side int) track.ReadOptions {
		return track.ReadOptions{Homography: track.Homography{Matrix: [3][3]float64{{100 * scale, 0, 0}, {0, 0, 1000 * scale}, {0, scale, -100 * scale}}, Side: side}}
	}
	const (
		walk   = "id,t,x,y\n7,0,4,50\n7,1,4,200\n7,2,4,300\n7,3,4,100\n7,4,4,500\n7,5,4,600"
		ground = "7[{1 4 10} {2 2 5} {4 1 2.5} {5 0.8 2}] 2 on or over the horizon"
	)
	boxed := by(1, 0)
	boxed.Box = &track.Box{MaxX: 3, MinY: 3, MaxY: 6}
	checkReadings(t, map[string]reading{
		"the sky is left out": {one(walk), by(1, 0), ground},
		"any multiple":        {one(walk), by(-0.5, 0), ground},
		"a known side":        {one("id,t,x,y\n7,0,4,50\n7,1,4,60\n7,2,4,70\n7,3,4,200"), by(1, 1), "7[{3 4 10}] 3 on or over the horizon"},
		"a box on the ground": {one(walk), boxed, "7[{2 2 5}] 2 on or over the horizon, 3 outside track.ReadOptions.Box"},
		"the foot of a box":   {one("id,t,x1,y1,x2,y2\n7,0,2,0,6,200"), by(1, 0), "7[{0 4 10}]"},
		"pixels and degrees":  {one("id,t,lon,lat,x,y\n7,0,10,50,4,200"), by(1, 0), "7[{0 4 10}]"},
		"degrees":             {one("id,t,lon,lat\n7,0,10,50"), by(1, 0), "error: a homography takes pixels"},
		"a wrong matrix":      {one("id,t,x,y\n" + rowsOf(20, func(i int) string { return fmt.Sprintf("7,%d,4,%d", i, 9*i) })), by(1, 0), "error: not its inverse"},
		"singular":            {one(walk), by(0, 1), "error: singular"},
	})
}
