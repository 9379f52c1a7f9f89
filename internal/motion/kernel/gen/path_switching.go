package main

import (
	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/simd/gen"
)

func init() {
	single := []gen.Precision{gen.Single}
	define("paths", "pathSwitchingTerms", "paths []F, shared []F, blocks int", single, func(k kernel) {
		shared := k.Floats("shared")
		eachPath(k, func(p pathRows, _ gen.Int) { pathStep{k, p, shared}.findSwitchingTerms() }, func() {})
	})
	define("paths", "pathTransitions",
		"weights []F, totals []F, block []F, transitions []F, rows []int32, coefficients []F, members []int32, effects []F, origins []int32, east int, north int, width int", single, pathTransitions)
}

// findSwitchingTerms is feature.SwitchingTerm.Of.
func (f pathStep) findSwitchingTerms() {
	speed, h := f.pair(slot.PathVelocity).length(), f.direction()
	weight := f.headingWeight()
	for i, term := range feature.SwitchingTerms {
		row := f.row(slot.PathSwitching + i)
		switch term.Source {
		case feature.FromCovariate:
			row.Store(f.covariate(term.Index, speed))
		case feature.FromDirection:
			row.Store([...]gen.Vector{h.x, h.y}[term.Index])
		case feature.FromHeadingRegressor:
			r := feature.HeadingRegressors[term.Index]
			row.Store(h.on(r.Axis, f.vector(r.Of)).Mul(weight))
		}
	}
}

// pathTransitions gives each path of a block its tilted row, with lanes across the fields, and that row's total.
// Rows has the place of each one's at its cell's south-west corner, members that of its coefficients, and origins
// that of the tilts that its covariates give.
func pathTransitions(k kernel) {
	weights, path := k.Floats("weights"), k.Floats("block")
	k.For(k.N(slot.BlockPaths), 1, func(i gen.Int) {
		p := pathRows{path}
		south := k.Floats("transitions").Plus(k.Indices("rows").Index(i).Int())
		coefficients := k.Floats("coefficients").Plus(k.Indices("members").Index(i).Int())
		effects := k.Floats("effects").Plus(k.Indices("origins").Index(i).Int())
		east, total := k.Int("east").Copy(), k.Zero()
		k.For(k.Int("width"), k.Lanes, func(j gen.Int) {
			along := func(row gen.Pointer) gen.Vector {
				return between(row.Load(), row.Index(east).Get(), p.row(slot.PathCell).Broadcast())
			}
			weight := k.tilt(coefficients, func(term int) gen.Pointer { return p.row(slot.PathSwitching + term) })
			weight = weight.Mul(between(along(south), along(south.Plus(k.Int("north"))), p.row(slot.PathCell+1).Broadcast()))
			weight = weight.Mul(effects.Index(j).Get())
			weights.Store(weight)
			total.Set(total.Add(weight))
			weights.Advance(k.N(k.Lanes))
			south.Advance(k.N(k.Lanes))
			coefficients.Advance(k.N(slot.Switchings * k.Lanes))
		})
		k.Floats("totals").Index(i).StoreFirst(total.Across(gen.Vector.Add))
		path.Advance(k.N(1))
	})
}
