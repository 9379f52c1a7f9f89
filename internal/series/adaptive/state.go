package adaptive

import (
	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/series/record"
)

// State implements engine.Engine.
func (e *Engine) State(c *record.Codec) {
	d, shape := len(e.started), e.shape
	c.Floats("hyper.offset", e.hyper.offset[:hyperCount])
	c.Symmetric("hyper.covariance", e.hyper.covariance.Data, hyperCount, e.hyper.covariance.Stride)
	c.Int("shape.rows", &shape.rows)
	c.Int("shape.pending", &shape.pending)
	c.Floats("shape.weights", shape.weights[:])
	c.Floats("shape.leading", shape.leading[:d])
	for _, target := range shape.target {
		c.Symmetric("shape.targets", target.Data, d, target.Stride)
	}
	c.Symmetric("shape.moments", shape.moments.Data, d, shape.moments.Stride)
	c.Symmetric("shape.gradient", shape.gradient.Data, d, shape.gradient.Stride)
	e.longRun.state(c)
	c.Floats("stretch", e.leading[:])
	c.Floats("calibration", e.calibration[:])
	c.Floats("jump.intensity", e.jumpIntensity[:d])
	c.Floats("jump.size", e.jumpSize[:d])
	c.Floats("scale.log", e.scales.log[:d])
	c.Floats("scale.value", e.scales.value[:d])
	c.Floats("scale.floor", e.scales.floor[:d])
	c.Floats("scale.step_covariance", e.scales.stepCovariance[:])
	c.Floats("autocorrelation.products", e.serial.products[:])
	for i := range d {
		c.Bool("scale.started", &e.started[i])
		c.Floats("autocorrelation.lags", e.serial.lags[i][:])
		e.scales.of[i].state(c)
		e.intermittent[i].state(c)
	}
	if c.Reading() {
		e.hyper.derive()
		e.formed = false
		e.listActive()
		c.Require(shape.rows >= 0 && shape.pending >= 0 && !floats.HasNaN(e.hyper.value))
	}
}

func (l *longRun) state(c *record.Codec) {
	c.Int("long_run.rows", &l.rows)
	c.Int("long_run.pending", &l.pending)
	c.Float("long_run.squared_weights", &l.squaredWeights)
	c.Symmetric("long_run.average", l.average.Data, l.average.N, l.average.Stride)
	c.Symmetric("long_run.moments", l.moments.Data, l.moments.N, l.moments.Stride)
	c.Require(l.rows >= 0 && l.pending >= 0)
}

func (v *scale) state(c *record.Codec) {
	c.Float("scale.origin", &v.origin)
	c.Floats("scale.terms", v.terms[:])
	c.Float("scale.long_run_variance", &v.level)
	c.Int("scale.age", &v.age)
	c.Int("scale.still_run", (*int)(&v.still))
	c.Int("scale.extreme_run", &v.extremeRun)
	c.Float("scale.least_extreme", &v.leastExtreme)
	for k := range v.sensitivity {
		c.Floats("scale.sensitivity", v.sensitivity[k][:])
	}
}

func (v *intermittent) state(c *record.Codec) {
	c.Int("intermittent.rows", &v.rows)
	c.Float("intermittent.spacing", &v.spacing)
	c.Float("intermittent.variance", &v.variance)
	c.Floats("intermittent.averages", v.averages[:])
	c.Floats("intermittent.log_likelihoods", v.logLikelihood[:])
}
