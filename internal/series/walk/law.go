package walk

import (
	"math"

	"github.com/covary-go/covary/internal/series/engine"
)

// Law implements engine.Lawful. One Student-t, with the particles' mean of 1/ν, stands for their
// mixture. As in Covariance, later rows are forecast as the next is.
func (f *Filter) Law() engine.Law {
	if f.Gaussian {
		return engine.Law{Degrees: math.Inf(1)}
	}
	var total, inverse float64
	for block := range f.blocks {
		logTails := f.logTail.of(f.block(f.population, block))
		for p, weight := range lanes(f.weights.Values(), block) {
			total += weight
			inverse += weight / (3 + math.Exp(logTails[p]))
		}
	}
	return engine.Law{Degrees: total / inverse}
}
