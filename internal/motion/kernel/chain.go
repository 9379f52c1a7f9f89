package kernel

import (
	"slices"

	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/simd"
)

// span is how many steps are worked on at once: few enough for the nearest cache.
const span = 48

// A Chain runs the hidden Markov model's recursions over a batch: Emit, Forward and then Backward. It
// is reusable scratch space.
type Chain[F simd.Float] struct {
	shape
	member *Packed[F]
	batch  *Batch[F]
	// These have a value for each row and field. Forward divides densities by the row's total, and
	// Backward multiplies them by backward.
	densities, forward, backward []F
	tops, totals, work           []F
	// So do these, if the transitions are tilted: see gen/switching.go and gen/effects.go.
	tilts, inverses, departures, probabilities []F
	memory                                     []F
}

// Emit starts on a batch, and finds the emission density of each row under each field.
func (c *Chain[F]) Emit(member *Packed[F], batch *Batch[F]) {
	if batch.lastNode+member.shape.columns+1 >= member.shape.nodes || batch.Len() > 0 && batch.stride < recordSize(&member.Spec) {
		panic("kernel: the steps are not laid out for the member")
	}
	c.shape = member.shape
	c.member, c.batch = member, batch
	c.allocate(batch.Len())
	c.emit(member.initial, 0, batch.Heads)
	c.emit(member.emission, batch.Heads, batch.Len())
	if member.Tilted() {
		c.tilt()
	}
}

func (c *Chain[F]) allocate(n int) {
	rows, work := (n+spareRows)*c.width, min(n, span)*slot.Work*c.lanes
	// Whole cache lines keep vectors aligned. The odd few keep equal rows of two arrays off the same
	// place in a page, which the processor would mistake for a dependence.
	const line, skew = 16, 5 * 16
	var tilts, shared, probabilities int
	switch spec := &c.member.Spec; {
	case spec.Behavioural:
		tilts, probabilities = rows, c.fields*rows
	case spec.Tilted():
		tilts, shared = rows, rows
		probabilities = c.batch.Heads * c.width
	}
	c.memory = slices.Grow(c.memory[:0], 3*rows+tilts+2*shared+probabilities+2*n+work+10*(line+skew))
	rest := c.memory[:cap(c.memory)]
	take := func(size int) []F {
		part := rest[:size:size]
		rest = rest[(size+line-1)&^(line-1)+skew:]
		return part
	}
	c.work, c.densities = take(work), take(rows)
	c.forward, c.backward = take(rows), take(rows)
	c.tops, c.totals = take(n), take(n)
	c.tilts, c.probabilities = take(tilts), take(probabilities)
	c.inverses, c.departures = take(shared), take(shared)
	clear(c.forward[n*c.width:])
	c.forward[n*c.width] = 1
}

// residuals fills the work of n rows, for the block of fields that starts at first.
func (c *Chain[F]) residuals(e *Emission[F], from, n, first int) {
	withHeading(e.heading, stepResiduals[F], stepResidualsInHeading[F])(c.backend, c.work, c.batch.from(from), c.batch.stride, c.batch.nodes[from:], e.node.from(first, 0),
		e.field.from(first, 0), c.columns*slot.NodeEmission*c.lanes, n, e.autoregressive, e.scaled, e.student)
}

func (c *Chain[F]) emit(e *Emission[F], from, end int) {
	factors := c.backward // free until Forward
	for ; from < end; from += span {
		n := min(span, end-from)
		for first := 0; first < c.width; first += c.lanes {
			c.residuals(e, from, n, first)
			stepExponents(c.backend, c.densities[from*c.width+first:], factors[first:], c.work, e.field.from(first, 0), c.width, n, e.student)
		}
		stepDensities(c.backend, c.densities[from*c.width:], factors, c.tops[from:], c.width, n)
	}
}

// Density is each field's density of a row, up to a factor, between Emit and Forward.
func (c *Chain[F]) Density(row int) []F { return c.densities[row*c.width:][:c.fields] }

// Earlier is where to put, between Emit and Forward, the filtered probabilities of the EarlierStep.
func (c *Chain[F]) Earlier() []F { return c.Filtered(c.batch.Len() + NoStep - EarlierStep) }

// Filtered is each field's probability given the steps up to a row, after Forward.
func (c *Chain[F]) Filtered(row int) []F { return c.forward[row*c.width:][:c.fields] }

