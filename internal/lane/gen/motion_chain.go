package main

import "github.com/covary-go/covary/internal/lane/slot"

// The switching tables hold, for each block of fields and each node, a vector for each of an even
// number of states. East, north and block are the distances to the next node, row and block.
func init() {
	const chain = "densities []F, backward []F, records []F, nodes []int32, previous []int32, order []int32, " +
		"table []F, states int, east int, north int, block int, width int, n int"
	define("motion", "chainForward", "forward []F, totals []F, "+chain, bothPrecisions, chainForward)
	define("motion", "chainBackward", chain+", linked bool", bothPrecisions, chainBackward)
	define("motion", "chainCounts",
		"counts []F, work []F, records []F, previous []int32, forward []F, densities []F, states int, east int, north int, width int, n int",
		bothPrecisions, chainCounts)
}

// switchCorners moves with southWest.
func (k *Kernel) switchCorners(southWest Pointer) [slot.Corners]Pointer {
	east, north := k.Int("east").Copy(), k.Int("north").Copy()
	return [...]Pointer{southWest, southWest.Index(east), southWest.Index(north), southWest.Index(north.Plus(east))}
}

// mix calls use for each block j with the sum, over corners c and states i, of
// basis(c) in(i) table(c, i, j), at the place of a row.
func (k *Kernel) mix(in Pointer, row Int, use func(j Int, mixed Vector)) {
	record := k.Floats("records").Plus(row.Times(k.N(slot.Record)))
	table := k.Floats("table").Plus(k.Indices("nodes").Index(row).Int().Times(k.Int("east")))
	k.For(k.Int("width"), k.Lanes, func(j Int) {
		var sums [2][slot.Corners]Vector
		for c := range slot.Corners {
			sums[0][c], sums[1][c] = k.Zero(), k.Zero()
		}
		cursor := table.Plus(k.N(0))
		corners := k.switchCorners(cursor)
		k.For(k.Int("states"), len(sums), func(i Int) {
			for u := range sums {
				weight := in.Index(i).At(u).Broadcast()
				for c, corner := range corners {
					sums[u][c].AddMul(weight, corner.Vector(u).Get())
				}
			}
			cursor.Advance(k.N(len(sums) * k.Lanes))
		})
		mixed := k.Zero()
		for c := range slot.Corners {
			mixed.AddMul(sums[0][c].Add(sums[1][c]), record.At(slot.Basis+c).Broadcast())
		}
		use(j, mixed)
		table.Advance(k.Int("block"))
	})
}

// rowOf points at a row of a parameter that has a value for each field.
func (k *Kernel) rowOf(name string, row Int) Pointer {
	return k.Floats(name).Plus(row.Times(k.Int("width")))
}

func chainForward(k *Kernel) {
	k.For(k.Int("n"), 1, func(t Int) {
		row := k.Indices("order").Index(t).Int()
		forward, density, total := k.rowOf("forward", row), k.rowOf("densities", row), k.Zero()
		k.mix(k.rowOf("forward", k.Indices("previous").Index(row).Int()), row, func(j Int, predicted Vector) {
			joint := predicted.Mul(density.Index(j).Get())
			forward.Index(j).Store(joint)
			total.Set(total.Add(joint))
		})
		row = k.Indices("order").Index(t).Int() // read again, to spare a register
		total = total.Across(Vector.Add)
		k.Floats("totals").Index(row).StoreFirst(total)
		inverse, backward := k.Const(1).Div(total), k.rowOf("backward", row)
		k.For(k.Int("width"), k.Lanes, func(j Int) {
			forward.Index(j).Store(inverse.Mul(forward.Index(j).Get()))
			density.Index(j).Store(inverse.Mul(density.Index(j).Get()))
			backward.Index(j).Store(k.Const(1))
		})
	})
}

func chainBackward(k *Kernel) {
	order := k.Indices("order").Plus(k.Int("n"))
	k.For(k.Int("n"), 1, func(Int) {
		order.Advance(k.N(-1))
		row := order.Int()
		density, backward := k.rowOf("densities", row), k.rowOf("backward", row)
		k.For(k.Int("width"), k.Lanes, func(j Int) { density.Index(j).Store(density.Index(j).Load().Mul(backward.Index(j).Get())) })
		k.If("linked", func() {
			earlier := k.rowOf("backward", k.Indices("previous").Index(row).Int())
			k.mix(density, row, func(j Int, mixed Vector) { earlier.Index(j).Store(mixed) })
		})
	})
}

// chainCounts adds basis(c) forward(previous, i) density(j) over the steps of one cell.
func chainCounts(k *Kernel) {
	density := k.Floats("densities")
	k.eachStep(func(_ Int, work, record Pointer) {
		evidence := density.Load()
		for c := range slot.Corners {
			work.Vector(c).Store(record.At(slot.Basis + c).Broadcast().Mul(evidence))
		}
		density.Advance(k.Int("width"))
	})
	cursor, previous := k.Floats("counts"), k.Indices("previous")
	corners := k.switchCorners(cursor)
	var sums [2][slot.Corners]Vector
	k.For(k.Int("states"), len(sums), func(i Int) {
		for c := range slot.Corners {
			sums[0][c], sums[1][c] = k.Zero(), k.Zero()
		}
		work, forward := k.Floats("work"), k.Floats("forward").Plus(i)
		k.For(k.Int("n"), 1, func(t Int) {
			earlier := forward.Index(previous.Index(t).Int().Times(k.Int("width")))
			weights := [...]Vector{earlier.Broadcast(), earlier.At(1).Broadcast()}
			for c := range slot.Corners {
				evidence := work.Vector(c).Load()
				for u, weight := range weights {
					sums[u][c].AddMul(weight, evidence)
				}
			}
			work.Advance(k.N(slot.Work * k.Lanes))
		})
		for u := range sums {
			for c, corner := range corners {
				corner.Vector(u).Store(sums[u][c].Add(corner.Vector(u).Get()))
			}
		}
		cursor.Advance(k.N(len(sums) * k.Lanes))
	})
}
