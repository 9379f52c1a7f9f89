package main

import (
	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/simd/gen"
)

const chainParams = "densities []F, records []F, stride int, nodes []int32, previous []int32, order []int32, " +
	"table []F, states int, north int, block int, width int, n int"

// The transition tables hold, for each block of fields and each node, a vector for each of an even
// number of states. North and block are the distances to the next row of nodes and the next block.
func init() {
	for _, r := range []struct {
		name, params string
		body         func(kernel)
	}{
		{"chainForward", "forward []F, " + chainParams, chainForward},
		{"chainNormalise", "forward []F, backward []F, densities []F, totals []F, width int, n int", chainNormalise},
		{"chainBackward", "backward []F, " + chainParams, chainBackward},
		{"chainCounts", "counts []F, work []F, records []F, stride int, previous []int32, forward []F, densities []F, states int, north int, width int, n int", chainCounts},
	} {
		define("hmm", r.name, r.params, gen.BothPrecisions, r.body)
		// With eight fields, loops would cost as much as the arithmetic.
		define("hmm", r.name+"Of8", r.params, gen.BothPrecisions, func(k kernel) {
			k.Fixed = map[string]int{"states": 8, "width": max(8, k.Lanes)}
			r.body(k)
		})
	}
}

// east is the distance from a node to the next in a transition table.
func (k kernel) east() gen.Int { return k.Int("states").Times(k.N(k.Lanes)) }

// eachStatePair calls body for every second state, with its vectors at the corners of a cell.
func (k kernel) eachStatePair(southWest gen.Pointer, body func(i gen.Int, corners [slot.Corners]gen.Pointer)) {
	south := southWest.Plus(k.N(0))
	north := southWest.Plus(k.Int("north"))
	east := k.east()
	k.For(k.Int("states"), 2, func(i gen.Int) {
		s, n := south, north
		if i.Known {
			s, n = s.Index(i.Times(k.N(k.Lanes))), n.Index(i.Times(k.N(k.Lanes)))
		}
		body(i, [...]gen.Pointer{s, s.Index(east), n, n.Index(east)})
		if !i.Known {
			south.Advance(k.N(2 * k.Lanes))
			north.Advance(k.N(2 * k.Lanes))
		}
	})
}

// mix calls use for each block j with the sum, over corners c and states i, of
// basis(c) in(i) table(c, i, j), at the place of a row.
func (k kernel) mix(in gen.Pointer, row gen.Int, use func(j gen.Int, mixed gen.Vector)) {
	record := k.Floats("records").Plus(row.Times(k.Int("stride")))
	table := k.Floats("table").Plus(k.Indices("nodes").Index(row).Int().Times(k.east()))
	k.For(k.Int("width"), k.Lanes, func(j gen.Int) {
		// Long sums are split in two, so that neither waits on the other.
		var sums [2][slot.Corners]gen.Vector
		for u := range sums {
			sums[u] = [...]gen.Vector{k.Zero(), k.Zero(), k.Zero(), k.Zero()}
		}
		k.eachStatePair(table, func(i gen.Int, corners [slot.Corners]gen.Pointer) {
			for u := range 2 {
				weight := in.Index(i).At(u).Broadcast()
				for c, corner := range corners {
					sums[u][c].AddMul(weight, corner.Vector(u).Get())
				}
			}
		})
		var edges [2]gen.Vector
		for c, sum := range sums[0] {
			sum = sum.Add(sums[1][c])
			if basis := record.At(slot.Basis + c).Broadcast(); c%2 == 0 {
				edges[c/2] = sum.Mul(basis)
			} else {
				edges[c/2].AddMul(sum, basis)
			}
		}
		use(j, edges[0].Add(edges[1]))
		table.Advance(k.Int("block"))
	})
}

// rowOf points at a row of a parameter that has a value for each field.
func (k kernel) rowOf(name string, row gen.Int) gen.Pointer {
	return k.Floats(name).Plus(row.Times(k.Int("width")))
}

// rowSum adds up a row's fields.
func (k kernel) rowSum(row gen.Pointer) gen.Vector {
	var total gen.Vector
	if !k.Int("width").Known {
		total = k.Zero()
	}
	k.For(k.Int("width"), k.Lanes, func(j gen.Int) {
		if total.Kernel() == nil {
			total = row.Index(j).Load()
		} else {
			total.Set(total.Add(row.Index(j).Get()))
		}
	})
	return total.Across(gen.Vector.Add)
}

