package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/covary-go/covary/internal/motion/traffic"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/sphere"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

func labelled(t *testing.T, model *motion.Model, tracks track.Source) []motion.TrackLabels {
	return testkit.Must(seq.Collect(model.Label(t.Context(), tracks, motion.LabelOptions{})))
}

// svgText checks that a figure is well formed, and returns its words.
func svgText(t *testing.T, write func(io.Writer, Format) error) string {
	t.Helper()
	var figure bytes.Buffer
	testkit.Check(t, write(&figure, SVG))
	var words strings.Builder
	for decoder := xml.NewDecoder(&figure); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return words.String()
		}
		testkit.Check(t, err)
		switch token := token.(type) {
		case xml.CharData:
			words.Write(token)
		case xml.StartElement:
			for _, attribute := range token.Attr {
				if token.Name.Local == "script" || attribute.Name.Local != "href" && strings.Contains(attribute.Value, "NaN") {
					t.Fatalf("the figure has %v", token)
				}
			}
		}
	}
}

func TestDataAreShownWhereTheTracksWent(t *testing.T) {
	plaza := motion.Plaza()
	s := testkit.Must(newScene(&Motion{Model: plaza, Tracks: labelled(t, plaza, plaza.Simulate(motion.SimulateOptions{Tracks: 300}))}))
	if drawn := s.fieldMarks(s.Fields[1], 1); len(drawn.Lines) < 2 || len(drawn.Ellipses) < 6 {
		t.Errorf("%d lines and %d ellipses", len(drawn.Lines), len(drawn.Ellipses))
	}
	if !(s.presence(s.Place(xy(58, 22))) <= 0) || !(s.presence(s.Place(xy(30, 11))) >= 1) {
		t.Error("the empty east side, or the busy gate, is shown wrongly")
	}
}

// Drifters go north-east at high latitude, across the date line, with noise that is mostly along their way.
func TestDegreesKeepDirectionsSpeedsAndShapes(t *testing.T) {
	rng, globe := rand.New(rand.NewPCG(1, 2)), sphere.Chart{Geographic: true}
	set, way := &track.Set{Units: track.Frame{Geographic: true}}, traffic.Unit(xy(1, 1))
	for id := range 150 {
		p, drifter := xy(179.5+0.5*rng.Float64(), 65+0.25*rng.Float64()), track.Track{ID: strconv.Itoa(id)}
		for i := range 40 {
			drifter.Points = append(drifter.Points, track.Point{T: 100 * float64(i), X: p.X, Y: p.Y})
			p, _ = globe.Move(p, xy(5+rng.NormFloat64(), 0.25*rng.NormFloat64()).Scale(100).Turn(way))
		}
		set.Tracks = append(set.Tracks, drifter)
	}
	model := testkit.Must(motion.Fit(t.Context(), set, motion.Options{Fields: 1, Grid: 3, Members: 1, NoMemory: true}))
	for _, tracks := range [][]motion.TrackLabels{nil, labelled(t, model, set)} {
		s := testkit.Must(newScene(&Motion{Model: model, Tracks: tracks}))
		if got, want := s.pageField(s.Fields[0]).Description, "north-east, 5 m/s, 100% of steps"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		drawn := s.overview()
		l, e := drawn.Lines[0].Points, drawn.Ellipses[0]
		if heading := traffic.Unit(l[len(l)-1].Sub(l[0])); !(heading.Dot(way.Mirror()) >= 0.999) {
			t.Errorf("the line heads %v on the page", heading)
		}
		testkit.Near(t, "the ellipse's angle", e.Angle, -math.Pi/4, 0.03)
		testkit.Near(t, "its major axis", e.Major/s.ellipseScale, 1, 0.06)
		testkit.Near(t, "its minor axis", e.Minor/s.ellipseScale, 0.25, 0.04)
		from := xy(179.99, 65.2)
		to, _ := globe.Move(from, way.Scale(2000))
		testkit.Near(t, "2 km by the scale bar", s.Place(to).Sub(s.Place(from)).Norm()*s.Length(s.Place(from)), 2000, 0.002)
		forecast := s.forecastEllipse(motion.Prediction{Point: track.Point{X: from.X, Y: from.Y}, Covariance: motion.Covariance{XX: 2.5e4, XY: 1.5e4, YY: 2.5e4}, R90: 2})
		testkit.Near(t, "the forecast's angle", forecast.Angle, -math.Pi/4, 5e-7)
		testkit.Near(t, "its major axis", forecast.Major*s.Length(forecast.Centre), 400, 0.002)
		testkit.Near(t, "its minor axis", forecast.Minor*s.Length(forecast.Centre), 200, 0.004)
	}
}

