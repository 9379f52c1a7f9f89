package report

import (
	"image"
	"image/color"
	"io"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/motion/traffic"
)

// Sizes in the motion figure, in points.
const (
	panelGap, captionHeight = 12.0, 32.0
	keyHeight               = 62.0
)

// A tiling is a table of small maps. The large one, with its key, covers the first across columns of
// the first down rows.
type tiling struct {
	columns, rows, across, down int
	panel, large                vec
}

// tile finds the tiling that wastes little room, gives the large map most of the width, and is wider
// than it is tall.
func tile(fields int, aspect float64) (best tiling) {
	lowest := math.Inf(1)
	for columns := 2; columns <= 9; columns++ { // with more, captions would be too small to read
		for across := (columns + 1) / 2; across < columns; across++ {
			t := tiling{columns: columns, across: across}
			pitch := (figureWidth - 2*margin + panelGap) / float64(columns)
			t.panel, t.large = xy(1, 1/aspect).Scale(pitch-panelGap), xy(1, 1/aspect).Scale(float64(across)*pitch-panelGap)
			t.down = max(1, int(t.largeHeight()/t.pitch().Y+0.6))
			t.rows = max(t.down, (fields+across*t.down+columns-1)/columns)
			used := (float64(fields)*t.pitch().Y + float64(across)*t.largeHeight()) / (float64(columns) * t.height())
			cost := 4*(1-used) + 3*math.Abs(float64(across)/float64(columns)-0.7) + 3*max(0, t.height()/figureWidth-0.7)
			if cost < lowest {
				best, lowest = t, cost
			}
		}
	}
	return best
}

func (t tiling) pitch() vec { return t.panel.Add(xy(panelGap, panelGap+captionHeight)) }

func (t tiling) largeHeight() float64 { return captionHeight + t.large.Y + keyHeight + panelGap }

// overhang is how far the large map reaches below the rows beside it.
func (t tiling) overhang() float64 { return max(0, t.largeHeight()-float64(t.down)*t.pitch().Y) }

func (t tiling) height() float64 { return float64(t.rows)*t.pitch().Y + t.overhang() }

func (s *scene) writeFigure(w io.Writer, format Format) error {
	const top = headingHeight + captionHeight
	t := tile(len(s.Fields), s.W/s.H)
	return writeFigure(w, format, headingHeight+t.height()-panelGap+margin, func(fig *figure) {
		fig.heading(s.Title, s.subtitle())
		land := s.land(s.frame())
		s.drawLarge(inset{fig, box{margin, top, t.large.X, t.large.Y}, t.large.X / s.W}, land)
		for i, fields := 0, s.Fields; len(fields) > 0; i++ {
			column, row := i%t.columns, i/t.columns
			if column < t.across && row < t.down {
				continue
			}
			b := box{margin + float64(column)*t.pitch().X, top + float64(row)*t.pitch().Y, t.panel.X, t.panel.Y}
			if row >= t.down {
				b.Y += t.overhang()
			}
			s.drawSmall(inset{fig, b, b.W / s.W}, fields[0], land)
			fields = fields[1:]
		}
	})
}

// An inset is the view, drawn to a scale in a box of a figure.
type inset struct {
	*figure
	box
	scale float64
}

func (in inset) placed(l line) line {
	points := make(line, len(l))
	for i, p := range l {
		points[i] = in.at(0, 0).Add(p.Scale(in.scale))
	}
	return points
}

