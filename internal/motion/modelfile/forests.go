package modelfile

import (
	"errors"

	"github.com/covary-go/covary/internal/motion/analogue"
	"github.com/covary-go/covary/internal/motion/arrival"
	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/forest"
	"github.com/covary-go/covary/internal/motion/lanes"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
)

type poolRecord struct {
	Analogues forest.Packed  `json:"analogues"`
	Lanes     *lanes.Packed  `json:"lanes,omitempty"`
	Weights   [2][15]float64 `json:"weights"`
	Factors   [2][15]float64 `json:"factors"`
}

func packPool(p *forecast.Pool) *poolRecord {
	if p == nil {
		return nil
	}
	return &poolRecord{p.Analogues.Pack(), p.Lanes.Pack(), p.Weights, p.Factors}
}

func (r *poolRecord) unpack(s *model.Scales, d *exogenous.Design) (*forecast.Pool, error) {
	analogues, err := analogue.Unpack(&r.Analogues, d)
	p := &forecast.Pool{Analogues: analogues, Weights: r.Weights, Factors: r.Factors}
	if err == nil {
		p.Lanes, err = r.Lanes.Unpack(s)
	}
	if err == nil && !p.IsValid() {
		err = errors.New("its pooling is out of range")
	}
	return p, err
}

type arrivalsRecord struct {
	Forest      forest.Packed `json:"forest"`
	Duration    float64       `json:"duration"`
	OneTripEach bool          `json:"oneTripEach"`
	Widening    [2]float64    `json:"widening"`
	Corrections [5]float64    `json:"corrections"`
}

func packArrivals(m *arrival.Model) *arrivalsRecord {
	if m == nil {
		return nil
	}
	return &arrivalsRecord{m.Forest.Pack(), m.Duration, m.OneTripEach, m.Widening, m.Corrections}
}

func (r *arrivalsRecord) unpack(d *exogenous.Design) (*arrival.Model, error) {
	trees, err := arrival.Unpack(&r.Forest, d)
	m := &arrival.Model{Forest: trees, Exogenous: d, Duration: r.Duration, OneTripEach: r.OneTripEach, Widening: r.Widening, Corrections: r.Corrections}
	if err == nil && !m.IsValid() {
		err = errors.New("its arrivals are out of range")
	}
	return m, err
}
