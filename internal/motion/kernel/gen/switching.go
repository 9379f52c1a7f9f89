package main

import (
	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/simd/gen"
)

// With switching, P(j | i) = B(i, j) t(j) / Z(i). A row has the tilt t of each field, each state's 1/Z, and
// its departures: the filtered probabilities of the step before, over Z.
func init() {
	const mixing = "records []F, stride int, nodes []int32, table []F, states int, north int, block int, width int, n int"
	define("hmm", "stepTilts", "tilts []F, records []F, stride int, coefficients []F, width int, n int", gen.BothPrecisions, stepTilts)
	define("hmm", "chainNormalisers", "inverses []F, tilts []F, "+mixing, gen.BothPrecisions, chainNormalisers)
	define("hmm", "chainForwardTilted", "forward []F, departures []F, inverses []F, tilts []F, "+chainParams, gen.BothPrecisions, chainForwardTilted)
	define("hmm", "chainBackwardTilted", "backward []F, inverses []F, "+chainParams, gen.BothPrecisions, chainBackwardTilted)
	define("hmm", "chainEntries", "entries []F, departures []F, backward []F, previous []int32, "+mixing, gen.BothPrecisions, chainEntries)
	define("hmm", "switchingSums",
		"sums []F, work []F, records []F, stride int, nodes []int32, stays []F, north int, entries []F, departures []F, inverses []F, tilts []F, forward []F, backward []F, width int, n int, switching bool",
		gen.BothPrecisions, switchingSums)
}

// tilt is exp(γ·φ), for a vector of fields.
func (k kernel) tilt(coefficients gen.Pointer, term func(i int) gen.Pointer) gen.Vector {
	// The sum is split in two, so that neither waits on the other.
	logs := [...]gen.Vector{coefficients.Load(), k.Zero()}
	for i := range feature.SwitchingTerms {
		logs[i%2].AddMul(term(i).Broadcast(), coefficients.Vector(1+i).Get())
	}
	return k.bounded(logs[0].Add(logs[1]), feature.MaxLogTilt).Exp()
}

// stepTilts is for a block of fields.
func stepTilts(k kernel) {
	tilts, record := k.Floats("tilts"), k.Floats("records")
	coefficients := k.Floats("coefficients")
	k.For(k.Int("n"), 1, func(gen.Int) {
		tilts.Store(k.tilt(coefficients, func(i int) gen.Pointer { return record.At(slot.OfTerm(feature.SwitchingTerms[i])) }))
		tilts.Advance(k.Int("width"))
		record.Advance(k.Int("stride"))
	})
}

// chainNormalisers takes the backward table. Lanes that hold no field have a Z of zero.
func chainNormalisers(k kernel) {
	k.For(k.Int("n"), 1, func(row gen.Int) {
		inverses := k.rowOf("inverses", row)
		k.mix(k.rowOf("tilts", row), row, func(j gen.Int, sum gen.Vector) {
			inverses.Index(j).Store(k.Const(1).Div(sum.Add(k.Const(1e-20))))
		})
	})
}

// chainForwardTilted also multiplies the densities by the tilts.
func chainForwardTilted(k kernel) {
	k.For(k.Int("n"), 1, func(t gen.Int) {
		row := k.Indices("order").Index(t).Int()
		departures, density := k.rowOf("departures", row), k.rowOf("densities", row)
		earlier := k.rowOf("forward", k.Indices("previous").Index(row).Int())
		inverse := k.Const(1).Div(k.rowSum(earlier))
		inverses, tilts := k.rowOf("inverses", row), k.rowOf("tilts", row)
		k.For(k.Int("width"), k.Lanes, func(j gen.Int) {
			departures.Index(j).Store(earlier.Index(j).Load().Mul(inverse).Mul(inverses.Index(j).Get()))
			density.Index(j).Store(density.Index(j).Load().Mul(tilts.Index(j).Get()))
		})
		forward := k.rowOf("forward", row)
		k.mix(departures, row, func(j gen.Int, predicted gen.Vector) {
			forward.Index(j).Store(predicted.Mul(density.Index(j).Get()))
		})
	})
}

func chainBackwardTilted(k kernel) {
	k.recurBackward(func(row gen.Int) func(gen.Int, gen.Vector) gen.Vector {
		inverses := k.rowOf("inverses", row)
		return func(j gen.Int, mixed gen.Vector) gen.Vector { return mixed.Mul(inverses.Index(j).Get()) }
	})
}

// chainEntries makes the departures smoothed probabilities over Z, and mixes them. Times its tilt, that is the
// probability of entering each field that the transitions alone give.
func chainEntries(k kernel) {
	k.For(k.Int("n"), 1, func(row gen.Int) {
		departures, backward := k.rowOf("departures", row), k.rowOf("backward", k.Indices("previous").Index(row).Int())
		k.For(k.Int("width"), k.Lanes, func(j gen.Int) {
			departures.Index(j).Store(departures.Index(j).Load().Mul(backward.Index(j).Get()))
		})
		entries := k.rowOf("entries", row)
		k.mix(departures, row, func(j gen.Int, mixed gen.Vector) { entries.Index(j).Store(mixed) })
	})
}

// switchingSums is for a block of fields. The score of a log tilt is the field's smoothed probability less that
// of entering it, e. Its information is the mean of P(j | i) (1 - P(j | i)) over i, which is at most e less
// the square for i = j.
func switchingSums(k kernel) {
	nodes, north := k.Indices("nodes"), k.Int("north").Copy()
	k.eachStep(func(t gen.Int, work, record gen.Pointer) {
		stay := k.Zero()
		for c, corner := range cellCorners(k.Floats("stays").Plus(nodes.Index(t).Int().Times(k.N(k.Lanes))), north, 1) {
			stay.AddMul(record.At(slot.Basis+c).Broadcast(), corner.Get())
		}
		at := t.Times(k.Int("width"))
		of := func(name string) gen.Vector { return k.Floats(name).Index(at).Load() }
		tilt := of("tilts")
		entering := of("entries").Mul(tilt)
		stay = stay.Mul(tilt)
		work.Vector(slot.TiltExpected).Store(entering)
		work.Vector(slot.TiltScore).Store(of("forward").Mul(of("backward")).Sub(entering))
		work.Vector(slot.TiltInformation).Store(entering.Sub(stay.Mul(of("departures")).Mul(stay.Mul(of("inverses")))))
	})
	k.If("switching", k.sumSwitchingTerms)
}

func (k kernel) sumSwitchingTerms() {
	factors, totals := []int{one}, k.Floats("sums")
	for _, term := range feature.SwitchingTerms {
		factors = append(factors, slot.OfTerm(term))
	}
	k.sumProducts(scoringSums(factors, slot.TiltScore, slot.TiltInformation, totals.Vector(slot.SumSwitchingScore), totals.Vector(slot.SumSwitchingInformation)))
}