func (s *scene) drawLarge(in inset, land []line) {
	note := ""
	if s.coloursByHeading() {
		note = "only the main flows at each place; the small maps have the rest"
	}
	in.caption(in.at(0, 0).Sub(xy(0, 7)), "All fields together", note, in.W)
	if s.Background != nil {
		in.image(in.box, s.photo())
	}
	for _, shape := range land {
		in.fill(landColour, in.placed(shape))
	}
	heatmap := s.heatmap(s.Layer)
	if heatmap != nil {
		in.image(in.box, s.paint(func(p vec) rgba { return heatmap.colourAt(s, p) }))
	} else if s.Background == nil {
		in.image(in.box, s.paint(func(p vec) rgba { return dataColour.faded(0.09 * s.presence(p)) }))
	}
	graticule := s.graticule()
	for _, g := range graticule {
		if s.Background == nil {
			in.stroke(textColour.faded(0.09), 0.6, in.placed(g.Points)...)
		}
	}
	tracks, opacity := s.faintTracks(30_000, 0.6)
	for _, l := range tracks {
		switch {
		case heatmap != nil:
		case l.length() < stillLength:
			in.fill(trackColour.faded(opacity), ellipsePoints(in.placed(l)[0], 1.8, 1.8, 0))
		default:
			in.stroke(trackColour.faded(opacity), 0.5, in.placed(l)...)
		}
	}
	s.drawMarks(in, s.overview(), 1, heatmap != nil)
	if heatmap != nil {
		for _, l := range heatmap.Outline {
			in.stroke(textColour, 1.6, in.placed(l)...)
		}
	}
	for _, g := range graticule {
		in.labelGridLine(g)
	}
	in.ring(ruleColour, 1, in.outline())
	s.drawKey(in, heatmap, tracks)
}

// labelGridLine writes just inside the frame, where a grid line begins.
func (in inset) labelGridLine(g gridLine) {
	start := in.placed(g.Points[:1])[0]
	p := textStyle{size: 10, colour: noteColour}
	at := xy(start.X+3, clamp(start.Y-3, in.Y+11, in.Y+in.H))
	if at.X+p.width(g.Label) < in.X+in.W && (g.Meridian || at.Y < in.Y+in.H-16) {
		in.write(p, at, g.Label)
	}
}

func (s *scene) drawSmall(in inset, f *traffic.Field, land []line) {
	name, note := headingStyle, noteStyle
	name.size, note.size = clamp(in.W/12, 9, 13), clamp(in.W/14, 7.5, 12)
	colour := s.fieldColour(f)
	way := s.wayAndSpeed(f)
	share := formatPercent(f.Share) + " of steps"
	top := in.at(0, 0).Sub(xy(0, 8+note.size))
	in.fill(colour, ellipsePoints(top.Add(xy(3.5, -0.35*name.size)), 3.5, 3.5, 0))
	used := 14 + in.write(name, top.Add(xy(10, 0)), s.fieldName(f))
	if note.width(share) > in.W-used {
		share = formatPercent(f.Share)
	}
	in.write(note.anchored(1), top.Add(xy(in.W, 0)), note.fit(share, in.W-used))
	note.size = max(7, note.size*min(1, in.W/note.width(way)))
	in.write(note, in.at(0, 0).Sub(xy(0, 5)), note.fit(way, in.W+4))

	for _, shape := range land {
		in.fill(landColour, in.placed(shape.simplified(0.4/in.scale)))
	}
	in.image(in.box, s.paint(func(p vec) rgba {
		if opacity := tint(f, s.Interpolate(f.Passes, p)); opacity > 0 {
			return colour.faded(opacity)
		}
		return dataColour.faded(0.08 * s.presence(p))
	}))
	s.drawMarks(in, s.fieldMarks(f, clamp(0.42/in.scale, 1, 3.4)), clamp(in.W/400, 0.55, 0.8), false)
	in.ring(ruleColour, 1, in.outline())
}

// drawMarks draws with lines of a relative size, and all in one dark colour if plain.
func (s *scene) drawMarks(in inset, m marks, size float64, plain bool) {
	for _, l := range slices.Backward(m.Lines) { // the busiest on top
		points := in.placed(l.Points)
		width := size * (0.4 + 2.2*l.Weight)
		colourOf := func(segment int) rgba { return l.Colours[segment].faded(0.55 + 0.7*l.Weight) }
		if plain {
			width /= 2
			colourOf = func(int) rgba { return textColour.faded(0.55) }
		}
		for from, to := 0, 1; to < len(points); to++ {
			if to == len(points)-1 || colourOf(to) != colourOf(from) {
				in.stroke(colourOf(from), width, points[from:to+1]...)
				from = to
			}
		}
		head := 4.5*size + 2*width
		spaceAlong(points, 110*size, func(segment int, place, heading vec) {
			if l.TwoWay {
				in.arrowhead(colourOf(segment), place.Sub(heading.Scale(head)), heading.Scale(-1), head)
				place = place.Add(heading.Scale(head))
			}
			in.arrowhead(colourOf(segment), place, heading, head)
		})
	}
	for _, e := range m.Ellipses {
		outline := line(ellipsePoints(in.placed(line{e.Centre})[0], max(1, e.Major*in.scale), max(0.8, e.Minor*in.scale), e.Angle))
		if !plain {
			in.fill(white.faded(0.5), outline.filling(in.box))
			in.fill(e.Colour.faded(0.28), outline.filling(in.box))
		}
		for _, part := range append(outline, outline[0]).within(in.box) {
			in.stroke(textColour.faded(0.85), 0.9*size, part...)
		}
	}
}

