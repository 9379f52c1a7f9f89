package em

import (
	"github.com/covary-go/covary/internal/lane/slot"
	"github.com/covary-go/covary/internal/plane"
)

// sound keeps a noise matrix far enough from singular for single precision.
func (s *fieldStep) sound(noise plane.Sym) plane.Sym {
	return noise.Clip(max(s.scene.Floor/100, 1e-5*noise.Trace()))
}

// balance returns M and R at a node, prior included. The gradient by its noise is (R - M)/2.
func (s *fieldStep) balance(node int) (shrink, grow plane.Sym) {
	inverse, sums := s.old.Noise[node].Inverse(), s.sums.node[node][:]
	shrink = symAt(sums, slot.SumShrink).Add(inverse.Scale(s.noisePull))
	grow = symAt(sums, slot.SumGrow).Add(inverse.Around(s.prior.centre(s.wide[node])).Scale(s.noisePull))
	return shrink, grow
}

// weight is the steps behind a node's noise, real or from the prior.
func (s *fieldStep) weight(node int) float64 { return s.sums.node[node].support() + s.noisePull }

// leastWeight is the support under which a node's noise is left alone.
const leastWeight = 1e-3

// fitGlobalNoise gives every node the same noise, S + W M^-1 (R - M) M^-1 for sums M and R over W
// steps. Where the noise is not scaled, that is the weighted mean of r r', less the floor.
func (s *fieldStep) fitGlobalNoise() {
	const leastSteps = 2
	if s.sums.support < leastSteps {
		return
	}
	var shrink, grow plane.Sym
	for n := range s.sums.node {
		shrink, grow = shrink.Add(symAt(s.sums.node[n][:], slot.SumShrink)), grow.Add(symAt(s.sums.node[n][:], slot.SumGrow))
	}
	noise := s.sound(s.old.Noise[0].Add(shrink.Inverse().Around(grow.Sub(shrink)).Scale(s.sums.support)))
	for n := range s.next.Noise {
		s.next.Noise[n] = noise
	}
}

// minoriseNoise solves X M X = S R S at each node, which maximises a lower bound on the objective
// that touches it at S.
func (s *fieldStep) minoriseNoise() {
	for n, noise := range s.old.Noise {
		if s.weight(n) > leastWeight {
			shrink, grow := s.balance(n)
			target := noise.Around(grow)
			s.next.Noise[n] = s.sound(shrink.Inverse().Midpoint(target.Clip(1e-12*target.Trace() + 1e-60)))
		}
	}
}

// ascendNoise is projected gradient ascent. The curvature at a node is at most about its weight
// times the square of the largest eigenvalue of M over that weight, which sets the step.
func (s *fieldStep) ascendNoise() {
	for n, noise := range s.old.Noise {
		if s.weight(n) > leastWeight {
			shrink, grow := s.balance(n)
			steepest, _ := shrink.Eigenvalues()
			_, least := noise.Eigenvalues()
			moved := noise.Add(grow.Sub(shrink).Scale(1.5 * s.weight(n) / (steepest * steepest)))
			s.next.Noise[n] = s.sound(moved.Clip(least / 4))
		}
	}
}
