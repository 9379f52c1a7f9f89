package diffusivity

import (
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
)

// A LagSum is over the steps of one stretch of track, each weighed by its duration.
type LagSum struct {
	Steps   int
	time    float64
	product plane.Sym
}

func (s *LagSum) add(other LagSum) {
	*s = LagSum{s.Steps + other.Steps, s.time + other.time, s.product.Add(other.product)}
}

// A run of more steps than longestStretch counts as several stretches, so that even a single track has a standard error.
const longestStretch = 2048

// appendRun sums steps that follow each other with no gap.
func (e *Estimator) appendRun(stretches [][]LagSum, run []transported) [][]LagSum {
	for first := 0; first < len(run); first += longestStretch {
		var sums []LagSum
		for _, lag := range e.Lags {
			if run[first].start+lag > run[len(run)-1].start+run[len(run)-1].length {
				break
			}
			sums = append(sums, sumLag(run[first:], min(longestStretch, len(run)-first), lag))
		}
		stretches = append(stretches, sums)
	}
	return stretches
}

// sumLag sums over the first origins steps of a run.
func sumLag(run []transported, origins int, lag float64) (sum LagSum) {
	later := 0
	for i := range origins {
		r := &run[i]
		middle := r.start + r.length/2
		for later < len(run) && run[later].start+run[later].length < middle+lag {
			later++
		}
		if later == len(run) {
			break
		}
		if !r.counts {
			continue
		}
		v, moved := r.velocity.Turn(r.compass), run[later].at(middle+lag).Sub(r.at(middle)).Turn(r.compass)
		if lag == 0 {
			moved = v
		}
		sum.add(LagSum{1, r.length, symmetricProduct(v, moved).Scale(r.length)})
	}
	return sum
}

// symmetricProduct is (v w' + w v') / 2.
func symmetricProduct(v, w plane.Vec) plane.Sym {
	return plane.Sym{XX: v.X * w.X, XY: (v.X*w.Y + v.Y*w.X) / 2, YY: v.Y * w.Y}
}

// A LagTotal is over stretches, with what the variance of a ratio estimator needs.
type LagTotal struct {
	LagSum
	stretches, timeSquare float64
	// squares and crosses are, for each of entries, its square and its product with the time.
	squares, crosses [4]float64
}

func entries(s plane.Sym) [4]float64 { return [...]float64{s.XX, s.XY, s.YY, s.Trace() / 2} }

// Add takes a stretch.
func (t *LagTotal) Add(s LagSum) {
	if s.Steps == 0 {
		return
	}
	t.add(s)
	t.stretches++
	t.timeSquare += s.time * s.time
	for i, x := range entries(s.product) {
		t.squares[i] += x * x
		t.crosses[i] += x * s.time
	}
}

// Mean is the diffusivity, or at lag zero the variance.
func (t *LagTotal) Mean() plane.Sym { return t.product.Scale(1 / t.time) }

// Errors are the standard errors of the Mean's xx, xy, yy and half trace. They are NaN for a single stretch.
func (t *LagTotal) Errors() [4]float64 { return t.errors(t.stretches) }

// errors allows for the mean's having been fitted to so many independent units.
func (t *LagTotal) errors(units float64) (errs [4]float64) {
	for i, mean := range entries(t.Mean()) {
		errs[i] = math.NaN()
		if square := t.squares[i] - 2*mean*t.crosses[i] + mean*mean*t.timeSquare; units > 1 {
			errs[i] = math.Sqrt(max(square, 0)*units/(units-1)) / t.time
		}
	}
	return errs
}
