package kernel

import (
	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/simd"
)

// packEffects lays out a member's, with an item for each origin.
func (p *Packed[F]) packEffects() {
	p.effects = newTable[F](p.shape, p.Origins(), p.EffectTerms())
	for origin := range p.Origins() {
		for k := range p.Fields {
			p.effects.set(k, origin, p.EffectsOn(origin, k))
		}
	}
}

// exogenous is the values that end the records, from a row on.
func (c *Chain[F]) exogenous(row int) []F {
	return c.batch.from(row)[c.batch.stride-c.member.effects.slots:]
}

// findEffects sets or multiplies the tilts of n rows.
func (c *Chain[F]) findEffects(origin, from, n int, multiply bool) {
	effects := c.member.effects
	for first := 0; first < c.width; first += c.lanes {
		stepEffects(c.backend, c.tilts[from*c.width+first:], c.exogenous(from), c.batch.stride, effects.from(first, origin), effects.slots, c.width, n, multiply)
	}
}

// leaving is the probabilities of the transitions from a state, from a row on. First steps have those of state zero.
func (c *Chain[F]) leaving(state, row int) []F {
	return c.probabilities[state*len(c.tilts)+row*c.width:]
}

// findProbabilities sets those of the rows that leave a state, which is a slot of a table, under an origin's effects.
func (c *Chain[F]) findProbabilities(t *table[F], state, origin, from, end int) {
	b := c.batch
	north, block := t.strides()
	for ; from < end; from += span {
		n := min(span, end-from)
		c.findEffects(origin, from, n, false)
		originRows(c.backend, c.leaving(state, from), c.tilts[from*c.width:], b.from(from), b.stride, b.nodes[from:], t.values[state*c.lanes:], t.slots, north, block, c.width, n)
	}
}

// forwardByOrigin is the forward recursion over rows that have the probabilities of that many states.
func (c *Chain[F]) forwardByOrigin(order []int32, states int) {
	originForward(c.backend, c.forward, c.densities, c.probabilities, c.batch.previous, order, states, len(c.tilts), c.width, len(order))
}

// bestByOrigin is Viterbi for such a row.
func (c *Chain[F]) bestByOrigin(best, origins []F, row int, scores []F) {
	clear(best)
	clear(origins)
	for state, score := range scores {
		for k, p := range c.leaving(state, row)[:c.fields] {
			if score*p > best[k] {
				best[k], origins[k] = score*p, F(state)
			}
		}
	}
}

// sumByOrigin adds the sums of an origin's effects, over the rows that leave a state.
func (c *Chain[F]) sumByOrigin(sums *table[F], state, origin, from, end int) {
	for ; from < end; from += span {
		n := min(span, end-from)
		for first := 0; first < c.width; first += c.lanes {
			originWeights(c.backend, c.work, c.leaving(state, from)[first:], c.densities[from*c.width+first:], c.forward[state:], c.backward[state:], c.batch.previous[from:], c.width, n)
			c.sumEffects(sums, origin, from, n, first)
		}
	}
}

// sumEffects takes the work of n rows, for a block of fields.
func (c *Chain[F]) sumEffects(sums *table[F], origin, from, n, first int) {
	effectSums(c.backend, sums.from(first, origin), c.work, c.exogenous(from), c.batch.stride, c.member.effects.slots, n)
}

// EffectStatistics are the sufficient statistics of the effects on entering one field from one origin.
type EffectStatistics struct {
	// Expected is the number of such steps that the transitions alone would give.
	Expected float64
	// Score is the gradient by each term's effect. That of the constant is the number of such steps, less Expected.
	Score []float64
	// Information bounds that about them, if the other fields' effects are held.
	Information [][]float64
}

// EffectsOn gives those of a member's spec.
func (s SwitchingStatistics) EffectsOn(spec *model.Spec, origin, field int) EffectStatistics {
	terms := spec.EffectTerms()
	at := origin*slot.EffectSums(terms)*spec.Fields + field
	next := func() float64 {
		at += spec.Fields
		return s.Effects[at-spec.Fields]
	}
	e := EffectStatistics{next(), make([]float64, terms), make([][]float64, terms)}
	for a := range terms {
		e.Score[a], e.Information[a] = next(), make([]float64, terms)
		for b := range a + 1 {
			e.Information[a][b] = next()
			e.Information[b][a] = e.Information[a][b]
		}
	}
	return e
}

func multiply[F simd.Float](dst, factors []F) {
	for i := range dst {
		dst[i] *= factors[i]
	}
}
