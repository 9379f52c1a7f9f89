package main

import (
	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/simd/gen"
)

// These kernels are for the effects of covariates, whose values end each record. Where an origin has effects of
// its own, each row gets the probabilities of the transitions from it. Those of two origins lie apart.
func init() {
	const recursion = "densities []F, probabilities []F, previous []int32, order []int32, origins int, apart int, width int, n int"
	define("hmm", "stepEffects", "tilts []F, values []F, stride int, effects []F, terms int, width int, n int, tilted bool", gen.BothPrecisions, stepEffects)
	define("hmm", "originRows",
		"probabilities []F, tilts []F, records []F, stride int, nodes []int32, table []F, states int, north int, block int, width int, n int", gen.BothPrecisions, originRows)
	define("hmm", "originForward", "forward []F, "+recursion, gen.BothPrecisions, originForward)
	define("hmm", "originBackward", "backward []F, "+recursion, gen.BothPrecisions, originBackward)
	define("hmm", "originWeights",
		"work []F, probabilities []F, densities []F, forward []F, backward []F, previous []int32, width int, n int", gen.BothPrecisions, originWeights)
	define("hmm", "effectSums", "sums []F, work []F, values []F, stride int, terms int, n int", gen.BothPrecisions, effectSums)
}

// stepEffects is for a block of fields. If they are tilted already, it multiplies.
func stepEffects(k kernel) {
	tilts, values := k.Floats("tilts"), k.Floats("values")
	k.For(k.Int("n"), 1, func(gen.Int) {
		log, effects := k.Zero(), k.Floats("effects")
		k.For(k.Int("terms"), 1, func(term gen.Int) {
			log.AddMul(values.Index(term).Broadcast(), effects.Get())
			effects.Advance(k.N(k.Lanes))
		})
		tilt := k.bounded(log, feature.MaxLogTilt).Exp()
		k.If("tilted", func() { tilt.Set(tilt.Mul(tilts.Get())) })
		tilts.Store(tilt)
		tilts.Advance(k.Int("width"))
		values.Advance(k.Int("stride"))
	})
}

// originRows takes a transition table from an origin's slot on, and divides the tilts by Z.
func originRows(k kernel) {
	probabilities, tilts := k.Floats("probabilities"), k.Floats("tilts")
	record, east := k.Floats("records"), k.east()
	k.For(k.Int("n"), 1, func(row gen.Int) {
		south, total := k.Floats("table").Plus(k.Indices("nodes").Index(row).Int().Times(east)), k.Zero()
		k.For(k.Int("width"), k.Lanes, func(j gen.Int) {
			north, p := south.Plus(k.Int("north")), k.Zero()
			for c, corner := range [...]gen.Pointer{south, south.Index(east), north, north.Index(east)} {
				p.AddMul(record.At(slot.Basis+c).Broadcast(), corner.Get())
			}
			p = p.Mul(tilts.Index(j).Get())
			probabilities.Index(j).Store(p)
			total.Set(total.Add(p))
			south.Advance(k.Int("block"))
		})
		inverse := k.Const(1).Div(total.Across(gen.Vector.Add))
		k.For(k.Int("width"), k.Lanes, func(j gen.Int) {
			probabilities.Index(j).Store(inverse.Mul(probabilities.Index(j).Get()))
			tilts.Index(j).Store(inverse.Mul(tilts.Index(j).Get()))
		})
		probabilities.Advance(k.Int("width"))
		tilts.Advance(k.Int("width"))
		record.Advance(k.Int("stride"))
	})
}

// originForward is chainForward.
func originForward(k kernel) {
	k.For(k.Int("n"), 1, func(t gen.Int) {
		row := k.Indices("order").Index(t).Int()
		forward, density := k.rowOf("forward", row), k.rowOf("densities", row)
		earlier := k.rowOf("forward", k.Indices("previous").Index(row).Int())
		inverse := k.Const(1).Div(k.rowSum(earlier))
		k.For(k.Int("width"), k.Lanes, func(j gen.Int) {
			predicted, probabilities := k.Zero(), k.rowOf("probabilities", row)
			k.For(k.Int("origins"), 1, func(i gen.Int) {
				predicted.AddMul(earlier.Index(i).Broadcast(), probabilities.Index(j).Get())
				probabilities.Advance(k.Int("apart"))
			})
			forward.Index(j).Store(predicted.Mul(inverse.Mul(density.Index(j).Get())))
		})
	})
}

// originBackward is chainBackward.
func originBackward(k kernel) {
	order := k.Indices("order").Plus(k.Int("n"))
	k.For(k.Int("n"), 1, func(gen.Int) {
		order.Advance(k.N(-1))
		row := order.Int()
		evidence, probabilities := k.rowOf("densities", row), k.rowOf("probabilities", row)
		previous := k.Indices("previous").Index(row).Int()
		backward, density := k.rowOf("backward", previous), k.rowOf("densities", previous)
		k.For(k.Int("origins"), 1, func(i gen.Int) {
			sum := k.Zero()
			k.For(k.Int("width"), k.Lanes, func(j gen.Int) { sum.AddMul(evidence.Index(j).Load(), probabilities.Index(j).Get()) })
			sum = sum.Across(gen.Vector.Add)
			backward.Index(i).StoreFirst(sum)
			density.Index(i).StoreFirst(sum.Mul(density.Index(i).Broadcast()))
			probabilities.Advance(k.Int("apart"))
		})
	})
}

// originWeights is for a block of fields. Forward and backward start at the origin's own place in a row.
func originWeights(k kernel) {
	work := k.Floats("work")
	probabilities, density := k.Floats("probabilities"), k.Floats("densities")
	k.For(k.Int("n"), 1, func(t gen.Int) {
		previous := k.Indices("previous").Index(t).Int()
		p := probabilities.Load()
		predicted := p.Mul(k.rowOf("forward", previous).Broadcast())
		expected := predicted.Mul(k.rowOf("backward", previous).Broadcast())
		work.Vector(slot.TiltScore).Store(predicted.Mul(density.Get()).Sub(expected))
		work.Vector(slot.TiltInformation).Store(expected.Sub(expected.Mul(p)))
		work.Vector(slot.TiltExpected).Store(expected)
		work.Advance(k.N(slot.Work * k.Lanes))
		probabilities.Advance(k.Int("width"))
		density.Advance(k.Int("width"))
	})
}

// effectSums adds the slot.EffectSums of a block of fields.
func effectSums(k kernel) {
	sums := k.Floats("sums")
	add := func(weight int, terms ...gen.Int) {
		total, work := sums.Load(), k.Floats("work")
		values := k.Floats("values")
		k.For(k.Int("n"), 1, func(gen.Int) {
			product := work.Vector(weight).Load()
			for _, term := range terms {
				product = product.Mul(values.Index(term).Broadcast())
			}
			total.Set(total.Add(product))
			work.Advance(k.N(slot.Work * k.Lanes))
			values.Advance(k.Int("stride"))
		})
		sums.Store(total)
		sums.Advance(k.N(k.Lanes))
	}
	add(slot.TiltExpected)
	k.For(k.Int("terms"), 1, func(a gen.Int) {
		add(slot.TiltScore, a)
		k.For(a.Plus(k.N(1)), 1, func(b gen.Int) { add(slot.TiltInformation, a, b) })
	})
}
