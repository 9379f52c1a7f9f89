package adaptive

import (
	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/engine"
)

// Law implements engine.Lawful. The market stands for the leading direction. The scores relative
// to the other variables sum to zero, and so move no scale that all share.
func (e *Engine) Law() engine.Law {
	law := engine.Law{
		Degrees: minDegrees + e.hyper.value[tailExcess], Jumps: make([]engine.Jump, len(e.started)),
		MaxScore: maxScore, MaxStep: maxStep,
	}
	e.eachStage(1, func(shape *linalg.Matrix, stretch, _ float64) {
		for _, i := range e.active {
			variance := e.density.inflation() * e.density.chance[i] * e.density.size[i]
			law.Jumps[i] = engine.Jump{Chance: e.density.chance[i], Share: variance / e.scaledVariance(shape, stretch, i)}
		}
	})
	var weight [components][sources]float64
	for _, g := range gains {
		weight[g.component][g.source] = e.hyper.value[g.index]
	}
	for h, w := range weight {
		law.Scale[h] = engine.Term{Persistence: persistence[h], Own: w[own], Common: w[common], Leverage: w[leverage]}
	}
	if e.shape.graph == nil {
		gain := e.hyper.value[firstLeading:]
		law.Market = [engine.Terms]engine.Term{
			{Persistence: leadingPersistence[0], Market: gain[0]},
			{Persistence: leadingPersistence[1], Market: gain[1]},
			{Persistence: leadingPersistence[2], Leverage: gain[2]},
		}
	}
	return law
}