// spaceAlong visits evenly spaced places on a line, one at least.
func spaceAlong(l line, spacing float64, visit func(segment int, place, heading vec)) {
	length := l.length()
	spacing = length / max(1, math.Round(length/spacing))
	next := 0.6 * spacing
	for i, p := range l[1:] {
		along := p.Sub(l[i])
		heading := traffic.Unit(along)
		for ; next < along.Norm(); next += spacing {
			visit(i, l[i].Add(heading.Scale(next)), heading)
		}
		next -= along.Norm()
	}
}

// paint makes a picture of the view, with a few pixels to a cell.
func (s *scene) paint(colourAt func(vec) rgba) image.Image {
	picture := image.NewNRGBA(image.Rect(0, 0, 3*s.Lattice.Columns, 3*s.Lattice.Rows))
	for y := range picture.Rect.Dy() {
		for x := range picture.Rect.Dx() {
			c := colourAt(xy((float64(x)+0.5)*s.Lattice.Spacing.X/3, (float64(y)+0.5)*s.Lattice.Spacing.Y/3))
			picture.SetNRGBA(x, y, color.NRGBA(c))
		}
	}
	return picture
}

// drawKey explains the large map, in two lines under it.
func (s *scene) drawKey(in inset, heatmap *heatmap, tracks []line) {
	at := in.at(0, 1).Add(xy(0, 22))
	say := func(room float64, text string) { at.X += room + in.write(tickStyle, at.Add(xy(room, 0)), text) + 16 }

	centre := s.frame().at(0.5, 0.5)
	length := roundDown(90 / in.scale * s.Length(centre))
	bar := length / s.Length(centre) * in.scale
	text := s.formatLength(length)
	if s.Chart.Geographic && traffic.Side/s.Scale.X > 5 {
		text += " at centre"
	}
	in.stroke(textColour, 1.2, at.Add(xy(0, -8)), at.Add(xy(0, -2)), at.Add(xy(bar, -2)), at.Add(xy(bar, -8)))
	say(bar+5, text)

	speed := roundDown(15 / in.scale / s.ellipseScale)
	radius := speed * s.ellipseScale * in.scale
	in.ring(textColour, 0.9, ellipsePoints(at.Add(xy(radius, -4)), radius, radius, 0))
	say(2*radius+5, "standard deviation of "+s.formatSpeed(speed))
	if len(tracks) > 0 && heatmap == nil {
		in.stroke(trackColour.faded(0.5), 0.6, at.Add(xy(0, -2)), at.Add(xy(8, -6)), at.Add(xy(16, -4)))
		say(20, "tracks")
		if slices.ContainsFunc(tracks, func(l line) bool { return l.length() < stillLength }) {
			in.fill(trackColour.faded(0.5), ellipsePoints(at.Add(xy(2, -4)), 1.8, 1.8, 0))
			say(8, "standing")
		}
	}

	at = xy(in.X, at.Y+25)
	if s.Background == nil {
		in.ring(ruleColour, 1, box{at.X, at.Y - 9, 14, 10}.outline())
		say(19, "no data")
	}
	if heatmap != nil {
		say(0, heatmap.Title)
		in.colourBar(box{at.X, at.Y - 10, min(220, in.X+in.W-at.X-10), 9}, amountRamp, heatmap.Low, heatmap.High)
		return
	}
	in.stroke(grey, 2.4, at.Add(xy(0, -4)), at.Add(xy(16, -4)))
	say(20, "thicker is busier")
	for i, entry := range s.colourKey() {
		if i == 0 {
			say(0, "Heading:")
			at.X -= 8
		}
		in.stroke(entry.Colour, 3, at.Add(xy(0, -4)), at.Add(xy(12, -4)))
		say(16, entry.Text)
		at.X -= 5
	}
}