// BackwardMessage is the factor by which later steps change a row's Filtered, after Backward.
func (c *Chain[F]) BackwardMessage(row int) []F { return c.backward[row*c.width:][:c.fields] }

// ofSize chooses between a kernel and its form for eight states.
func ofSize[K any](s shape, states int, general, of8 K) K {
	if states == 8 && s.width == max(8, s.lanes) {
		return of8
	}
	return general
}

// withHeading chooses between a kernel and its form for the heading terms.
func withHeading[K any](heading bool, isotropic, inHeading K) K {
	if heading {
		return inHeading
	}
	return isotropic
}

// Forward is the forward recursion.
func (c *Chain[F]) Forward() {
	b := c.batch
	advance := func(t *table[F], order []int32) {
		north, block := t.strides()
		ofSize(c.shape, t.slots, chainForward[F], chainForwardOf8[F])(c.backend, c.forward, c.densities, b.records, b.stride, b.nodes, b.previous, order,
			t.values, t.slots, north, block, c.width, len(order))
	}
	if c.member.Design != nil {
		c.forwardByOrigin(b.order[:b.Heads], 1)
	} else {
		advance(c.member.start, b.order[:b.Heads])
	}
	switch t, later := c.member.forward, b.order[b.Heads:]; {
	case c.member.Behavioural:
		c.forwardByOrigin(later, c.fields)
	case c.member.Tilted():
		north, block := t.strides()
		chainForwardTilted(c.backend, c.forward, c.departures, c.inverses, c.tilts, c.densities, b.records, b.stride, b.nodes, b.previous,
			later, t.values, t.slots, north, block, c.width, len(later))
	default:
		advance(t, later)
	}
	ofSize(c.shape, c.member.forward.slots, chainNormalise[F], chainNormaliseOf8[F])(c.backend, c.forward, c.backward, c.densities, c.totals, c.width, b.Len())
}

// LogDensities gives, after Forward, the log density of each row given those before it, plus
// log(2 pi). It may be called once.
func (c *Chain[F]) LogDensities() []F {
	simd.Log(c.backend, c.totals, c.totals)
	for i, top := range c.tops {
		c.totals[i] += top
	}
	return c.totals
}

// Backward is the backward recursion.
func (c *Chain[F]) Backward() {
	b, later := c.batch, c.batch.order[c.batch.Heads:]
	if c.member.Behavioural {
		originBackward(c.backend, c.backward, c.densities, c.probabilities, b.previous, later, c.fields, len(c.tilts), c.width, len(later))
		return
	}
	t := c.member.backward()
	north, block := t.strides()
	if c.member.Tilted() {
		chainBackwardTilted(c.backend, c.backward, c.inverses, c.densities, b.records, b.stride, b.nodes, b.previous,
			later, t.values, t.slots, north, block, c.width, len(later))
		return
	}
	ofSize(c.shape, t.slots, chainBackward[F], chainBackwardOf8[F])(c.backend, c.backward, c.densities, b.records, b.stride, b.nodes, b.previous,
		later, t.values, t.slots, north, block, c.width, len(later))
}

// Viterbi is a step of that recursion, between Emit and Forward. For each field at a row, it gives the
// largest product of a state's score and the probability of the transition from it, and that state. A
// first step has one state. The results last until the next call on c.
func (c *Chain[F]) Viterbi(row int, scores []F) (best, origins []F) {
	best, origins = c.backward[c.width:][:c.width], c.backward[2*c.width:][:c.width] // free until Forward
	if c.member.Behavioural || c.member.Design != nil && row < c.batch.Heads {
		c.bestByOrigin(best, origins, row, scores)
		return best[:c.fields], origins[:c.fields]
	}
	t := c.member.forward
	if row < c.batch.Heads {
		t = c.member.start
	}
	padded := c.backward[:c.width]
	clear(padded[copy(padded, scores):])
	tilted := c.member.Tilted() && row >= c.batch.Heads
	if tilted {
		multiply(padded, c.inverses[row*c.width:])
	}
	north, block := t.strides()
	chainBest(c.backend, best, origins, padded, c.batch.record(row)[:], t.from(0, c.batch.Node(row)), t.slots, north, block, c.width)
	if tilted {
		multiply(best, c.tilts[row*c.width:])
	}
	return best[:c.fields], origins[:c.fields]
}
