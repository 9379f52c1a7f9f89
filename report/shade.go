package report

import "math"

var dataInk, trackInk = rgb(0x5a7390), rgb(0x3d4654)

// leastSteps is the count in a cell at which it counts as having data. One step, blurred, leaves
// about this much in its own cell.
const leastSteps = 0.15

// presence runs from 0 where there is no data to 1 where there is some.
func (s *scene) presence(p vec) float64 {
	return clamp(0.5+math.Log2(s.sample(s.steps, p)/leastSteps)/3, 0, 1)
}

// A shade is a layer: a number for each cell, and how to colour it.
type shade struct {
	Layer Layer  `json:"layer"`
	Title string `json:"title"`
	// Low and High are the ends of the ramp.
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Values numbers `json:"values"`
	// Outline rings the places that stand out.
	Outline []line `json:"outline"`
	// Velocity and Distance are the two parts of a change.
	Velocity numbers `json:"velocity,omitempty"`
	Distance numbers `json:"distance,omitempty"`
}

// shade returns a layer for all fields together, or nil if it has no colours.
func (s *scene) shade(layer Layer) *shade {
	sh := &shade{Layer: layer}
	switch layer {
	case UncertaintyLayer:
		sh.Title, sh.Values = "Spread of velocity about its field, "+s.speedUnit(), s.mix((*law).spread)
	case SwitchingLayer:
		sh.Title, sh.Values = "Steps that change field, %", s.mix((*law).switching)
	case ChangeLayer:
		if s.Change != nil {
			return s.changeShade()
		}
		fallthrough
	default:
		return nil
	}
	var seen []float64
	for n, value := range sh.Values {
		if s.steps[n] >= leastSteps {
			seen = append(seen, value)
		}
	}
	sh.Low, sh.High = quantiles(seen, 0.02, 0.98)
	sh.High = max(sh.High, 1.1*sh.Low, 1e-100)
	return sh
}

// tint is the opacity of a field's colour where it has so many passes.
func (f *flow) tint(passes float64) float64 {
	if passes < 0.6*f.least {
		return 0
	}
	return 0.1 + 0.2*min(1, passes/f.peak)
}

func (l *law) switching() float64 { return 100 * (1 - l.stay) }

// mix averages a quantity over the fields, by their steps in each cell.
func (s *scene) mix(quantity func(*law) float64) []float64 {
	values := make([]float64, len(s.steps))
	for n := range values {
		total := 0.0
		for _, f := range s.flows {
			l, weight := s.lawAt(f, s.lattice.Place(n)), f.steps[n]+1e-9*f.Share
			values[n], total = values[n]+weight*quantity(&l), total+weight
		}
		values[n] /= total
	}
	return values
}

func (sh *shade) colourAt(s *scene, p vec) ink {
	value := s.sample(sh.Values, p)
	if sh.Layer == ChangeLayer { // which is level over each node's patch
		value = sh.Values[int(p.Y/s.lattice.Spacing.Y)*s.lattice.Columns+int(p.X/s.lattice.Spacing.X)]
	}
	if math.IsNaN(value) {
		return ink{}
	}
	return amountRamp.at((value - sh.Low) / (sh.High - sh.Low)).faded(0.85 * s.presence(p))
}
