package kernel

import (
	"sync"

	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/simd"
)

// Packed is a member as the kernels read it. It is safe to share.
type Packed[F simd.Float] struct {
	*model.Member
	// Initial is the member's.
	Initial           model.Emission
	shape             shape
	emission, initial *Emission[F]
	start, forward    *table[F]
	// These are nil unless the transitions are tilted.
	switching, stays, effects *table[F]
	// backward is the transpose of forward, which only smoothing and switching need.
	backward func() *table[F]
}

// Pack lays a member out for the best back end.
func Pack[F simd.Float](m *model.Member) *Packed[F] {
	k := m.Fields
	p := &Packed[F]{Member: m, Initial: m.Initial(), shape: newShape[F](&m.Spec)}
	p.emission = p.PackEmission(m.Emission, m.Spec)
	p.initial = p.emission
	if m.Autoregressive {
		p.initial = p.PackEmission(p.Initial, model.Spec{Student: m.Student})
	}
	p.start = newTransitionTable[F](p.shape, 1)
	p.start.fill(m.Transition[k*k:], 1, m.States())
	p.forward = newTransitionTable[F](p.shape, k)
	p.forward.fill(m.Transition, k, m.States())
	p.backward = sync.OnceValue(func() *table[F] {
		backward := newTransitionTable[F](p.shape, k)
		for node := range m.Grid.Nodes() {
			for field := range k {
				backward.set(field, node, m.TransitionRow(node, field))
			}
		}
		return backward
	})
	if m.Tilted() {
		p.packSwitching()
		p.packEffects()
	}
	return p
}

// An Emission is a model.Emission as the kernels read it.
type Emission[F simd.Float] struct {
	autoregressive, heading, behavioural, scaled, timed, student bool
	node, field                                                  *table[F]
}

// PackEmission lays out an emission on p's grid, with the terms that a spec has.
func (p *Packed[F]) PackEmission(emission model.Emission, terms model.Spec) *Emission[F] {
	e := &Emission[F]{
		terms.Autoregressive && !terms.Behavioural, terms.Heading, terms.Behavioural, terms.Autoregressive || terms.Timed, terms.Timed, terms.Student,
		newTable[F](p.shape, p.shape.nodes, slot.NodeEmission), newTable[F](p.shape, 1, slot.FieldEmission),
	}
	for k := range emission {
		f := &emission[k]
		for node := range f.Mean {
			slots := nodeSlots(f, node)
			e.node.set(k, node, slots[:])
		}
		slots := fieldSlots(f)
		e.field.set(k, 0, slots[:])
	}
	e.node.pad()
	e.field.pad()
	return e
}

func nodeSlots(f *model.Field, node int) [slot.NodeEmission]float64 {
	mean, noise := f.Mean[node], f.Noise[node]
	return [...]float64{slot.Mean: mean.X, mean.Y, slot.Noise: noise.XX, noise.XY, noise.YY}
}

func fieldSlots(f *model.Field) (slots [slot.FieldEmission]float64) {
	for r, column := range f.Autoregression {
		slots[slot.Autoregression+2*r], slots[slot.Autoregression+2*r+1] = column.X, column.Y
	}
	copy(slots[slot.ScaleCoefficient:], f.ScaleCoefficients[:])
	slots[slot.LogScale] = f.LogScale(new([slot.Covariates]float64))
	copy(slots[slot.HeadingCoefficient:], f.HeadingCoefficients[:])
	copy(slots[slot.Elongation:], f.Elongation[:])
	slots[slot.Elongation] = f.LogElongation(new([slot.Covariates]float64))
	if f.InverseFreedom != 0 {
		slots[slot.InverseFreedom] = f.InverseFreedom
		slots[slot.Power] = -(1/f.InverseFreedom + 2) / 2
	}
	return slots
}
