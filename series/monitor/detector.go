package monitor

import "math"

const (
	// historyRows is how far back the start of a fault is looked for.
	historyRows = 256
	// echoRows is how many rows a reading reaches through the autoregression.
	echoRows = 2
)

// A detector runs the control charts of a model.
type detector struct {
	model  *model
	lags   []lags
	charts [chartCount]chart
	window *correlationWindow
	// history is a ring of the latest observations, of which there have been rows.
	history [historyRows]observation
	rows    int
	// quiet counts the rows since the last alarm.
	quiet int

	squares []float64
}

// newDetector returns one that has no limits yet, for a baseline of so many rows.
func newDetector(m *model, baselineRows int) *detector {
	sensors := len(m.sensors)
	d := &detector{model: m, lags: newLags(sensors), window: newCorrelationWindow(m, baselineRows), squares: make([]float64, sensors)}
	for k, design := range designs {
		d.charts[k] = newChart(design, sensors)
	}
	for n := range d.history {
		d.history[n] = newObservation(sensors)
	}
	return d
}

// ago returns the observation from so many rows before the latest.
func (d *detector) ago(rows int) *observation {
	return &d.history[(d.rows-1-rows+historyRows)%historyRows]
}

// observe adds a row to the history, and returns its T².
func (d *detector) observe(r row) float64 {
	d.rows++
	return d.model.observe(r, d.lags, d.ago(0))
}

// update takes a row, and returns the highest score of any chart.
func (d *detector) update(r row, threshold float64) (score float64) {
	distance := d.observe(r)
	o := d.ago(0)
	for i, u := range o.adjustedResidual {
		d.squares[i] = u * u
	}
	for _, k := range []chartName{rowDistance, fastSpread, slowSpread} {
		d.charts[k].update(threshold, distance)
	}
	for _, k := range []chartName{rowLevel, fastLevel, slowLevel} {
		d.charts[k].update(threshold, o.level...)
	}
	d.charts[adjustedLevel].update(threshold, o.adjustedLevel...)
	d.charts[sensorSpread].update(threshold, d.squares...)
	d.window.add(d.model, distance)
	if d.rows%d.window.interval == 0 {
		d.updateCorrelations(threshold)
	}
	for k := range d.charts {
		score = max(score, d.charts[k].score)
	}
	if d.charts[rowDistance].score > threshold && d.quiet > echoRows {
		// A lone spike would spoil the next forecasts.
		for i := range d.lags {
			d.lags[i].forget()
		}
	}
	d.quiet++
	if score > threshold {
		d.quiet = 0
	}
	return score
}

func (d *detector) updateCorrelations(threshold float64) {
	geodesic, pair := d.window.compare(d.model)
	d.charts[geodesicDistance].update(threshold, geodesic)
	d.charts[pairDistance].update(threshold, pair)
	excess := max(d.charts[geodesicDistance].score, d.charts[pairDistance].score) / (ceiling * threshold)
	if excess > 1 {
		d.window.rescale(d.model)
		d.window.moveToBaseline(d.model, 1/math.Sqrt(excess))
	}
}

// restart forgets the evidence so far.
func (d *detector) restart() {
	for k := range d.charts {
		c := &d.charts[k]
		copy(c.average, c.centre)
		c.score = 0
	}
	d.window.moveToBaseline(d.model, 0)
	d.quiet = historyRows
}
