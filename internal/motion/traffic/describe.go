package traffic

import (
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
)

// A Description sums up a field.
type Description struct {
	// Way is in words, such as "mostly east", "clockwise" or "both ways".
	Way string
	// Speed is that of the mean velocity or, where that says little, the steps' root mean square.
	Speed float64
	// Heading, to the east and north, is zero unless the field mostly goes one way.
	Heading plane.Vec
	// Still is set if it hardly moves, beside the other fields.
	Still bool
}

// Directions names the eight sectors of a bearing.
func (v *Projection) Directions() [8]string {
	if v.Scale.Y > 0 {
		return [8]string{"right", "up and right", "up", "up and left", "left", "down and left", "down", "down and right"}
	}
	return Compass
}

// Compass names them where y runs north.
var Compass = [8]string{"east", "north-east", "north", "north-west", "west", "south-west", "south", "south-east"}

// Sector is which of n equal sectors a vector points into. The first is centred on the x axis.
func Sector(v plane.Vec, n int) int {
	return (int(math.Round(math.Atan2(v.Y, v.X)/(2*math.Pi)*float64(n))) + n) % n
}

func (m *Map) describeFields() {
	var all []means
	fastest := 0.0
	for k, f := range m.Fields {
		all = append(all, m.meansOf(f))
		if f.Share > 0.01 {
			fastest = max(fastest, all[k].rmsSpeed())
		}
	}
	for k, f := range m.Fields {
		f.Description = all[k].describe(fastest, m.Directions())
	}
}

// means are those of a field, over its steps.
type means struct {
	// speed is that of the mean velocity, and heading is its unit vector to the east and north.
	speed, spread float64
	heading       plane.Vec
	// turn is 1 if the field circles its centre anticlockwise, as drawn, and -1 if clockwise.
	turn float64
	// twoWay is the share of steps that go to and fro along one axis.
	twoWay float64
}

func (a means) rmsSpeed() float64 { return math.Hypot(a.speed, a.spread) }

func (a means) describe(fastest float64, directions [8]string) Description {
	// The headings' mean resultant length is 1 if they are all alike.
	resultant := a.heading.Norm()
	switch {
	case a.rmsSpeed() < 0.08*fastest:
		return Description{Way: "nearly still", Speed: a.rmsSpeed(), Still: true}
	case a.speed < 0.5*a.spread && a.twoWay > 0.5:
		return Description{Way: "both ways", Speed: a.rmsSpeed()}
	case a.speed < 0.5*a.spread:
		return Description{Way: "no steady direction", Speed: a.rmsSpeed()}
	case resultant < 0.5 && a.turn > 0.6:
		return Description{Way: "anticlockwise", Speed: a.speed}
	case resultant < 0.5 && a.turn < -0.6:
		return Description{Way: "clockwise", Speed: a.speed}
	case resultant < 0.35:
		return Description{Way: "various ways", Speed: a.speed}
	case resultant < 0.8:
		return Description{Way: "mostly " + directions[Sector(a.heading, 8)], Speed: a.speed, Heading: a.heading}
	}
	return Description{Way: directions[Sector(a.heading, 8)], Speed: a.speed, Heading: a.heading}
}

func (m *Map) meansOf(f *Field) (a means) {
	var total float64
	var centre plane.Vec
	weights := make([]float64, len(f.Steps))
	for n, steps := range f.Steps {
		p := m.Lattice.Place(n)
		weights[n] = steps + 1e-12*m.At(f, p).Support + 1e-100 // for a field that these tracks never use
		total += weights[n]
		centre = centre.Add(p.Scale(weights[n]))
	}
	centre = centre.Scale(1 / total)
	for n, weight := range weights {
		p := m.Lattice.Place(n)
		w := weight / total
		at := m.At(f, p)
		along, out := Unit(at.Velocity), Unit(p.Sub(centre))
		a.speed += w * at.Velocity.Norm()
		a.spread += w * at.Spread()
		a.heading = a.heading.Add(m.Bearing(p, along).Scale(w))
		a.turn += w * (out.Y*along.X - out.X*along.Y)
		a.twoWay += w * at.direction(true, plane.Vec{}).Norm()
	}
	return a
}
