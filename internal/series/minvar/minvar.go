// Package minvar finds the portfolio of least variance whose weights lie within bounds, by the primal
// active-set method for quadratic programs. The answer is exact but for rounding.
package minvar

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/linalg"
)

// ErrSingular means that the covariance is not positive definite, to working precision.
var ErrSingular = errors.New("the forecast is singular")

// tolerance is the share of its terms under which a multiplier is taken for rounding.
const tolerance = 1e-11

type problem struct {
	covariance   *mat.Dense
	lower, upper float64
	weights      []float64
	fixed        []bool // at a bound; never all of them
}

// Solve minimises w'Cw over the w that sum to one and lie from lower to upper. The bounds may be
// infinite, and must admit equal weights.
func Solve(covariance *mat.Dense, lower, upper float64) ([]float64, error) {
	n, _ := covariance.Dims()
	p := problem{covariance: covariance, lower: lower, upper: upper, weights: make([]float64, n), fixed: make([]bool, n)}
	unbounded, _, err := p.solveFree()
	if err != nil || slices.Min(unbounded) >= lower && slices.Max(unbounded) <= upper {
		return unbounded, err
	}
	p.project(unbounded)
	for range 100 + 20*n {
		target, multiplier, err := p.solveFree()
		if err != nil {
			return nil, err
		}
		if !p.stepTowards(target) {
			continue
		}
		i := p.worstBound(multiplier)
		if i < 0 {
			return p.weights, nil
		}
		p.fixed[i] = false
	}
	return nil, ErrSingular // only rounding makes the method cycle
}

func (p *problem) clip(x float64) float64 { return min(max(x, p.lower), p.upper) }

// project starts from the feasible weights nearest to these. They are clip(w + shift), for the shift
// that makes them sum to one.
func (p *problem) project(weights []float64) {
	equal := 1 / float64(len(weights))
	low, high := equal-slices.Max(weights), equal-slices.Min(weights)
	for range 100 {
		shift := (low + high) / 2
		for i, w := range weights {
			p.weights[i] = p.clip(w + shift)
			p.fixed[i] = p.weights[i] != w+shift
		}
		if floats.Sum(p.weights) < 1 {
			low = shift
		} else {
			high = shift
		}
	}
	if !slices.Contains(p.fixed, false) {
		p.fixed[0] = false
	}
}

// solveFree returns the best weights that keep the fixed ones and ignore the others' bounds, and the
// multiplier λ of their sum: (Cw)ᵢ = λ for each free i.
func (p *problem) solveFree() (target []float64, multiplier float64, err error) {
	target = slices.Clone(p.weights)
	var free []int
	for i, fixed := range p.fixed {
		if !fixed {
			free, target[i] = append(free, i), 0
		}
	}
	k := len(free)
	block, factor := linalg.NewGeneral(k), linalg.NewGeneral(k)
	ones, cross := make([]float64, k), make([]float64, k)
	for a, i := range free {
		row, dst := p.covariance.RawRowView(i), block.Row(a)
		for b, j := range free {
			dst[b] = row[j]
		}
		ones[a], cross[a] = 1, floats.Dot(row, target)
	}
	if !(factor.SetCholesky(block) > 0) {
		return nil, 0, ErrSingular
	}
	for _, x := range [][]float64{ones, cross} {
		factor.SolveUpperTransposed(x)
		factor.SolveUpper(x)
	}
	multiplier = (1 - floats.Sum(target) + floats.Sum(cross)) / floats.Sum(ones)
	for a, i := range free {
		target[i] = multiplier*ones[a] - cross[a]
	}
	return target, multiplier, nil
}

// stepTowards moves the weights to the target, or as far as the first bound in the way, which it fixes.
func (p *problem) stepTowards(target []float64) (reached bool) {
	step, blocking := 1.0, -1
	free := 0
	for i, x := range target {
		if p.fixed[i] {
			continue
		}
		free++
		if room := (p.clip(x) - p.weights[i]) / (x - p.weights[i]); p.clip(x) != x && room <= step {
			step, blocking = room, i
		}
	}
	for i, x := range target {
		p.weights[i] = p.clip(p.weights[i] + step*(x-p.weights[i]))
	}
	if blocking < 0 || free == 1 { // the sum holds a lone free weight where it is
		return true
	}
	p.weights[blocking], p.fixed[blocking] = p.clip(target[blocking]), true
	return false
}

// worstBound returns the fixed weight whose release would lower the variance fastest, or -1 if none would.
func (p *problem) worstBound(multiplier float64) int {
	worst, steepest := -1, 0.0
	for i, fixed := range p.fixed {
		if !fixed {
			continue
		}
		slope, size := -multiplier, math.Abs(multiplier)
		for j, c := range p.covariance.RawRowView(i) {
			slope += c * p.weights[j]
			size += math.Abs(c * p.weights[j])
		}
		if p.weights[i] == p.lower {
			slope = -slope
		}
		if slope > max(steepest, tolerance*size) {
			worst, steepest = i, slope
		}
	}
	return worst
}
