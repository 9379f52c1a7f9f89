package report

import (
	"cmp"
	"iter"
	"math"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/traffic"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// A scene is a motion report laid on its view, the rectangle of a projection. The figure and the
// page draw the same marks from it.
type scene struct {
	*Motion
	*traffic.Map
	summary motion.Summary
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
	s := &scene{Motion: m, summary: m.Model.Summary(), secondsAssumed: m.TimeUnit == "" && !m.Model.Frame().Dated}
	m.Title = cmp.Or(m.Title, "Motion fields")
	m.LengthUnit, m.TimeUnit = cmp.Or(m.LengthUnit, "units"), cmp.Or(m.TimeUnit, "s")
	if view.Chart.Geographic {
		m.LengthUnit = "m"
	}
	s.Map = traffic.NewMap(*view, trafficModel(m.Model), m.steps(view))
	if m.Model.HasStates() {
		states, err := m.Model.DescribeFields()
		if err != nil {
			return nil, err
		}
		for k, state := range states {
			s.Fields[k].Way, s.Fields[k].Speed = state.Name, state.Speed
		}
	}
	s.ellipseScale = s.chooseEllipseScale()
	return s, nil
}

func (s *scene) frame() box { return box{W: s.W, H: s.H} }

func trafficModel(model *motion.Model) *traffic.Model {
	extent, flow := model.Extent(), model.Map()
	first := xy(extent.Grid.MinX, extent.Grid.MinY)
	size := xy(extent.Grid.MaxX, extent.Grid.MaxY).Sub(first)
	spacing := xy(size.X/float64(flow.Columns-1), size.Y/float64(flow.Rows-1))
	bin := xy(size.X/float64(extent.Columns), size.Y/float64(extent.Rows))
	m := &traffic.Model{
		Grid:   grid.Grid{Origin: first, Spacing: spacing, Columns: flow.Columns, Rows: flow.Rows},
		Bins:   grid.Grid{Origin: first.Add(bin.Scale(0.5)), Spacing: bin, Columns: extent.Columns, Rows: extent.Rows},
		Counts: extent.Steps, Interval: model.Summary().Interval, Nodes: make([][]traffic.Moments, len(flow.Fields)),
	}
	overall := model.Shares()
	for k, layer := range flow.Fields {
		m.Weights = append(m.Weights, layer.Share/overall[k])
		m.Shares = append(m.Shares, layer.Share)
		for _, n := range layer.Nodes {
			m.Nodes[k] = append(m.Nodes[k], traffic.Moments{Velocity: xy(n.U, n.V), Covariance: plane.Sym(n.Covariance), Stay: n.Stay, Support: n.Support})
		}
	}
	return m
}

// tracksStandForModel reports whether there are enough tracks to show where the model's own went.
func (m *Motion) tracksStandForModel() bool {
	steps := 0
	for _, t := range m.Tracks {
		steps += len(t.Labels)
	}
	return steps > 0 && steps >= min(m.Model.Summary().Steps/2, 5000)
}

// steps yields the tracks' labelled steps. It is nil if they are too few.
func (m *Motion) steps(view *traffic.Projection) iter.Seq[traffic.Step] {
	if !m.tracksStandForModel() {
		return nil
	}
	return func(yield func(traffic.Step) bool) {
		for _, t := range m.Tracks {
			var from vec
			for _, p := range t.Track.Points {
				to := view.Place(xy(p.X, p.Y))
				if len(t.Labels) > 0 && t.Labels[0].T == p.T {
					if !yield(traffic.Step{From: from, To: to, Probabilities: t.Labels[0].Probabilities}) {
						return
					}
					t.Labels = t.Labels[1:]
				}
				from = to
			}
		}
	}
}

// trace lays points on the view, as lines that break at the map's seam and after a gap in time.
func (s *scene) trace(points []track.Point, gap float64) (lines []line) {
	var last vec
	for i, p := range points {
		place := s.Place(xy(p.X, p.Y))
		crossesSeam := s.Chart.Geographic && math.Abs(last.X-place.X) > 180*s.Scale.X
		if i == 0 || p.T-points[i-1].T > gap || crossesSeam {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], place)
		last = place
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
				all = append(all, l)
				points += len(l)
			}
		}
	}
	length := 0.0
	for i, l := range all {
		if _, phase := math.Modf(float64(i) * math.Phi); phase < float64(budget)/float64(points) {
			for _, part := range l.within(s.frame()) {
				lines = append(lines, part)
				length += part.length()
			}
		}
	}
	return lines, clamp(75/math.Sqrt(length+1), 0.06, 0.55)
}
