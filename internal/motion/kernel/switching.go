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

// tilt finds the tilts and the normalisers of all but first steps.
func (c *Chain[F]) tilt() {
	b, t := c.batch, c.member.backward()
	north, block := t.strides()
	for from := b.Heads; from < b.Len(); from += span {
		n, at := min(span, b.Len()-from), from*c.width
		for first := 0; first < c.width; first += c.lanes {
			stepTilts(c.backend, c.tilts[at+first:], b.from(from), b.stride, c.member.switching.from(first, 0), c.width, n)
		}
		chainNormalisers(c.backend, c.inverses[at:], c.tilts[at:], b.from(from), b.stride, b.nodes[from:], t.values, t.slots, north, block, c.width, n)
	}
}

// SwitchingStatistics are the sufficient statistics of switching, in a form that adds and can be sent
// elsewhere. The zero value is that of a member with none.
type SwitchingStatistics struct {
	// Exposure is indexed as the member's transitions. It sums, over the steps about a node, the node's basis
	// function times the state's probability times t(j)/Z(i). The start of a track has none.
	Exposure []float64
	// Field gives OfField.
	Field []float64
}

// NewSwitchingStatistics returns those of no steps.
func NewSwitchingStatistics(m *model.Member) SwitchingStatistics {
	if !m.Switching {
		return SwitchingStatistics{}
	}
	return SwitchingStatistics{make([]float64, len(m.Transition)), make([]float64, slot.SwitchingSums*m.Fields)}
}

// Add adds other steps.
func (s SwitchingStatistics) Add(other SwitchingStatistics) {
	floats.Add(s.Exposure, other.Exposure)
	floats.Add(s.Field, other.Field)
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

// SwitchingSums accumulates them, in the kernels' precision. The zero value has none.
type SwitchingSums[F simd.Float] struct{ exposure, field *table[F] }

// SumSwitching adds those of the batch, after Count. No row may have two successors.
func (c *Chain[F]) SumSwitching(sums *SwitchingSums[F]) {
	if sums.field == nil || sums.field.shape != c.shape {
		sums.exposure, sums.field = newTransitionTable[F](c.shape, c.fields), newTable[F](c.shape, 1, slot.SwitchingSums)
	}
	b, t := c.batch, c.member.forward
	north, block := t.strides()
	entries := c.densities // free after Count
	for from := b.Heads; from < b.Len(); from += span {
		n, at := min(span, b.Len()-from), from*c.width
		chainEntries(c.backend, entries, c.departures[at:], c.backward, b.previous[from:], b.from(from), b.stride, b.nodes[from:], t.values, t.slots, north, block, c.width, n)
		for first := 0; first < c.width; first += c.lanes {
			own := at + first
			switchingSums(c.backend, sums.field.from(first, 0), c.work, b.from(from), b.stride, b.nodes[from:], c.member.stays.from(first, 0), c.columns*c.lanes,
				entries[first:], c.departures[own:], c.inverses[own:], c.tilts[own:], c.forward[own:], c.backward[own:], c.width, n)
		}
	}
	c.count(sums.exposure, b.Heads, b.Len(), c.tilts)
}

// Drain moves the sums to statistics of the same spec.
func (s *SwitchingSums[F]) Drain(dst SwitchingStatistics) {
	k := s.field.fields
	s.exposure.drain(dst.Exposure, k, k+1)
	s.field.drain(dst.Field, slot.SwitchingSums, slot.SwitchingSums)
}
