package kernel

import (
	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/simd"
)

// Sums accumulates an emission's sufficient statistics, in the kernels' precision. The zero value has none.
type Sums[F simd.Float] struct {
	node, field, heading *table[F]
	// Curvature, if set, also accumulates that by the noise. It is indexed by field, node and stencil entry.
	Curvature []Curvature
}

// Sum adds, after Backward, the statistics of the member's own emission. Those of an autoregressive
// one leave out first steps, which it does not emit.
func (c *Chain[F]) Sum(sums *Sums[F]) {
	from := 0
	if c.member.Autoregressive {
		from = c.batch.Heads
	}
	c.SumUnder(sums, c.member.emission, from)
}

// SumUnder adds the statistics of the rows from one on, under any emission that the member has packed.
func (c *Chain[F]) SumUnder(sums *Sums[F], e *Emission[F], from int) {
	if e.node.shape != c.shape {
		panic("kernel: the emission is another member's")
	}
	if sums.node == nil || sums.node.shape != c.shape {
		sums.node, sums.field = newTable[F](c.shape, c.nodes, slot.NodeSums), newTable[F](c.shape, 1, slot.FieldSums)
	}
	if e.heading && (sums.heading == nil || sums.heading.shape != c.shape) {
		sums.heading = newTable[F](c.shape, c.nodes, slot.HeadingNodeSums)
	}
	b, weigh := c.batch, withHeading(e.heading, stepWeights[F], stepWeightsInHeading[F])
	for ; from < b.Len(); from += span {
		n := min(span, b.Len()-from)
		for first := 0; first < c.width; first += c.lanes {
			place := from*c.width + first
			c.residuals(e, from, n, first)
			weigh(c.backend, c.work, b.from(from), b.stride, c.forward[place:], c.backward[place:], e.field.from(first, 0), c.width, n, e.scaled, e.student)
			if e.behavioural {
				stateSums(c.backend, sums.node.from(first, 0), sums.field.from(first, 0), c.work, b.from(from), b.stride, n, e.timed, e.student)
				continue
			}
			for row := from; row < from+n; {
				next, work := b.cellEnd(row, from+n), c.work[(row-from)*slot.Work*c.lanes:]
				stepSums(c.backend, sums.node.from(first, b.Node(row)), sums.field.from(first, 0), work,
					b.from(row), b.stride, c.columns*slot.NodeSums*c.lanes, next-row, e.autoregressive, e.scaled, e.timed, e.student)
				if e.heading {
					headingNodeSums(c.backend, sums.heading.from(first, b.Node(row)), work, b.from(row), b.stride, c.columns*slot.HeadingNodeSums*c.lanes, next-row)
				}
				row = next
			}
			if e.heading {
				headingFieldSums(c.backend, sums.field.from(first, 0), c.work, b.from(from), b.stride, n, e.timed)
			}
			if sums.Curvature != nil {
				c.addCurvature(sums.Curvature, from, n, first)
			}
		}
	}
}

// addCurvature takes the weighted work of n rows, for a block of fields.
func (c *Chain[F]) addCurvature(dst []Curvature, from, n, first int) {
	var work [slot.Work]float64
	for t := range n {
		basis, nodes := c.batch.record(from + t)[slot.Basis:], c.member.Grid.Corners(c.batch.Node(from+t))
		for lane := range min(c.lanes, c.fields-first) {
			for i := range work {
				work[i] = float64(c.work[(t*slot.Work+i)*c.lanes+lane])
			}
			if work[slot.Weight] < 1e-9 {
				continue
			}
			own := NewCurvature(symAt(work[:], slot.Expected), symAt(work[:], slot.Observed), work[slot.Weight])
			for i := range slot.Corners {
				for j := i; j < slot.Corners; j++ {
					if corner, entry := slot.Stencil(i, j); i != 1 || j != 2 {
						dst[((first+lane)*c.nodes+nodes[corner])*slot.Corners+entry].Add(&own, float64(basis[i]*basis[j]))
					}
				}
			}
		}
	}
}

// Drain moves the sums to statistics of the same spec.
func (s *Sums[F]) Drain(dst Statistics) {
	s.node.drain(dst.Node, slot.NodeSums, slot.NodeSums)
	s.field.drain(dst.Field, slot.FieldSums, slot.FieldSums)
	if dst.Heading != nil {
		s.heading.drain(dst.Heading, slot.HeadingNodeSums, slot.HeadingNodeSums)
	}
}
