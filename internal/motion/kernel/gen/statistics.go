package main

import (
	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/simd/gen"
)

func init() {
	define("hmm", "stepSums",
		"nodeSums []F, fieldSums []F, work []F, records []F, stride int, north int, n int, autoregressive bool, scaled bool, timed bool, student bool",
		gen.BothPrecisions, stepSums)
	define("hmm", "stateSums", "nodeSums []F, fieldSums []F, work []F, records []F, stride int, n int, timed bool, student bool", gen.BothPrecisions, stateSums)
	define("hmm", "headingNodeSums", "nodeSums []F, work []F, records []F, stride int, north int, n int", gen.BothPrecisions, headingNodeSums)
	define("hmm", "headingFieldSums", "fieldSums []F, work []F, records []F, stride int, n int, timed bool", gen.BothPrecisions, headingFieldSums)
}

// one stands for a factor that is left out, in place of a slot of the record.
const one = -1

// A productSum adds, over steps, record[a] record[b] times count slots of work from weight on, to
// as many vectors at dst.
type productSum struct {
	a, b          int
	weight, count int
	dst           gen.Pointer
}

// stepSums adds the weighted steps of one cell to the sums of its corners and of the field.
func stepSums(k kernel) {
	corners := cellCorners(k.Floats("nodeSums"), k.Int("north"), slot.NodeSums)
	field := k.Floats("fieldSums")

	var sums []productSum
	for a := range slot.Corners {
		for b := a; b < slot.Corners; b++ {
			if corner, entry := slot.Stencil(a, b); a != 1 || b != 2 {
				sums = append(sums, productSum{slot.Basis + a, slot.Basis + b, slot.Information, 3, corners[corner].Vector(slot.SumStencil + 3*entry)})
			}
		}
	}
	k.sumProducts(sums)
	for first := 0; first < slot.NodeSums-slot.SumGradient; first += 3 {
		sums = nil
		for c, corner := range corners {
			sums = append(sums, productSum{one, slot.Basis + c, slot.Gradient + first, 3, corner.Vector(slot.SumGradient + first)})
		}
		k.sumProducts(sums)
	}

	k.If("autoregressive", func() {
		sums = nil
		for c, corner := range corners {
			for m := range slot.Regressors {
				sums = append(sums, productSum{slot.Basis + c, slot.Regressor + m, slot.Information, 3, corner.Vector(slot.SumCross + 3*m)})
			}
		}
		for i := slot.Regressors - 1; i >= 0; i-- {
			a := i
			if i < 2 { // the longest rows first, but for the last two, is an order that fills the registers
				a = 1 - i
			}
			for b := range a + 1 {
				sums = append(sums, productSum{slot.Regressor + a, slot.Regressor + b, slot.Information, 3, field.Vector(slot.SumRegressorInformation + 3*slot.Pair(a, b))})
			}
		}
		for m := range slot.Regressors {
			sums = append(sums, productSum{one, slot.Regressor + m, slot.Gradient, 2, field.Vector(slot.SumRegressorGradient + 2*m)})
		}
		k.sumProducts(sums)
	})
	k.If("scaled", func() { k.sumProducts(covariateSums(field, false, false)) })
	k.If("timed", func() { k.sumProducts(covariateSums(field, true, false)) })
	k.If("student", func() {
		k.sumProducts([]productSum{{one, one, slot.FreedomScore, 1, field.Vector(slot.SumFreedomScore)}})
	})
}

// covariateSums lists the scale's sums that have a timed covariate among their terms, or else those that have
// none; and of those, the ones that only the heading terms need, or else the rest. Term 0 is the constant.
func covariateSums(field gen.Pointer, timed, heading bool) []productSum {
	factors, isTimed := []int{one}, []bool{false}
	for c, covariate := range feature.Covariates {
		factors = append(factors, slot.Covariate+c)
		isTimed = append(isTimed, covariate.Timed)
	}
	var information, scores []productSum
	for a, factor := range factors {
		if a > feature.NumIsotropic != heading {
			continue
		}
		for b := range a + 1 {
			if (isTimed[a] || isTimed[b]) == timed {
				information = append(information, productSum{factor, factors[b], slot.ScaleInformation, 1, field.Vector(slot.SumScaleInformation + slot.Pair(a, b))})
			}
		}
		if isTimed[a] == timed {
			scores = append(scores, productSum{one, factor, slot.ScaleScore, 1, field.Vector(slot.SumScaleScore + a)})
		}
	}
	return append(information, scores...)
}

// headingCrossSums lists the products of the heading's regressors with some slots of the record. Those of
// slot j go to the vectors from dst(j) on.
func headingCrossSums(first, count int, dst func(j int) gen.Pointer) (sums []productSum) {
	for j := range count {
		for i, r := range feature.HeadingRegressors {
			sums = append(sums, productSum{first + j, slot.HeadingRegressor + i, slot.AxisInformation + 2*int(r.Axis-feature.Along), 2, dst(j).Vector(2 * i)})
		}
	}
	return sums
}

// headingNodeSums adds the weighted steps of one cell to the heading's sums at its corners.
func headingNodeSums(k kernel) {
	corners := cellCorners(k.Floats("nodeSums"), k.Int("north"), slot.HeadingNodeSums)
	k.sumProducts(headingCrossSums(slot.Basis, slot.Corners, func(c int) gen.Pointer { return corners[c] }))
}

