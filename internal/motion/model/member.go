package model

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
	// Marginal, if set, is the same whatever a track's past, for a member with switching.
	Marginal []float64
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
