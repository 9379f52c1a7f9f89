package monitor

import (
	"math"
	"slices"
)

const (
	// maxStep is the share of the way to an alarm that one row can take an average, so that a spike is no lasting fault.
	maxStep = 0.5
	// An average is held within ceiling times the level at which it alarms, so that the alarm ends soon after the fault, however large.
	ceiling = 1.4
	// While an average alarms its limit is narrowed to this share (hysteresis), so that a small fault's alarm does not flicker.
	release = 0.75
)

// A chartName indexes a detector's charts, which are in the order of their spans.
type chartName int

const (
	rowDistance chartName = iota
	rowLevel
	fastLevel
	adjustedLevel
	fastSpread
	slowLevel
	sensorSpread
	slowSpread
	geodesicDistance
	pairDistance
	chartCount
)

// A design is the fixed part of a chart.
type design struct {
	// name is in the saved state.
	name string
	// span is the number of rows of a plain mean that would vary as much as the EWMA.
	span float64
	// A signed chart has a limit on each side of zero. Any other is of squares, and has an upper limit.
	signed    bool
	perSensor bool
}

var designs = [chartCount]design{
	rowDistance:      {name: "row_distance", span: 1},
	rowLevel:         {name: "row_level", span: 1, signed: true, perSensor: true},
	fastLevel:        {name: "fast_level", span: 10, signed: true, perSensor: true},
	adjustedLevel:    {name: "adjusted_level", span: 10, signed: true, perSensor: true},
	fastSpread:       {name: "fast_spread", span: 10},
	slowLevel:        {name: "slow_level", span: 60, signed: true, perSensor: true},
	sensorSpread:     {name: "sensor_spread", span: 60, perSensor: true},
	slowSpread:       {name: "slow_spread", span: 60},
	geodesicDistance: {name: "geodesic_distance", span: 1},
	pairDistance:     {name: "pair_distance", span: 1},
}

func gainOf(span float64) float64 { return 2 / (span + 1) }

// A chart is an EWMA control chart of one statistic, or of one for each sensor.
type chart struct {
	design
	// Each limit is a width from its centre.
	average, centre, width []float64
	// score is the highest (average - centre) / width at the last update.
	score float64
}

// newChart returns a chart that has no limits yet.
func newChart(design design, sensors int) chart {
	if !design.perSensor {
		sensors = 1
	}
	return chart{design: design, average: make([]float64, sensors), centre: make([]float64, sensors), width: slices.Repeat([]float64{math.Inf(1)}, sensors)}
}

// update takes a row's statistics. A missing one leaves its average as it was.
func (c *chart) update(threshold float64, statistics ...float64) {
	gain, share := gainOf(c.span), 1.0
	if c.score > threshold && c.span > 1 {
		share = release
	}
	c.score = 0
	for i, x := range statistics {
		excess, alarm := c.average[i]-c.centre[i], threshold*c.width[i]
		switch {
		case math.IsNaN(x) && c.span == 1:
			excess = 0
		case c.span == 1:
			excess = x - c.centre[i]
		case !math.IsNaN(x):
			excess += c.clip(gain*(x-c.centre[i]), maxStep*alarm) - gain*excess
		}
		c.average[i] = c.centre[i] + c.clip(excess, ceiling*release*alarm)
		if c.signed {
			excess = math.Abs(excess)
		}
		if width := share * c.width[i]; excess > c.score*width {
			c.score = excess / width
		}
	}
}

func (c *chart) clip(x, bound float64) float64 {
	switch {
	case x > bound:
		return bound
	case x < -bound && c.signed:
		return -bound
	}
	return x
}

// widthOver is the width that a plain mean of so many rows would have, at most.
func (c *chart) widthOver(i int, rows float64) float64 {
	return c.width[i] * math.Sqrt(max(1, c.span/rows))
}

// worst returns the sensor whose average is furthest towards a limit.
func (c *chart) worst() (sensor int) {
	highest := 0.0
	for i, x := range c.average {
		if score := math.Abs(x-c.centre[i]) / c.width[i]; score > highest {
			sensor, highest = i, score
		}
	}
	return sensor
}
