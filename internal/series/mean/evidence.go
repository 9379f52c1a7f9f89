package mean

import (
	"math"

	"github.com/covary-go/covary/internal/series/record"
)

const (
	evidenceMemory = 500
	// A model has all the weight from fullEvidence, in nats, which is kept between minus that and maxEvidence.
	fullEvidence = 8
	maxEvidence  = 30
	// evidenceTail is the degrees of freedom of the Student-t by which errors are judged.
	evidenceTail = 6
	// A model that has not had all the weight for idleRows rows is dropped.
	idleRows = 1000
)

// evidence is the record of a larger model against a smaller: a discounted log likelihood ratio of their forecasts.
// It is bounded, so that a model which has long been right soon loses its weight once it is wrong.
type evidence struct {
	logRatio float64
	idle     int
}

// weight is the larger model's share in the forecast.
func (e *evidence) weight() float64 { return min(max(e.logRatio/fullEvidence, 0), 1) }

// add takes the squared standardised errors of both models, over so many cells.
func (e *evidence) add(smaller, larger float64, cells int) {
	gain := (evidenceTail + float64(cells)) / 2 * math.Log((evidenceTail+smaller)/(evidenceTail+larger))
	if math.IsNaN(gain) {
		gain = -maxEvidence
	}
	e.logRatio = min(max(e.logRatio*(1-1.0/evidenceMemory)+gain, -fullEvidence), maxEvidence)
	e.idle++
	if e.logRatio >= fullEvidence {
		e.idle = 0
	}
}

func (e *evidence) state(c *record.Codec) {
	c.Float("evidence.log_ratio", &e.logRatio)
	c.Int("evidence.idle", &e.idle)
}
