package grid

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// A System is a symmetric linear system with a few unknowns at each node, coupled only within a
// cell, and a border of unknowns that are coupled with all.
type System struct {
	grid          Grid
	block, border int
	band          blas64.SymmetricBand
	// columns holds the border's columns and then the right-hand side, in the nodes' rows; corner
	// holds the same in the border's rows.
	columns, corner []float64
}

// NewSystem returns a system of zeros.
func NewSystem(g Grid, block, border int) *System {
	n, reach := g.Nodes()*block, (min(g.Columns, g.Rows)+2)*block-1
	return &System{
		grid: g, block: block, border: border,
		band:    blas64.SymmetricBand{Uplo: blas.Upper, N: n, K: reach, Stride: reach + 1, Data: make([]float64, n*(reach+1))},
		columns: make([]float64, n*(border+1)),
		corner:  make([]float64, border*(border+1)),
	}
}

// Clear returns the system to zeros.
func (s *System) Clear() {
	clear(s.band.Data)
	clear(s.columns)
	clear(s.corner)
}

// Node is the index of a node's first unknown. Nodes run along the shorter side, for a narrow band.
func (s *System) Node(node int) int {
	if g := &s.grid; g.Columns > g.Rows {
		node = node%g.Columns*g.Rows + node/g.Columns
	}
	return node * s.block
}

// Border is the index of the border's first unknown.
func (s *System) Border() int { return s.band.N }

// Add adds v to the entry (i, j), which is also the entry (j, i).
func (s *System) Add(i, j int, v float64) {
	i, j = min(i, j), max(i, j)
	switch n := s.band.N; {
	case j < n:
		s.band.Data[i*s.band.Stride+j-i] += v
	case i < n:
		s.columns[(j-n)*n+i] += v
	default:
		s.corner[(i-n)*(s.border+1)+j-n] += v
	}
}

// AddRight adds v to the right-hand side.
func (s *System) AddRight(i int, v float64) { s.Add(i, s.band.N+s.border, v) }

// Solve returns the unknowns, or false if the matrix is not positive definite. It uses the system
// up, and the result lasts until the next Clear.
func (s *System) Solve() (nodes, border []float64, ok bool) {
	root, ok := lapack64.Pbtrf(s.band)
	if !ok {
		return nil, nil, false
	}
	column := func(j int) []float64 { return s.columns[j*s.band.N:][:s.band.N] }
	divide := func(t blas.Transpose, x []float64) { blas64.Tbsv(t, root, blas64.Vector{N: len(x), Inc: 1, Data: x}) }
	// Eliminating the nodes leaves the Schur complement in the corner.
	for j := range s.border + 1 {
		divide(blas.Trans, column(j))
		for i := range min(j+1, s.border) {
			s.corner[i*(s.border+1)+j] -= floats.Dot(column(i), column(j))
		}
	}
	nodes = column(s.border)
	if s.border > 0 {
		cornerRoot, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: s.border, Stride: s.border + 1, Data: s.corner})
		if !ok {
			return nil, nil, false
		}
		lapack64.Potrs(cornerRoot, blas64.General{Rows: s.border, Cols: 1, Stride: s.border + 1, Data: s.corner[s.border:]})
		for i := range s.border {
			border = append(border, s.corner[i*(s.border+1)+s.border])
			floats.AddScaled(nodes, -border[i], column(i))
		}
	}
	divide(blas.NoTrans, nodes)
	return nodes, border, true
}
