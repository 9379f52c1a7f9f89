package report

import (
	_ "embed"
	"encoding/json"
	"math"
	"slices"
)

// landJSON has a ring of longitudes and latitudes for each land mass.
//
//go:embed assets/third_party/land.json
var landJSON []byte

// land returns the outlines of the land in a box of the view. They are too coarse for a scene under
// about 1,000 km across, which gets none.
func (s *scene) land(b box) (shapes []line) {
	v := s.view
	var rings [][][2]float64
	if !v.chart.Geographic || s.Background != nil || viewSide/v.scale.X < 12 || json.Unmarshal(landJSON, &rings) != nil {
		return nil
	}
	world := 360 * v.scale.X
	for _, ring := range rings {
		shape := make(line, len(ring))
		for i, p := range ring {
			if shape[i] = v.place(xy(p[0], p[1])); i > 0 {
				shape[i].X -= world * math.Round((shape[i].X-shape[i-1].X)/world)
			}
		}
		if first, last := shape[0], shape[len(shape)-1]; math.Abs(first.X-last.X) > world/2 { // it rings a pole of the chart
			pole := v.fromChart(xy(0, math.Copysign(90, v.toChart(first).Y))).Y
			shape = append(shape, xy(last.X, pole), xy(first.X, pole))
		}
		for _, shift := range []float64{-world, 0, world} {
			moved := slices.Clone(shape)
			for i := range moved {
				moved[i].X += shift
			}
			if seen := moved.filling(b); len(seen) > 2 {
				shapes = append(shapes, seen)
			}
		}
	}
	return shapes
}

// A rule is a line along which one of the input's coordinates is a round number.
type rule struct {
	Label  string `json:"label"`
	Points line   `json:"points"`
	// Meridian is set for a rule of x or longitude.
	Meridian bool `json:"meridian"`
}

// graticule returns the rules across the view.
func (s *scene) graticule() (rules []rule) {
	v := s.view
	a, b := v.toChart(v.at(0, 0)), v.toChart(v.at(1, 1))
	low, high := xy(a.X+v.chart.Meridian, min(a.Y, b.Y)), xy(b.X+v.chart.Meridian, max(a.Y, b.Y))
	if v.chart.Tilt != 0 {
		return s.polarGraticule()
	}
	for _, x := range roundValues(low.X, high.X, 9*v.W/viewSide) {
		at := v.fromChart(xy(x-v.chart.Meridian, 0)).X
		rules = append(rules, rule{s.spellCoordinate(x, "W", "E"), line{xy(at, v.H), xy(at, 0)}, true})
	}
	for _, y := range roundValues(low.Y, high.Y, 9*v.H/viewSide) {
		at := v.fromChart(xy(0, y)).Y
		rules = append(rules, rule{s.spellCoordinate(y, "S", "N"), line{xy(0, at), xy(v.W, at)}, false})
	}
	return rules
}

// polarGraticule has meridians that run in to the pole, and parallels that ring it.
func (s *scene) polarGraticule() (rules []rule) {
	add := func(label string, meridian bool, at func(share float64) vec) {
		var whole line
		for i := range 181 {
			whole = append(whole, s.view.place(at(float64(i)/180)))
		}
		for _, part := range whole.within(s.view.box) {
			rules = append(rules, rule{label, part, meridian})
		}
	}
	side := s.view.chart.Tilt / 90
	for lon := -150.0; lon <= 180; lon += 30 {
		add(s.spellCoordinate(lon, "W", "E"), true, func(share float64) vec { return xy(lon, side*(10+80*share)) })
	}
	for lat := 30 * side; math.Abs(lat) < 90; lat += 10 * side {
		add(s.spellCoordinate(lat, "S", "N"), false, func(share float64) vec { return xy(360*share, lat) })
	}
	return rules
}

func (s *scene) spellCoordinate(value float64, negative, positive string) string {
	if !s.view.chart.Geographic {
		return spell(value, 9)
	}
	switch value = math.Remainder(value, 360); {
	case value == 0 || math.Abs(value) == 180:
		return spell(math.Abs(value), 8) + "°"
	case value < 0:
		return spell(-value, 8) + "°" + negative
	}
	return spell(value, 8) + "°" + positive
}
