package monitor

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// diagnosisRows is the most rows that a diagnosis looks back on.
	diagnosisRows = 60
	// Once there is an alarm, these shares of a limit are enough to name a level or a spread.
	levelEvidence  = 0.7
	spreadEvidence = 0.5
	// suspectSigmas is how far off a spike's further sensors must be.
	suspectSigmas = 4
)

// A diagnosis names the fault of a row that alarms. The zero value is no alarm.
type diagnosis struct {
	kind Kind
	// blame indexes the model's sensors, and size is that of the first.
	blame []int
	size  float64
}

// diagnose explains an alarm, which came age rows after the first of its episode.
//
// The charts cannot: a shift raises every sum of squares, and one noisy sensor breaks its correlations. So it
// tries the simplest explanation first, on the rows that the fault has probably lasted.
func (d *detector) diagnose(age int, threshold float64) diagnosis {
	alarms := func(k chartName) bool { return d.charts[k].score > threshold }
	lasting := fastLevel
	for lasting < chartCount && !alarms(lasting) {
		lasting++
	}
	if lasting == chartCount {
		return d.diagnoseSpike(alarms(rowDistance))
	}
	rows := diagnosisRows
	if alarms(rowDistance) || alarms(rowLevel) {
		rows = 1
	} else if lasting < geodesicDistance {
		rows = int(designs[lasting].span)
	}
	rows = min(rows+age, diagnosisRows, d.rows)

	levels := d.momentsOver(rows, func(o *observation) []float64 { return o.level })
	if blame := d.shifted(levels, threshold, d.levelWidth); blame != nil {
		return diagnosis{Level, blame, levels[blame[0]].mean()}
	}
	residuals := d.momentsOver(rows, func(o *observation) []float64 { return o.residual })
	blame := d.shifted(residuals, threshold, d.driftWidth)
	if blame == nil {
		adjusted := d.momentsOver(rows, func(o *observation) []float64 { return o.adjustedLevel })
		blame = d.shifted(adjusted, threshold, d.charts[adjustedLevel].widthOver)
	}
	if blame != nil {
		return diagnosis{Level, blame, levels[blame[0]].mean()}
	}

	noise := d.excessVariance(residuals)
	if blame := strongest(noise, spreadEvidence*threshold); blame != nil {
		return diagnosis{Spread, blame, math.Sqrt(residuals[blame[0]].meanSquare())}
	}
	if alarms(geodesicDistance) || alarms(pairDistance) {
		return d.diagnoseCorrelation(anySensor, rows)
	}
	if lasting == fastLevel || lasting == slowLevel || lasting == adjustedLevel {
		i := d.charts[lasting].worst()
		return diagnosis{Level, []int{i}, levels[i].mean()}
	}
	adjusted := d.momentsOver(rows, func(o *observation) []float64 { return o.adjustedResidual })
	i := floats.MaxIdx(d.excessVariance(adjusted))
	if len(noise) > 1 && adjusted[i].meanSquare() > 2*residuals[i].meanSquare() {
		return d.diagnoseCorrelation(i, rows)
	}
	i = floats.MaxIdx(noise)
	return diagnosis{Spread, []int{i}, math.Sqrt(residuals[i].meanSquare())}
}

// momentsOver sums up one of the observations' series, for each sensor, over the latest rows.
func (d *detector) momentsOver(rows int, series func(*observation) []float64) []moments {
	sums := make([]moments, len(d.model.sensors))
	for n := range rows {
		for i, x := range series(d.ago(n)) {
			sums[i].add(x)
		}
	}
	return sums
}

func (d *detector) levelWidth(i int, rows float64) float64 {
	return min(d.charts[rowLevel].width[i], d.charts[fastLevel].widthOver(i, rows), d.charts[slowLevel].widthOver(i, rows))
}

// driftWidth is for the mean residual, which is how a sensor that wanders shows a drift.
func (d *detector) driftWidth(i int, rows float64) float64 {
	const sigmas = 6
	if !d.model.sensors[i].wanders {
		return math.Inf(1)
	}
	return sigmas / math.Sqrt(rows)
}

// shifted returns the sensors whose mean is near its limit, unless more noise could have put it there.
func (d *detector) shifted(sums []moments, threshold float64, width func(i int, rows float64) float64) []int {
	evidence := make([]float64, len(sums))
	for i, m := range sums {
		if m.count > 0 {
			evidence[i] = math.Abs(m.mean()) / width(i, m.count)
		}
		if spread := math.Sqrt(m.variance()); spread > max(1, math.Abs(m.mean())) {
			evidence[i] /= spread
		}
	}
	return strongest(evidence, levelEvidence*threshold)
}

// excessVariance scores each sensor's mean square against the limit for so many rows.
func (d *detector) excessVariance(sums []moments) []float64 {
	c, scores := &d.charts[sensorSpread], make([]float64, len(sums))
	for i, m := range sums {
		scores[i] = (m.meanSquare() - c.centre[i]) / c.width[i] * math.Sqrt(m.count/c.span)
	}
	return scores
}

// strongest returns the indices of up to MaxBlame values that are over a bound, largest first.
func strongest(values []float64, bound float64) (indices []int) {
	for i, x := range values {
		if x > bound {
			at := len(indices)
			for at > 0 && values[indices[at-1]] < x {
				at--
			}
			indices = slices.Insert(indices, at, i)
			indices = indices[:min(len(indices), MaxBlame)]
		}
	}
	return indices
}

// diagnoseSpike judges each suspect without those before it, so that one sensor does not drag in its neighbours.
func (d *detector) diagnoseSpike(inResiduals bool) diagnosis {
	o := d.ago(0)
	if !inResiduals {
		scores := make([]float64, len(o.level))
		for i, y := range o.level {
			scores[i] = math.Abs(y) / d.charts[rowLevel].width[i]
		}
		blame := strongest(scores, levelEvidence*d.charts[rowLevel].score)
		return diagnosis{Spike, blame, o.level[blame[0]]}
	}
	found := diagnosis{kind: Spike}
	residual, adjusted := slices.Clone(o.residual), slices.Clone(o.adjustedResidual)
	for bound := -1.0; len(found.blame) < MaxBlame; bound = suspectSigmas {
		for i, u := range adjusted {
			adjusted[i] = math.Abs(u)
		}
		suspects := strongest(adjusted, bound)
		if suspects == nil {
			break
		}
		found.blame = append(found.blame, suspects[0])
		residual[suspects[0]] = math.NaN()
		d.model.residuals.condition(residual, adjusted)
	}
	found.size = o.adjustedResidual[found.blame[0]]
	return found
}

// diagnoseCorrelation names the pair, with a given member, whose correlation has changed most.
func (d *detector) diagnoseCorrelation(member, rows int) diagnosis {
	d.window.correlate(d.model)
	pair, _ := d.window.furthestPair(member)
	var a, b, products moments
	for n := range rows {
		x, y := d.ago(n).residual[pair[0]], d.ago(n).residual[pair[1]]
		if !math.IsNaN(x + y) {
			a.add(x)
			b.add(y)
			products.add(x * y)
		}
	}
	change := products.sum/math.Sqrt(a.squares*b.squares) - d.window.baseline.At(pair[0], pair[1])
	return diagnosis{Correlation, pair[:], change}
}
