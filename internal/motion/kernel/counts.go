package kernel

import "github.com/covary-go/covary/internal/simd"

// transitionSums has a sum for each transition: from the start of a track, and from a field.
type transitionSums[F simd.Float] struct{ start, later *table[F] }

func (t *transitionSums[F]) prepare(s shape) {
	if t.start == nil || t.start.shape != s {
		t.start, t.later = newTransitionTable[F](s, 1), newTransitionTable[F](s, s.fields)
	}
}

// drain moves them to dst, which is indexed as model.Member.Transition.
func (t *transitionSums[F]) drain(dst []float64) {
	k := t.later.fields
	t.later.drain(dst, k, k+1)
	t.start.drain(dst[k*k:], 1, k+1)
}

// Counts accumulates the expected transitions, each divided by its entry of B, and the statistics of any tilts.
// The zero value has none.
type Counts[F simd.Float] struct {
	transitions transitionSums[F]
	tilts       tiltSums[F]
}

// Count adds those of the batch, after Backward.
func (c *Chain[F]) Count(counts *Counts[F]) {
	m, b := c.member, c.batch
	counts.transitions.prepare(c.shape)
	if m.Tilted() {
		counts.tilts.prepare(c)
	}
	if m.Design != nil {
		c.sumStarts(&counts.tilts)
	}
	c.count(counts.transitions.start, 0, b.Heads, c.densities)
	if m.Behavioural {
		for state := range c.fields {
			c.sumByOrigin(counts.tilts.effects, state, state, b.Heads, b.Len())
		}
		return
	}
	c.count(counts.transitions.later, b.Heads, b.Len(), c.densities)
	if m.Tilted() {
		c.sumSharedTilts(&counts.tilts)
	}
}

// inOrder numbers the rows of a span.
var inOrder = func() (rows [span]int32) {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// count sums the products of each row's arrivals with its departures, or the filtered probabilities before it.
func (c *Chain[F]) count(t *table[F], from, end int, arrivals []F) {
	b := c.batch
	north, _ := t.strides()
	for from < end {
		next := b.cellEnd(from, min(end, from+span))
		rows, departures := b.previous[from:], c.forward
		if sharesTilts(&c.member.Spec) && from >= b.Heads {
			rows, departures = inOrder[:], c.departures[from*c.width:]
		}
		for first := 0; first < c.width; first += c.lanes {
			ofSize(c.shape, t.slots, chainCounts[F], chainCountsOf8[F])(c.backend, t.from(first, b.Node(from)), c.work, b.from(from), b.stride,
				rows, departures, arrivals[from*c.width+first:], t.slots, north, c.width, next-from)
		}
		from = next
	}
}

// Drain moves the counts to dst, which is indexed as model.Member.Transition, and the rest to statistics of the same member.
func (c *Counts[F]) Drain(dst []float64, tilts SwitchingStatistics) {
	c.transitions.drain(dst)
	if tilts.Exposure != nil {
		c.tilts.drain(tilts)
	}
}
