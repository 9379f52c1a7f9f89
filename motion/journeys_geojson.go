package motion

import (
	"io"
	"math"

	"github.com/covary-go/covary/table"
)

// WriteGeoJSON writes a FeatureCollection. Each route gives a polygon and a line, whose property kind is "corridor"
// and "route", and each place a polygon of the kind "place". A shape that crosses the 180th meridian runs on past it.
func (j *Journeys) WriteGeoJSON(w io.Writer) error {
	g := featureList{text: []byte(`{"type":"FeatureCollection","features":[`), geographic: j.Frame.Geographic}
	// Maps draw in order, so the lines go over the corridors.
	for i := range j.Routes {
		g.begin("corridor", j.Routes[i].Name)
		g.routeProperties(i, &j.Routes[i])
		g.end(`"Polygon","coordinates":[`, j.Routes[i].Corridor, "]")
	}
	for i := range j.Routes {
		g.begin("route", j.Routes[i].Name)
		g.routeProperties(i, &j.Routes[i])
		g.end(`"LineString","coordinates":`, j.Routes[i].Centre, "")
	}
	for _, p := range j.Places {
		g.begin("place", p.Name)
		g.number("starts", float64(p.Starts))
		g.number("ends", float64(p.Ends))
		g.number("stops", float64(p.Stops))
		g.number("stay", p.Stay)
		g.end(`"Polygon","coordinates":[`, p.Boundary, "]")
	}
	_, err := w.Write(append(g.text, "\n]}\n"...))
	return err
}

// A featureList is GeoJSON that is being written.
type featureList struct {
	text       []byte
	geographic bool
	separator  string
}

func (g *featureList) begin(kind, name string) {
	g.text = append(g.text, g.separator+"\n"+`{"type":"Feature","properties":{"kind":"`+kind+`"`...)
	g.separator = ","
	g.word("name", name)
}

func (g *featureList) word(key, value string) {
	g.text = table.AppendJSONText(append(g.text, `,"`+key+`":`...), value)
}

func (g *featureList) number(key string, value float64) {
	g.text = table.AppendJSONNumber(append(g.text, `,"`+key+`":`...), value)
}

func (g *featureList) routeProperties(number int, r *Route) {
	g.number("route", float64(number))
	g.number("trips", float64(r.Trips))
	g.number("share", r.Share)
	g.word("origin", r.Origin)
	g.word("destination", r.Destination)
	g.number("length", r.Length)
	g.number("duration", r.Duration)
	g.number("speed", r.Speed)
}

// end writes a geometry, whose list of positions has that text before and after it.
func (g *featureList) end(before string, positions []Position, after string) {
	g.text = append(g.text, `},"geometry":{"type":`+before+"["...)
	previous := 0.0
	for i, p := range positions {
		if i > 0 {
			g.text = append(g.text, ',')
		}
		if g.geographic {
			p.X -= 360 * math.RoundToEven((p.X-previous)/360)
			previous = p.X
		}
		g.text = table.AppendJSONNumber(append(g.text, '['), p.X)
		g.text = append(table.AppendJSONNumber(append(g.text, ','), p.Y), ']')
	}
	g.text = append(g.text, "]"+after+"}}"...)
}