// chainForward leaves each row to be normalised by its successor, which can do so while it mixes.
func chainForward(k kernel) {
	k.For(k.Int("n"), 1, func(t gen.Int) {
		row := k.Indices("order").Index(t).Int()
		forward, density := k.rowOf("forward", row), k.rowOf("densities", row)
		earlier := k.rowOf("forward", k.Indices("previous").Index(row).Int())
		inverse := k.Const(1).Div(k.rowSum(earlier))
		k.mix(earlier, row, func(j gen.Int, predicted gen.Vector) {
			forward.Index(j).Store(predicted.Mul(inverse.Mul(density.Index(j).Get())))
		})
	})
}

func chainNormalise(k kernel) {
	forward := k.Floats("forward")
	backward := k.Floats("backward")
	density := k.Floats("densities")
	totals := k.Floats("totals")
	one := k.Const(1).Copy()
	k.For(k.Int("n"), 1, func(t gen.Int) {
		total := k.rowSum(forward)
		totals.Index(t).StoreFirst(total)
		inverse := one.Div(total)
		k.For(k.Int("width"), k.Lanes, func(j gen.Int) {
			forward.Index(j).Store(inverse.Mul(forward.Index(j).Get()))
			density.Index(j).Store(inverse.Mul(density.Index(j).Get()))
			backward.Index(j).Store(one)
		})
		for _, row := range []gen.Pointer{forward, backward, density} {
			row.Advance(k.Int("width"))
		}
	})
}

func chainBackward(k kernel) {
	k.recurBackward(func(gen.Int) func(gen.Int, gen.Vector) gen.Vector {
		return func(_ gen.Int, mixed gen.Vector) gen.Vector { return mixed }
	})
}

// recurBackward passes each block of a row's message through the function that normaliser gives for the row.
func (k kernel) recurBackward(normaliser func(row gen.Int) func(j gen.Int, mixed gen.Vector) gen.Vector) {
	order := k.Indices("order").Plus(k.Int("n"))
	k.For(k.Int("n"), 1, func(gen.Int) {
		order.Advance(k.N(-1))
		row := order.Int()
		previous := k.Indices("previous").Index(row).Int()
		backward, density := k.rowOf("backward", previous), k.rowOf("densities", previous)
		normalise := normaliser(row)
		k.mix(k.rowOf("densities", row), row, func(j gen.Int, mixed gen.Vector) {
			mixed = normalise(j, mixed)
			density.Index(j).Store(mixed.Mul(density.Index(j).Get()))
			backward.Index(j).Store(mixed)
		})
	})
}

// chainCounts adds basis(c) forward(previous, i) density(j) over the steps of one cell.
func chainCounts(k kernel) {
	density := k.Floats("densities")
	work := k.Floats("work")
	record := k.Floats("records")
	k.For(k.Int("n"), 1, func(gen.Int) {
		evidence := density.Load()
		for c := range slot.Corners {
			work.Vector(c).Store(record.At(slot.Basis + c).Broadcast().Mul(evidence))
		}
		density.Advance(k.Int("width"))
		work.Advance(k.N(slot.Corners * k.Lanes))
		record.Advance(k.Int("stride"))
	})
	previous := k.Indices("previous")
	k.eachStatePair(k.Floats("counts"), func(i gen.Int, corners [slot.Corners]gen.Pointer) {
		var sums [2][slot.Corners]gen.Vector
		for u := range sums {
			for c, corner := range corners {
				sums[u][c] = corner.Vector(u).Load()
			}
		}
		work, forward := k.Floats("work"), k.Floats("forward").Plus(i)
		k.For(k.Int("n"), 1, func(t gen.Int) {
			earlier := forward.Index(previous.Index(t).Int().Times(k.Int("width")))
			weights := [...]gen.Vector{earlier.Broadcast(), earlier.At(1).Broadcast()}
			for c := range slot.Corners {
				evidence := work.Vector(c).Load()
				for u, weight := range weights {
					sums[u][c].AddMul(weight, evidence)
				}
			}
			work.Advance(k.N(slot.Corners * k.Lanes))
		})
		for u := range sums {
			for c, corner := range corners {
				corner.Vector(u).Store(sums[u][c])
			}
		}
	})
}