// headingFieldSums adds weighted steps to the heading's sums of the field.
func headingFieldSums(k kernel) {
	field := k.Floats("fieldSums")
	sums := headingCrossSums(slot.Regressor, slot.Regressors, func(m int) gen.Pointer {
		return field.Vector(slot.SumHeadingCross + 2*slot.HeadingRegressors*m)
	})
	for i, r := range feature.HeadingRegressors {
		for j, other := range feature.HeadingRegressors[:i+1] {
			weight := slot.FrameInformation + int(r.Axis+other.Axis-2*feature.Along)
			sums = append(sums, productSum{slot.HeadingRegressor + i, slot.HeadingRegressor + j, weight, 1, field.Vector(slot.SumHeadingInformation + slot.Pair(i, j))})
		}
	}
	for i, r := range feature.HeadingRegressors {
		sums = append(sums, productSum{one, slot.HeadingRegressor + i, slot.FrameGradient + int(r.Axis-feature.Along), 1, field.Vector(slot.SumHeadingGradient + i)})
	}
	factors := []int{one}
	for _, c := range feature.ElongationCovariates {
		factors = append(factors, slot.Covariate+c)
	}
	sums = append(sums, scoringSums(factors, slot.ElongationScore, slot.ElongationInformation, field.Vector(slot.SumElongationScore), field.Vector(slot.SumElongationInformation))...)
	k.sumProducts(append(sums, covariateSums(field, false, true)...))
	k.If("timed", func() { k.sumProducts(covariateSums(field, true, true)) })
}

// stateSums adds the few sums that behavioural states need. Their weight goes to one node.
func stateSums(k kernel) {
	field := k.Floats("fieldSums")
	k.sumProducts([]productSum{
		{one, one, slot.Weight, 1, k.Floats("nodeSums").Vector(slot.SumGradient + slot.Weight - slot.Gradient)},
		{one, slot.HeadingWeight, slot.FrameGradient, 1, field.Vector(slot.SumHeadingGradient)},
		{slot.HeadingWeight, slot.HeadingWeight, slot.FrameInformation, 1, field.Vector(slot.SumHeadingInformation)},
		{one, one, slot.ScaleScore, 1, field.Vector(slot.SumScaleScore)},
		{one, one, slot.ScaleInformation, 1, field.Vector(slot.SumScaleInformation)},
		{one, one, slot.ElongationScore, 1, field.Vector(slot.SumElongationScore)},
		{one, one, slot.ElongationInformation, 1, field.Vector(slot.SumElongationInformation)},
	})
	k.If("timed", func() { k.sumProducts(covariateSums(field, true, false)) })
	k.If("student", func() {
		k.sumProducts([]productSum{{one, one, slot.FreedomScore, 1, field.Vector(slot.SumFreedomScore)}})
	})
}

// scoringSums lists what Fisher scoring needs for the coefficients of some factors: a slot of work that holds
// a score times each, and one that holds the information times each Pair.
func scoringSums(factors []int, score, information int, scores, pairs gen.Pointer) (sums []productSum) {
	for a, factor := range factors {
		for b := range a + 1 {
			sums = append(sums, productSum{factor, factors[b], information, 1, pairs.Vector(slot.Pair(a, b))})
		}
	}
	for a, factor := range factors {
		sums = append(sums, productSum{one, factor, score, 1, scores.Vector(a)})
	}
	return sums
}

// sumProducts makes as few loops over the steps as keep every sum in a register.
func (k kernel) sumProducts(sums []productSum) {
	for len(sums) > 0 {
		var n, totals, weights int
		for ; n < len(sums); n++ {
			const registers = 16
			totals += sums[n].count
			weights = max(weights, sums[n].count)
			if totals+weights+1 > registers {
				break
			}
		}
		k.sumInRegisters(sums[:n])
		sums = sums[n:]
	}
}

func (k kernel) sumInRegisters(sums []productSum) {
	totals := make([][]gen.Vector, len(sums))
	for i, s := range sums {
		for range s.count {
			totals[i] = append(totals[i], k.Zero())
		}
	}
	k.eachStep(func(_ gen.Int, work, record gen.Pointer) {
		var weights []gen.Vector
		for i, s := range sums {
			if i == 0 || s.a != sums[i-1].a || s.weight != sums[i-1].weight {
				weights = s.weights(work, record)
			}
			factor := k.Const(1)
			if s.b != one {
				factor = record.At(s.b).Broadcast()
			}
			for j, weight := range weights {
				totals[i][j].AddMul(weight, factor)
			}
		}
	})
	for i, s := range sums {
		for j, total := range totals[i] {
			s.dst.Vector(j).Store(total.Add(s.dst.Vector(j).Get()))
		}
	}
}

func (s productSum) weights(work, record gen.Pointer) []gen.Vector {
	weights := make([]gen.Vector, s.count)
	load := gen.Pointer.Load
	if s.a != one {
		factor := record.At(s.a).Broadcast()
		load = func(p gen.Pointer) gen.Vector { return factor.Mul(p.Get()) }
	}
	for j := range weights {
		weights[j] = load(work.Vector(s.weight + j))
	}
	return weights
}
