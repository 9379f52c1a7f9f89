package report

import (
	"cmp"
	"image"
	"iter"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// A scene is a motion report laid on its view. The figure and the page draw the same marks from it.
type scene struct {
	*Motion
	summary motion.Summary
	view    *view
	// grid is the model's, on the chart. lattice is finer, and has a node amid each cell of the view.
	grid, lattice grid.Grid
	flows         []*flow
	// steps counts those of every field in each cell.
	steps []float64
	// ellipseScale is the view's units to a unit of speed.
	ellipseScale float64
	// secondsAssumed says that the times were plain numbers, of no stated unit.
	secondsAssumed bool
}

func newScene(m *Motion) (*scene, error) {
	view, err := newView(m)
	if err != nil {
		return nil, err
	}
	assumed := m.TimeUnit == "" && !m.Model.Frame().Dated
	m.Title, m.LengthUnit, m.TimeUnit = cmp.Or(m.Title, "Motion fields"), cmp.Or(m.LengthUnit, "units"), cmp.Or(m.TimeUnit, "s")
	if view.chart.Geographic {
		m.LengthUnit = "m"
	}
	s := &scene{Motion: m, secondsAssumed: assumed, summary: m.Model.Summary(), view: view}
	s.readFlows(m.Model.Map())
	s.measureUse()
	s.describeFlows()
	s.chooseEllipseScale()
	return s, nil
}

// A step joins two places in the view.
type step struct {
	from, to vec
	label    *motion.Label
}

// stepsOf yields a track's labelled steps, but for jumps across the view.
func (s *scene) stepsOf(t motion.TrackLabels) iter.Seq[step] {
	return func(yield func(step) bool) {
		var from vec
		labels := t.Labels
		for _, p := range t.Track.Points {
			to := s.view.place(p.Place())
			if len(labels) > 0 && labels[0].T == p.T {
				if to.Sub(from).Norm() < viewSide/4 && !yield(step{from, to, &labels[0]}) {
					return
				}
				labels = labels[1:]
			}
			from = to
		}
	}
}

// trace lays points on the view, as lines that break at the map's seam and after a gap in time.
func (s *scene) trace(points []track.Point, gap float64) (lines []line) {
	var last vec
	for i, p := range points {
		place := s.view.place(p.Place())
		if i == 0 || p.T-points[i-1].T > gap || s.view.crossesSeam(last, place) {
			lines = append(lines, nil)
		}
		lines[len(lines)-1], last = append(lines[len(lines)-1], place), place
	}
	return lines
}

// A track shorter than stillLength, in the view, is drawn as a dot.
const stillLength = 3.0

// faintTracks returns an even choice of the tracks, with about budget points, and an opacity at
// which they neither vanish nor blot.
func (s *scene) faintTracks(budget int, tolerance float64) (lines []line, opacity float64) {
	var all []line
	points := 0
	for _, t := range s.Tracks {
		for _, whole := range s.trace(t.Track.Points, s.summary.MaxGap) {
			const piece = 200 // points, so that one long track can be thinned too
			for i := 0; i+1 < len(whole); i += piece {
				l := whole[i:min(i+piece+1, len(whole))].simplified(tolerance)
				all, points = append(all, l), points+len(l)
			}
		}
	}
	length, share := 0.0, float64(budget)/float64(points)
	for i, l := range all {
		if _, luck := math.Modf(float64(i) * math.Phi); luck < share {
			for _, part := range l.within(s.view.box) {
				lines, length = append(lines, part), length+part.length()
			}
		}
	}
	return lines, clamp(75/math.Sqrt(length+1), 0.06, 0.55)
}

// photo returns the view of the background, no finer than it is shown. It is pale and nearly grey,
// so that colour belongs to the marks.
func (s *scene) photo() image.Image {
	source := s.Background.Image
	low, high, _ := s.view.ground(s.Background) // newView has checked it
	a, b := s.view.fromFlat(low), s.view.fromFlat(high)
	scale := clamp(float64(source.Bounds().Dx())/(b.X-a.X), 0.5, 1.4)
	pixel := func(p vec) image.Point { return image.Pt(int(math.Round(scale*p.X)), int(math.Round(scale*p.Y))) }
	pale := image.NewRGBA(image.Rectangle{Max: pixel(s.view.at(1, 1))})
	draw.Draw(pale, pale.Rect, image.White, image.Point{}, draw.Src)
	if ground := (image.Rectangle{pixel(a), pixel(b)}).Canon(); ground.Dx() < 4*pale.Rect.Dx() {
		draw.BiLinear.Scale(pale, ground, source, source.Bounds(), draw.Over, nil)
	} else { // which does not work on the parts out of view
		draw.ApproxBiLinear.Scale(pale, ground, source, source.Bounds(), draw.Over, nil)
	}
	for rgba := range slices.Chunk(pale.Pix, 4) {
		light := (3*int(rgba[0]) + 6*int(rgba[1]) + int(rgba[2])) / 10
		for c := range 3 {
			rgba[c] = uint8((12*255 + 6*light + 2*int(rgba[c])) / 20)
		}
	}
	return pale
}
