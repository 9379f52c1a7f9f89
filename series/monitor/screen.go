package monitor

import (
	"context"
	"math"
	"slices"

	"github.com/covary-go/covary/table"
)

const (
	// A baseline is screened in screenBlocks blocks, if each then has minBlockRows rows.
	screenBlocks = 20
	minBlockRows = 10
	// A faulty block is outlierSigmas robust standard deviations from the median block.
	outlierSigmas = 8
	// maxFaults bounds the stretches that are left out.
	maxFaults = 2
)

// fitScreened fits a model, leaving out any stretch that differs from all the rest: a fault that
// is learned as healthy would widen the limits, and hide its like.
func fitScreened(ctx context.Context, rows []row, times table.TimeFormat, report *Report) (*fit, error) {
	s, err := newSample(rows, times)
	if err != nil {
		return nil, err
	}
	whole, err := fitModel(ctx, s)
	var faults []Episode
	for f := whole; err == nil; f, err = fitModel(ctx, s) {
		fault, rest := f.findFault()
		switch {
		case rest == nil:
			report.Faults = append(report.Faults, faults...)
			return f, nil
		case len(faults) == maxFaults || 2*len(rest.rows) < len(rows):
			return whole, nil // such events are the plant's habit
		}
		faults, s = append(faults, fault), rest
	}
	return nil, err
}

// findFault returns the worst stretch, and the sample without it, or nil.
func (f *fit) findFault() (fault Episode, rest *sample) {
	rows := f.sample.rows
	if len(rows) < screenBlocks*minBlockRows {
		return fault, nil
	}
	worst, sensors := f.worstStretch()
	if sensors == nil {
		return fault, nil
	}
	// The fault may begin and end inside the blocks on either side.
	first := max(worst.first-1, 0) * len(rows) / screenBlocks
	end := min(worst.end+1, screenBlocks) * len(rows) / screenBlocks
	kept := slices.Concat(rows[:first], rows[end:])
	if len(kept) < MinRows {
		return fault, nil
	}
	if end < len(rows) {
		kept[first].afterGap = true
	}
	rest, err := newSample(kept, f.calendar.times)
	if err != nil || len(rest.varying) < len(f.sensors) {
		return fault, nil // the stretch is all that shows how some sensor moves
	}
	return Episode{Start: rows[first].time, End: rows[end-1].time, Kind: worst.kind, Variables: f.columnsOf(sensors), Size: math.NaN()}, rest
}

// A stretch is a run of blocks in which a sensor stands out. The zero value is none.
type stretch struct {
	first, end int
	kind       Kind
	// strength is over 1.
	strength float64
}

// worstStretch returns the strongest stretch of any sensor, and the sensors that have one within it.
func (f *fit) worstStretch() (worst stretch, sensors []int) {
	type blocks struct{ level, residual, adjusted [screenBlocks]moments }
	sums := make([]blocks, len(f.sensors))
	f.replay(func(n int, o *observation) {
		block := ((n+1)*screenBlocks - 1) / len(f.sample.rows)
		for i := range sums {
			sums[i].level[block].add(o.level[i])
			sums[i].residual[block].add(o.residual[i])
			sums[i].adjusted[block].add(o.adjustedResidual[i])
		}
	})
	found, strengths := make([]stretch, len(sums)), make([]float64, len(sums))
	for i, b := range sums {
		// A shift also breaks a correlation, and so does noise: the first explanation is the simplest.
		for _, s := range []stretch{shiftedStretch(b.level), noisyStretch(b.residual, Spread), noisyStretch(b.adjusted, Correlation)} {
			if found[i].strength == 0 {
				found[i] = s
			}
		}
		if s := found[i]; s.strength > 0 && (worst.strength == 0 || s.kind < worst.kind || s.kind == worst.kind && s.strength > worst.strength) {
			worst = s
		}
	}
	for i, s := range found {
		if s.kind == worst.kind && s.first < worst.end && worst.first < s.end {
			strengths[i] = s.strength
		}
	}
	return worst, strongest(strengths, 1)
}

// shiftedStretch looks for block means that are further out than twice the usual spread within a block.
func shiftedStretch(blocks [screenBlocks]moments) stretch {
	var means, spreads []float64
	for _, b := range blocks {
		mean := math.NaN()
		if b.count >= minBlockRows/2 {
			mean, spreads = b.mean(), append(spreads, math.Sqrt(b.variance()))
		}
		means = append(means, mean)
	}
	return loneStretch(means, max(2*median(spreads), minResidual), Level)
}

// noisyStretch looks for blocks whose standard deviation is twice the usual.
func noisyStretch(blocks [screenBlocks]moments, kind Kind) stretch {
	var logs []float64
	for _, b := range blocks {
		x := math.NaN()
		if b.count >= minBlockRows/2 && b.squares > 0 {
			x = math.Log(b.meanSquare()) / 2
		}
		logs = append(logs, x)
	}
	return loneStretch(logs, math.Ln2, kind)
}

// loneStretch returns the one run of values that are outliers, and at least so far from the median. For
// any kind but Level they must be above it. What recurs is the plant's habit, so no other value may come near.
func loneStretch(values []float64, least float64, kind Kind) stretch {
	const near = 0.5
	_, known := present(values)
	if len(known) < screenBlocks/2 {
		return stretch{}
	}
	// A long fault inflates the first estimate.
	centre, sigma := medianAndSigma(known)
	centre, sigma = medianAndSigma(slices.DeleteFunc(known, func(x float64) bool { return math.Abs(x-centre) > near*outlierSigmas*sigma }))
	limit := max(least, outlierSigmas*sigma)
	s := stretch{first: -1, kind: kind}
	for block, x := range values {
		strength := (x - centre) / limit
		if kind == Level {
			strength = math.Abs(strength)
		}
		switch {
		case !(strength > near):
			continue
		case s.first < 0:
			s.first = block
		case block > s.end:
			return stretch{}
		}
		s.end, s.strength = block+1, max(s.strength, strength)
	}
	if s.strength <= 1 {
		return stretch{}
	}
	return s
}

// medianAndSigma estimates a normal standard deviation from the median absolute deviation.
func medianAndSigma(values []float64) (centre, sigma float64) {
	centre = median(values)
	deviations := make([]float64, len(values))
	for k, x := range values {
		deviations[k] = math.Abs(x - centre)
	}
	return centre, 1.4826 * median(deviations)
}
