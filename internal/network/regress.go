package network

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	maxNeighbours = 32
	// rowsPerNeighbour keeps a regression far from using up its rows.
	rowsPerNeighbour = 6
	// collinear is the share of its variance under which a variable has nothing of its own left.
	collinear = 1e-9
)

// A node is one variable's regression on its neighbours, over one span.
type node struct {
	neighbours            []int
	coefficients          []float64
	variance, logVariance float64 // of the residual

	// For each other variable: its correlation with this one given the (other) neighbours, and its
	// coefficient if it were one. They are most of the memory, and need few digits.
	correlations, slopes []float32
	// freedom is the reciprocal of the variance of a correlation's Fisher z.
	freedom float64

	seen, seenSquares float64 // sums of the discounts of the rows that had this variable
	score             float64
	idle              int // rows since the regression
}

func (n *node) predict(y []float64) (sum float64) {
	for a, j := range n.neighbours {
		sum += n.coefficients[a] * y[j]
	}
	return sum
}

// rows is the number of equally weighted rows that the node's average is worth.
func (n *node) rows() float64 {
	if n.seen < 1e-100 {
		return 0
	}
	return n.seen * n.seen / n.seenSquares
}

// squaredZ is the square of Fisher's atanh(r), by a Padé form that is within 1% up to r = 0.6. Past
// that it errs low, where an edge is in no doubt.
func squaredZ(r2 float64) float64 { return r2 / (1 - 2*r2/3) }

// A search holds the scratch space of forward selection, which is a pivoted Cholesky factorisation
// that stops early.
type search struct {
	factor     [][]float64            // a row for each neighbour
	own, cross []float64              // each variable's residual variance, and covariance with the target
	inverse    [maxNeighbours]float64 // a row of the inverse factor
}

func newSearch(d int) *search {
	s := &search{own: make([]float64, d), cross: make([]float64, d)}
	for range min(d, maxNeighbours) {
		s.factor = append(s.factor, make([]float64, d))
	}
	return s
}

// regress chooses the neighbours of variable i. Each in turn is the most correlated with what the
// earlier ones leave, until that is no more than the best of d would be by chance.
func (s *search) regress(a *average, i int, active []bool) {
	d, n := len(a.nodes), &a.nodes[i]
	for j := range s.own {
		s.own[j] = a.moments[j*d+j]
	}
	copy(s.cross, a.moments[i*d:(i+1)*d])
	open := func(j int) bool { return j != i && active[j] && s.own[j] > collinear*a.moments[j*d+j] }
	n.neighbours = n.neighbours[:0]
	rows, chance, floor := n.rows(), 2*math.Log(float64(d))+2, collinear*s.own[i]+1e-100
	for len(n.neighbours) < min(maxNeighbours, int(rows/rowsPerNeighbour)) && s.own[i] > floor {
		best, explained := -1, 0.0
		for j, c := range s.cross {
			if c*c > explained*s.own[j] && open(j) {
				best, explained = j, c*c/s.own[j]
			}
		}
		if best < 0 || squaredZ(explained/s.own[i])*(rows-float64(len(n.neighbours))-3) < chance {
			break
		}
		s.sweep(a.moments[best*d:(best+1)*d], best, i, len(n.neighbours))
		n.neighbours = append(n.neighbours, best)
	}
	residual := max(s.own[i], floor)
	n.freedom = max(0, rows-float64(len(n.neighbours))-3)
	if rows >= rowsPerNeighbour { // until then the standard value of 1 is the better guess
		n.variance = residual / a.total * (1 + 2*float64(len(n.neighbours))/rows)
		n.logVariance = math.Log(n.variance)
	}
	for j, c := range s.cross {
		if n.correlations[j], n.slopes[j] = 0, 0; open(j) {
			n.correlations[j], n.slopes[j] = float32(c/math.Sqrt(residual*s.own[j])), float32(c/s.own[j])
		}
	}
	s.solve(n, i, residual)
}

// sweep takes a new neighbour, whose moments are given, out of every variable.
func (s *search) sweep(moments []float64, neighbour, target, earlier int) {
	row := s.factor[earlier]
	copy(row, moments)
	for _, above := range s.factor[:earlier] {
		floats.AddScaled(row, -above[neighbour], above)
	}
	floats.Scale(1/math.Sqrt(s.own[neighbour]), row)
	floats.AddScaled(s.cross, -row[target], row)
	for j, v := range row {
		s.own[j] -= v * v
	}
	s.own[neighbour] = 0
}

// solve finds the neighbours' coefficients, and the correlation of each given the others, from the
// inverse of their triangular factor.
func (s *search) solve(n *node, target int, residual float64) {
	n.coefficients = n.coefficients[:0]
	for a, j := range n.neighbours {
		row := s.inverse[:len(n.neighbours)]
		coefficient, spread := 0.0, 0.0
		for b := a; b < len(row); b++ {
			sum, column := 0.0, n.neighbours[b]
			if b == a {
				sum = 1
			}
			for c := a; c < b; c++ {
				sum -= row[c] * s.factor[c][column]
			}
			row[b] = sum / s.factor[b][column]
			coefficient += row[b] * s.factor[b][target]
			spread += row[b] * row[b]
		}
		n.coefficients = append(n.coefficients, coefficient)
		n.slopes[j] = float32(coefficient)
		n.correlations[j] = float32(coefficient / math.Sqrt(coefficient*coefficient+residual*spread))
	}
}