func TestUncertaintyLayerShowsTheLooseEnd(t *testing.T) {
	s := testkit.Must(newScene(&Motion{Model: motion.Plaza()}))
	// The third route has standard deviations of 0.08 + 0.22 (1 - y/40), and 1.2 times that.
	for _, y := range []float64{36, 28} {
		want := math.Sqrt(math.Pow(math.Hypot(1, 1.2)*(0.08+0.22*(1-y/40)), 2) + 2e-3)
		testkit.Near(t, "the spread", s.Interpolate(s.heatmap(UncertaintyLayer).Values, s.Place(xy(22+0.8*y, y))), want, 0.008)
	}
}

func TestChangeIsOutlinedWhereItIs(t *testing.T) {
	change := &motion.Comparison{Columns: 7, Rows: 5}
	for n := range 35 {
		change.Nodes = append(change.Nodes, motion.Change{X: float64(n % 7 * 10), Y: float64(n / 7 * 10), VelocityNoise: 1, DistanceNoise: 1})
	}
	node := &change.Nodes[1*7+4]
	node.Changed, node.Distance = true, 4
	s := testkit.Must(newScene(&Motion{Model: motion.Plaza(), Change: change}))
	heatmap, length := s.heatmap(ChangeLayer), 0.0
	for _, l := range heatmap.Outline {
		off := s.ToChart(l[0]).Sub(xy(40, 10))
		length += l.length() / s.Scale.X
		if !(math.Abs(max(math.Abs(off.X), math.Abs(off.Y))-5) <= 0.5) {
			t.Fatalf("the outline passes %v from the node", off)
		}
	}
	testkit.Near(t, "the outline's length", length, 40, 0.07)
	testkit.Near(t, "the value inside", s.Interpolate(heatmap.Values, s.Place(xy(40, 10))), 4, 2e-10)
}

func TestBackgroundLiesOnItsExtent(t *testing.T) {
	picture := image.NewGray(image.Rect(0, 0, 600, 400))
	for n := range picture.Pix { // only the top left quarter is dark
		if n%600 >= 300 || n/600 >= 200 {
			picture.Pix[n] = 255
		}
	}
	for yDown, dark := range map[bool]vec{true: xy(15, 10), false: xy(15, 30)} {
		s := testkit.Must(newScene(&Motion{Model: motion.Plaza(), YDown: yDown, Background: &Background{Image: picture, Extent: &track.Box{MaxX: 60, MaxY: 40}}}))
		photo := s.photo()
		for _, p := range []vec{xy(15, 10), xy(15, 30), xy(45, 10), xy(45, 30)} {
			at := s.Place(p).Scale(float64(photo.Bounds().Dx()) / s.W)
			if shade := color.GrayModel.Convert(photo.At(int(at.X), int(at.Y))).(color.Gray); (shade.Y < 200) != (p == dark) {
				t.Errorf("with y down %v, %v has the shade %v", yDown, p, shade.Y)
			}
		}
	}
}

func TestMotionFigure(t *testing.T) {
	m := Motion{Model: motion.Plaza(), Title: "</text><script>&\x01", Layer: SwitchingLayer}
	words := svgText(t, m.Write)
	for _, want := range []string{"</text><script>&", "Field 2", "anticlockwise", "no data", "change field"} {
		if !strings.Contains(words, want) {
			t.Errorf("the figure lacks %q", want)
		}
	}
	var figure bytes.Buffer
	testkit.Check(t, m.Write(&figure, PNG))
	if config, err := png.DecodeConfig(&figure); err != nil || config.Width != 2400 {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestEveryFieldHasAPanelOfReadableSize(t *testing.T) {
	for fields := 1; fields <= 64; fields++ {
		for _, aspect := range []float64{0.7, 1, 1.5, 2.5} {
			if tl := tile(fields, aspect); tl.rows*tl.columns-tl.across*tl.down < fields || !(tl.panel.X >= 110) || !(tl.large.X >= 550) {
				t.Errorf("%d fields at an aspect of %v get %+v", fields, aspect, tl)
			}
		}
	}
}

func TestMotionPageDoesNotGrowWithItsTracks(t *testing.T) {
	rng, long := rand.New(rand.NewPCG(3, 4)), motion.TrackLabels{}
	for i := range 1_000_000 { // noise, which neither simplifies nor compresses
		angle := float64(i) / 10
		long.Track.Points = append(long.Track.Points, track.Point{T: float64(i), X: 21 + 10*math.Cos(angle) + rng.NormFloat64(), Y: 24 + 10*math.Sin(angle) + rng.NormFloat64()})
	}
	odd := motion.OddTrack{Score: motion.TrackScore{Track: long.Track, Worst: motion.Stretch{First: 5000, Last: 5005}}}
	var page bytes.Buffer
	if err := (Motion{Model: motion.Plaza(), Tracks: []motion.TrackLabels{long}, Oddest: []motion.OddTrack{odd}}).Write(&page, HTML); err != nil || page.Len() > 1<<20 {
		t.Errorf("got %d bytes, %v", page.Len(), err)
	}
}
