package monitor

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
)

const (
	// These are the chances that a healthy row is over a chart's limit, for any sensor, if rows are normal.
	// Real noise varies more in its size than in its mean, so squares are given the smaller.
	signedProbability  = 1e-6
	squaredProbability = 1e-8
	// peakMargin puts a limit clear of what two folds of the baseline reached.
	peakMargin = 1.25
	// geodesicMargin is the least ratio of that chart's limit to its centre. A fold is about as short as the
	// window, so it shows too little of the spread.
	geodesicMargin = 1.5
)

// chiSquareLimit is the value that a χ² variable exceeds with some probability.
func chiSquareLimit(degrees, probability float64) float64 {
	return 2 * mathext.GammaIncRegCompInv(degrees/2, probability)
}

// A tally sums up a statistic's values on held-out rows.
type tally struct {
	moments
	peaks [folds]float64
}

// recurringPeak is the second highest of the folds', so that one odd event does not set a limit.
func (t *tally) recurringPeak() float64 {
	peaks := t.peaks
	slices.Sort(peaks[:])
	return peaks[folds-2]
}

// calibrate returns a detector whose limits suit the charts' values on rows that the model has not seen.
// No limit is narrower than normal theory gives, since a short baseline can be calm by chance.
func calibrate(ctx context.Context, f *fit) (*detector, error) {
	tallies, err := crossValidate(ctx, f)
	if err != nil {
		return nil, err
	}
	d := newDetector(f.model, len(f.sample.rows))
	sensors, rows := float64(len(f.sensors)), float64(len(f.sample.rows))
	// Those of a variance over a span, as a ratio to the baseline's, which is unsure too.
	degrees := func(k chartName) float64 { return 1 / (1/designs[k].span + 1/rows) }
	adjusted := f.adjustedPersistence()
	for i := range f.sensors {
		for _, k := range []chartName{rowLevel, fastLevel, slowLevel} {
			d.charts[k].limitSigned(i, tallies[k][i], f.persistence[i], rows)
		}
		// What is left of a regression between random walks wanders too, and shows that the tie was chance.
		if !adjusted[i].wanders() {
			d.charts[adjustedLevel].limitSigned(i, tallies[adjustedLevel][i], adjusted[i], rows)
		}
		d.charts[sensorSpread].limitSquared(i, tallies[sensorSpread][i], 1, degrees(sensorSpread))
	}
	for _, k := range []chartName{rowDistance, fastSpread, slowSpread} {
		d.charts[k].limitSquared(0, tallies[k][0], sensors, sensors*degrees(k))
	}
	// Each pair's Fisher z has this variance, and the squared geodesic distance is about twice their sum of squares.
	variance, pairs := 1/d.window.span+1/rows, max(1, sensors*(sensors-1)/2)
	geodesic, pair := &d.charts[geodesicDistance], &d.charts[pairDistance]
	geodesic.limitSquared(0, tallies[geodesicDistance][0], 2*pairs*variance, pairs)
	geodesic.width[0] = max(geodesic.width[0], (geodesicMargin-1)*geodesic.centre[0])
	pair.limitSquared(0, tallies[pairDistance][0], variance, math.Inf(1))
	pair.width[0] = max(pair.width[0], variance*chiSquareLimit(1, squaredProbability/pairs))
	for k := range d.charts {
		floats.Scale(1+MinRows/rows, d.charts[k].width) // the shorter a baseline, the less of the plant's life it has seen
	}
	d.restart()
	return d, nil
}

// crossValidate runs the charts once through the baseline, changing the model at each fold for one that has not seen it.
func crossValidate(ctx context.Context, f *fit) (tallies [chartCount][]tally, err error) {
	d := newDetector(f.model, len(f.sample.rows))
	for k, c := range d.charts {
		tallies[k] = make([]tally, len(c.average))
	}
	d.charts[fastSpread].average[0] = float64(len(f.sensors))
	d.charts[slowSpread].average[0] = float64(len(f.sensors))
	for i := range f.sensors {
		d.charts[sensorSpread].average[i] = 1
	}
	for fold := range folds {
		d.model, err = f.without(ctx, fold)
		if err != nil {
			return tallies, err
		}
		d.lags = newLags(len(f.sensors)) // they were about another mean
		first, end := f.sample.bounds(fold)
		for _, r := range f.sample.rows[first:end] {
			if err := ctx.Err(); err != nil {
				return tallies, err
			}
			d.update(r, 1)
			for k := range d.charts {
				for i, x := range d.charts[k].average {
					t := &tallies[k][i]
					t.add(x)
					t.peaks[fold] = max(t.peaks[fold], math.Abs(x))
				}
			}
		}
	}
	return tallies, nil
}

func (f *fit) adjustedPersistence() []persistence {
	columns := make([][]float64, len(f.sensors))
	f.replay(func(_ int, o *observation) {
		for i, x := range o.adjustedLevel {
			columns[i] = append(columns[i], x)
		}
	})
	found := make([]persistence, len(columns))
	for i, column := range columns {
		_, found[i] = fitAutoregression(column, f.sample.rows)
	}
	return found
}

// limitSigned takes the average to be normal. Its variance in theory includes that of the baseline's mean.
func (c *chart) limitSigned(i int, t tally, p persistence, rows float64) {
	variance := max(t.meanSquare(), p.averageVariance(c.span)*(1+c.span/rows))
	// A baseline that holds few spans gives that variance few degrees of freedom.
	variance *= 1 + 2*c.span/rows
	width := math.Sqrt(variance * chiSquareLimit(1, signedProbability/float64(len(c.width))))
	c.width[i] = max(width*p.widening(), peakMargin*t.recurringPeak())
}

// limitSquared takes the average to be a multiple of χ², with the held-out mean and variance (Satterthwaite),
// but no less than the mean in theory, and no more than its degrees of freedom.
func (c *chart) limitSquared(i int, t tally, mean, degrees float64) {
	const fewest, most = 0.1, 1e6
	if t.variance() > 0 {
		degrees = min(degrees, 2*t.mean()*t.mean()/t.variance())
	}
	degrees = min(max(degrees, fewest), most)
	c.centre[i] = max(t.mean(), mean)
	limit := c.centre[i] * chiSquareLimit(degrees, squaredProbability/float64(len(c.width))) / degrees
	c.width[i] = max(limit-c.centre[i], peakMargin*(t.recurringPeak()-c.centre[i]))
}
