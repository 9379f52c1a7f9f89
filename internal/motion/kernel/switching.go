package kernel

import (
	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/simd"
)

func switchingTable[F simd.Float](s shape, emission model.Emission) *table[F] {
	t := newTable[F](s, 1, slot.Switchings)
	for k := range emission {
		t.set(k, 0, emission[k].Switching[:])
	}
	return t
}

// packSwitching lays out each field's coefficients, and the diagonal of B at each node.
func (p *Packed[F]) packSwitching() {
	p.switching, p.stays = switchingTable[F](p.shape, p.Emission), newTable[F](p.shape, p.shape.nodes, 1)
	for k := range p.Emission {
		for node := range p.shape.nodes {
			p.stays.set(k, node, p.TransitionRow(node, k)[k:k+1])
		}
	}
}

// sharesTilts reports whether the steps after a track's first have one tilt for each field, whatever they leave.
func sharesTilts(spec *model.Spec) bool { return spec.Tilted() && !spec.Behavioural }

// tilt finds what the recursions need of the tilted transitions.
func (c *Chain[F]) tilt() {
	m, b := c.member, c.batch
	if m.Design != nil {
		c.findProbabilities(m.start, 0, m.Origins()-1, 0, b.Heads)
	}
	if m.Behavioural {
		for state := range c.fields {
			c.findProbabilities(m.forward, state, state, b.Heads, b.Len())
		}
		return
	}
	t := m.backward()
	north, block := t.strides()
	for from := b.Heads; from < b.Len(); from += span {
		n, at := min(span, b.Len()-from), from*c.width
		for first := 0; first < c.width && m.Switching; first += c.lanes {
			stepTilts(c.backend, c.tilts[at+first:], b.from(from), b.stride, m.switching.from(first, 0), c.width, n)
		}
		if m.Design != nil {
			c.findEffects(0, from, n, m.Switching)
		}
		chainNormalisers(c.backend, c.inverses[at:], c.tilts[at:], b.from(from), b.stride, b.nodes[from:], t.values, t.slots, north, block, c.width, n)
	}
}

// SwitchingStatistics are the sufficient statistics of tilted transitions, in a form that adds and can be sent
// elsewhere. The zero value is that of a member with none.
type SwitchingStatistics struct {
	// Exposure is indexed as the member's transitions. It sums, over the steps about a node, the node's basis
	// function times the state's probability times t(j)/Z(i). It is zero for the start of a track if that has
	// no tilt, and between behavioural states, whose EffectsOn give it.
	Exposure []float64
	// Field gives OfField, and Effects gives EffectsOn.
	Field, Effects []float64
}

// NewSwitchingStatistics returns those of no steps.
func NewSwitchingStatistics(m *model.Member) SwitchingStatistics {
	if !m.Tilted() {
		return SwitchingStatistics{}
	}
	return SwitchingStatistics{
		make([]float64, len(m.Transition)), make([]float64, slot.SwitchingSums*m.Fields),
		make([]float64, m.Origins()*slot.EffectSums(m.EffectTerms())*m.Fields),
	}
}

// Add adds other steps.
func (s SwitchingStatistics) Add(other SwitchingStatistics) {
	floats.Add(s.Exposure, other.Exposure)
	floats.Add(s.Field, other.Field)
	floats.Add(s.Effects, other.Effects)
}

// OfField gives the gradient by a field's coefficients, and an upper bound on their information.
func (s SwitchingStatistics) OfField(field int) (score [feature.NumSwitching]float64, information [feature.NumSwitching][feature.NumSwitching]float64) {
	k := len(s.Field) / slot.SwitchingSums
	for a := range score {
		score[a] = s.Field[(slot.SumSwitchingScore+a)*k+field]
		for b := range score {
			information[a][b] = s.Field[(slot.SumSwitchingInformation+slot.Pair(a, b))*k+field]
		}
	}
	return score, information
}

// tiltSums accumulates them, in the kernels' precision.
type tiltSums[F simd.Float] struct {
	exposure       transitionSums[F]
	field, effects *table[F]
}

func (s *tiltSums[F]) prepare(c *Chain[F]) {
	origins, sums := c.member.Origins(), slot.EffectSums(c.member.EffectTerms())
	if s.field == nil || s.field.shape != c.shape || s.effects.items != origins || s.effects.slots != sums {
		s.field, s.effects = newTable[F](c.shape, 1, slot.SwitchingSums), newTable[F](c.shape, origins, sums)
	}
	s.exposure.prepare(c.shape)
}

// sumStarts also multiplies the densities of first steps by t/Z, for their counts.
func (c *Chain[F]) sumStarts(sums *tiltSums[F]) {
	b := c.batch
	c.backward[b.Len()*c.width] = 1 // for the row that starts every track
	c.sumByOrigin(sums.effects, 0, c.member.Origins()-1, 0, b.Heads)
	c.count(sums.exposure.start, 0, b.Heads, c.tilts)
	multiply(c.densities[:b.Heads*c.width], c.tilts)
}

// sumSharedTilts follows the counts. No row may have two successors.
func (c *Chain[F]) sumSharedTilts(sums *tiltSums[F]) {
	b, t := c.batch, c.member.forward
	north, block := t.strides()
	entries := c.densities // free by now
	for from := b.Heads; from < b.Len(); from += span {
		n, at := min(span, b.Len()-from), from*c.width
		chainEntries(c.backend, entries, c.departures[at:], c.backward, b.previous[from:], b.from(from), b.stride, b.nodes[from:], t.values, t.slots, north, block, c.width, n)
		for first := 0; first < c.width; first += c.lanes {
			own := at + first
			switchingSums(c.backend, sums.field.from(first, 0), c.work, b.from(from), b.stride, b.nodes[from:], c.member.stays.from(first, 0), c.columns*c.lanes,
				entries[first:], c.departures[own:], c.inverses[own:], c.tilts[own:], c.forward[own:], c.backward[own:], c.width, n, c.member.Switching)
			if c.member.Design != nil {
				c.sumEffects(sums.effects, 0, from, n, first)
			}
		}
	}
	c.count(sums.exposure.later, b.Heads, b.Len(), c.tilts)
}

func (s *tiltSums[F]) drain(dst SwitchingStatistics) {
	s.exposure.drain(dst.Exposure)
	s.field.drain(dst.Field, slot.SwitchingSums, slot.SwitchingSums)
	s.effects.drain(dst.Effects, s.effects.slots, s.effects.slots)
}
