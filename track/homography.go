package track

import (
	"encoding/json"
	"errors"
	"math"
)

// A Homography is the projective map from a camera's pixels to flat ground. The pixel (x, y) shows the
// place (u/w, v/w), where (u, v, w)' = Matrix (x, y, 1)'. The zero value is no camera.
type Homography struct {
	// Matrix is by rows. Any multiple of it gives the same places.
	Matrix [3][3]float64 `json:"matrix"`
	// Side is the sign of w on the ground's side of the horizon, which is the line w = 0. The matrix does
	// not tell it. If it is zero, reading takes the side of most of the first rows, and gives it in the Frame.
	Side int `json:"side"`
}

// IdentityHomography says that positions are on the ground already, to a model that otherwise takes pixels.
func IdentityHomography() Homography {
	return Homography{Matrix: [3][3]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, Side: 1}
}

// IsZero reports whether h is the zero value.
func (h Homography) IsZero() bool { return h == Homography{} }

// IsIdentity reports whether h leaves positions as they are, as the zero value does.
func (h Homography) IsIdentity() bool { return h.IsZero() || h == IdentityHomography() }

// cancellation is the share of its terms' sizes under which a sum cannot be told from zero.
const cancellation = 1e-14

// Validate refuses a matrix that is singular or not finite.
func (h Homography) Validate() error {
	m := &h.Matrix
	var determinant, size float64
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		even, odd := m[0][i]*m[1][j]*m[2][k], m[0][i]*m[1][k]*m[2][j]
		determinant += even - odd
		size += math.Abs(even) + math.Abs(odd)
	}
	switch {
	case !(size <= math.MaxFloat64):
		return errors.New("the homography has a number that is missing or too large")
	case math.Abs(determinant) <= cancellation*size:
		return errors.New("the homography is singular, and would put the whole picture on one line: check that no three of the points that it was made from are in line")
	case h.Side < -1 || h.Side > 1:
		return errors.New("the side of a homography must be -1, 0 or 1")
	}
	return nil
}

// UnmarshalJSON reads what encoding/json wrote, and validates it.
func (h *Homography) UnmarshalJSON(data []byte) error {
	type plain Homography
	if err := json.Unmarshal(data, (*plain)(h)); err != nil || h.IsZero() {
		return err
	}
	return h.Validate()
}

// sideOf returns the sign of w at a pixel: zero on the horizon, and for NaN.
func (h *Homography) sideOf(x, y float64) int {
	row := &h.Matrix[2]
	w, size := row[0]*x+row[1]*y+row[2], math.Abs(row[0]*x)+math.Abs(row[1]*y)+math.Abs(row[2])
	switch {
	case w > cancellation*size:
		return 1
	case w < -cancellation*size:
		return -1
	}
	return 0
}

// Apply returns the place that a pixel shows, and false if the pixel is on or over the horizon. With no
// Side, only the horizon itself is refused.
func (h *Homography) Apply(x, y float64) (u, v float64, ok bool) {
	if h.IsZero() {
		return x, y, true
	}
	m := &h.Matrix
	w := m[2][0]*x + m[2][1]*y + m[2][2]
	u = (m[0][0]*x + m[0][1]*y + m[0][2]) / w
	v = (m[1][0]*x + m[1][1]*y + m[1][2]) / w
	side := h.sideOf(x, y)
	return u, v, side != 0 && side != -h.Side && math.Abs(u)+math.Abs(v) <= math.MaxFloat64
}

// Inverse returns the map from the ground to pixels, whose Apply refuses places behind the camera.
func (h Homography) Inverse() Homography {
	if h.IsZero() {
		return h
	}
	// The adjugate is the inverse times the determinant, whose sign can change the side.
	m, inverse := &h.Matrix, Homography{Side: h.Side}
	determinant := 0.0
	for i := range 3 {
		for j := range 3 {
			inverse.Matrix[j][i] = m[(i+1)%3][(j+1)%3]*m[(i+2)%3][(j+2)%3] - m[(i+1)%3][(j+2)%3]*m[(i+2)%3][(j+1)%3]
		}
		determinant += m[i][0] * inverse.Matrix[0][i]
	}
	if determinant < 0 {
		inverse.Side = -h.Side
	}
	return inverse
}
