package report

import (
	"fmt"
	"math"
	"strconv"
)

// Directions, anticlockwise from the x axis when y runs up.
var (
	compassPoints = [8]string{"east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east"}
	screenPoints  = [8]string{"right", "up and right", "up", "up and left", "left", "down and left", "down", "down and right"}
)

// headingRamp goes round from east, by north, west and south. It serves when there are too many
// fields for a colour each. East and west differ in hue and north and south in lightness, which are
// the two contrasts that red-green colour blindness leaves.
var headingRamp = ramp{vermilion, rgb(0xd39e00), rgb(0x3fae7f), rgb(0x35a3d6), blue, rgb(0x3f3d9e), rgb(0x64195f), rgb(0xab2a40), vermilion}

// colourOf gives the colour of a field's mark at a place, which, if it is steady, points along a
// vector of the view.
func (s *scene) colourOf(f *flow, p, vector vec, steady bool) ink {
	switch {
	case !s.coloursByHeading():
		return f.Colour
	case f.still || !steady:
		return grey
	}
	return headingColour(s.bearing(p, vector))
}

func headingColour(bearing vec) ink { return headingRamp.at(float64(sector(bearing, 24)) / 24) }

// bearing takes a vector at a place from the view's axes to east and north, or right and up.
func (s *scene) bearing(p, vector vec) vec {
	return vector.Mirror().Turn(s.view.chart.Compass(s.view.toChart(p)))
}

// sector is which of n equal sectors a vector points into. The first is centred on the x axis.
func sector(v vec, n int) int {
	return (int(math.Round(math.Atan2(v.Y, v.X)/(2*math.Pi)*float64(n))) + n) % n
}

func (s *scene) directions() [8]string {
	if s.YDown {
		return screenPoints
	}
	return compassPoints
}

func (s *scene) coloursByHeading() bool { return len(s.flows) > len(palette) }

// describeFlows gives each field its words and its colour.
func (s *scene) describeFlows() {
	habits, fastest := make([]habit, len(s.flows)), 0.0
	for k, f := range s.flows {
		if habits[k] = s.habitOf(f); f.Share > 0.01 {
			fastest = max(fastest, habits[k].pace())
		}
	}
	for k, f := range s.flows {
		h := habits[k]
		way, speed, straight := s.directions()[sector(h.heading, 8)], h.speed, h.heading.Norm()
		f.Colour, f.still = grey, h.pace() < 0.08*fastest
		switch {
		case f.still:
			way, speed = "nearly still", h.pace()
		case h.speed < 0.5*h.spread && h.twoWay > 0.5:
			way, speed = "both ways", h.pace()
		case h.speed < 0.5*h.spread:
			way, speed = "no steady direction", h.pace()
		case straight < 0.5 && h.turn > 0.6:
			way = "anticlockwise"
		case straight < 0.5 && h.turn < -0.6:
			way = "clockwise"
		case straight < 0.35:
			way = "various ways"
		case straight < 0.8:
			way, f.Colour = "mostly "+way, headingColour(h.heading)
		default:
			f.Colour = headingColour(h.heading)
		}
		if !s.coloursByHeading() {
			f.Colour = palette[k]
		}
		f.Name = "Field " + strconv.Itoa(f.number)
		f.Description = fmt.Sprintf("%s, %s %s, %s of steps", way, spell(speed, 2), s.speedUnit(), spellPercent(f.Share))
	}
}

// A habit is a field's means, over its steps.
type habit struct {
	// speed is that of the mean velocity, and heading is its unit vector to the east and north.
	speed, spread float64
	heading       vec
	// turn is 1 if the field circles its centre anticlockwise, as drawn, and -1 if clockwise.
	turn float64
	// twoWay is the share of steps that go to and fro along one axis.
	twoWay float64
}

// pace is the speed of the steps themselves, as a root mean square.
func (h habit) pace() float64 { return math.Hypot(h.speed, h.spread) }

func (s *scene) habitOf(f *flow) (h habit) {
	var total float64
	var centre vec
	weights := make([]float64, len(f.steps))
	for n, steps := range f.steps {
		p := s.lattice.Place(n)
		weights[n] = steps + 1e-12*s.lawAt(f, p).support + 1e-100 // for a field that these tracks never use
		total, centre = total+weights[n], centre.Add(p.Scale(weights[n]))
	}
	centre = centre.Scale(1 / total)
	for n, weight := range weights {
		p, w := s.lattice.Place(n), weight/total
		l := s.lawAt(f, p)
		along, out := unit(l.velocity), unit(p.Sub(centre))
		h.speed, h.heading = h.speed+w*l.velocity.Norm(), h.heading.Add(s.bearing(p, along).Scale(w))
		h.spread, h.turn = h.spread+w*l.spread(), h.turn+w*(out.Y*along.X-out.X*along.Y)
		h.twoWay += w * l.course(true, vec{}).Norm()
	}
	return h
}

// unit returns the direction of v, or zero if it has none.
func unit(v vec) vec {
	if norm := v.Norm(); norm > 0 {
		return v.Scale(1 / norm)
	}
	return vec{}
}

func (s *scene) speedUnit() string { return s.LengthUnit + "/" + s.TimeUnit }

// spellLength writes a distance with its unit.
func (s *scene) spellLength(length float64) string {
	if s.LengthUnit == "m" && length >= 1000 {
		return spell(length/1000, 3) + " km"
	}
	return spell(length, 3) + " " + s.LengthUnit
}

func (s *scene) subtitle() string {
	text := fmt.Sprintf("%s of motion, learned from %s. Lines follow the flow; ellipses show how much the velocity varies there.",
		spellCount(len(s.flows), "field"), spellCount(s.summary.Steps, "step"))
	if s.secondsAssumed {
		text += " Times are taken to be seconds."
	}
	return text
}

// A keyEntry says what a colour means.
type keyEntry struct {
	Colour ink    `json:"colour"`
	Text   string `json:"text"`
}

// colourKey is empty if each field has a colour of its own.
func (s *scene) colourKey() (key []keyEntry) {
	if !s.coloursByHeading() {
		return nil
	}
	for i := 0; i < 8; i += 2 {
		key = append(key, keyEntry{headingRamp[i], s.directions()[i]})
	}
	return append(key, keyEntry{grey, "mixed"})
}
