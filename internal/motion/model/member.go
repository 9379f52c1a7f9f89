package model

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
)

// A Member is one set of parameters, of the few that a model pools. Fits replace its parts and never
// change them.
type Member struct {
	Spec
	Emission Emission
	// Flow is the Gaussian emission without autoregression, under the same labels. A member that is not
	// autoregressive has none, and Emission serves.
	Flow Emission
	// Transition is B, the probability of each field, by node and then state. Switching tilts it.
	Transition []float64
	// Marginal, if set, is the same whatever a track's past, for a member whose transitions are tilted.
	Marginal []float64
	// Effects has those of any covariates, as EffectsOn gives them.
	Effects []float64
}

// Map is the emission of a step about which only the place is known.
func (m *Member) Map() Emission {
	if m.Autoregressive {
		return m.Flow
	}
	return m.Emission
}

// Initial is the emission of a track's first step: the Map, with heavy tails if the member has them.
func (m *Member) Initial() Emission {
	const freedom = 8
	if m.Behavioural {
		return m.isotropic()
	}
	if !m.Autoregressive || !m.Student {
		return m.Map()
	}
	initial := make(Emission, m.Fields)
	for k := range initial {
		f := m.Flow[k].Clone()
		f.InverseFreedom = 1.0 / freedom
		for n, noise := range f.Noise { // which keeps the covariance
			f.Noise[n] = noise.Scale(1 / f.Inflation())
		}
		initial[k] = f
	}
	return initial
}

// SquareSpeed is the mean for a behavioural state, but for its tails.
func (f *Field) SquareSpeed() float64 {
	return f.HeadingCoefficients[0]*f.HeadingCoefficients[0] + f.Noise[0].Trace()*math.Cosh(2*f.Elongation[0])
}

// isotropic is each behavioural state's emission for a step whose heading is unknown.
func (m *Member) isotropic() (emission Emission) {
	for _, f := range m.Emission {
		noise := slices.Repeat([]plane.Sym{plane.Diagonal(f.SquareSpeed() / 2)}, len(f.Noise))
		emission = append(emission, Field{f.Mean, noise, Dynamics{InverseFreedom: f.InverseFreedom}})
	}
	return emission
}
