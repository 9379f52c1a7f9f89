package track

import "math"

// step returns the vector from a to b: in metres east and north, for degrees.
func (f Frame) step(a, b Point) (x, y float64) {
	if !f.Geographic {
		return b.X - a.X, b.Y - a.Y
	}
	const metresPerDegree = 111195.08
	return metresPerDegree * math.Remainder(b.X-a.X, 360) * math.Cos((a.Y+b.Y)*math.Pi/360), metresPerDegree * (b.Y - a.Y)
}

func (f Frame) distance(a, b Point) float64 { return math.Hypot(f.step(a, b)) }
