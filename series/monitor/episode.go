package monitor

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// quietRows without an alarm end an episode. The slowest average may take as long to confirm what a spike began.
	quietRows = 60
	// settledRows after its first alarm, an episode's start is estimated for good.
	settledRows = 60
)

// An Episode is one fault, from its estimated start to its last alarm.
type Episode struct {
	Start, End float64
	// Kind is that of most of its rows, and Variables index the sensors that they blamed most, worst first.
	Kind      Kind
	Variables []int
	// Size is the mean for the first of them, in the unit that Kind gives.
	Size float64
}

// An episode gathers a detector's alarms. Rows are numbered as the detector counts them.
type episode struct {
	detector *detector
	// first and last are the rows of its alarms. first is zero while none is open, and last is then the one before's.
	first, last int
	// before is the last row of the episode before, or of the baseline.
	before     int
	start, end float64 // times
	// For each kind and sensor: how much it was blamed, and its sizes when it was blamed first.
	blame [kinds][]float64
	sizes [kinds][]moments
	rows  [kinds]float64
}

func newEpisode(d *detector) *episode {
	e := &episode{detector: d, before: d.rows}
	for kind := range kinds {
		e.blame[kind], e.sizes[kind] = make([]float64, len(d.model.sensors)), make([]moments, len(d.model.sensors))
	}
	return e
}

func (e *episode) isOpen() bool { return e.first > 0 }

// age counts the rows since the first alarm.
func (e *episode) age() int {
	if !e.isOpen() {
		return 0
	}
	return e.detector.rows - e.first
}

// beganWithin reports whether the first alarm came in the last so many rows.
func (e *episode) beganWithin(rows int) bool { return e.isOpen() && e.age() < rows }

func (e *episode) clear() {
	e.first, e.before = 0, e.last
	for kind := range kinds {
		clear(e.blame[kind])
		clear(e.sizes[kind])
		e.rows[kind] = 0
	}
}

// update takes the diagnosis of the detector's latest row, and returns the episode if it is now over.
func (e *episode) update(found diagnosis) (ended []Episode) {
	d := e.detector
	if found.kind != Healthy {
		if !e.isOpen() {
			e.first = d.rows
		}
		e.last, e.end = d.rows, d.ago(0).time
		e.rows[found.kind]++
		e.sizes[found.kind][found.blame[0]].add(found.size)
		for rank, i := range found.blame {
			e.blame[found.kind][i] += 1 - float64(rank)/(2*MaxBlame)
		}
	}
	if e.age() == settledRows {
		e.start = e.estimateStart(e.verdict())
	}
	if e.isOpen() && d.rows-e.last >= quietRows {
		ended = append(ended, e.summary())
		e.clear()
	}
	return ended
}

// verdict returns the commonest kind, and the sensors with over a third of the leader's blame.
// Any fault may open with a few spikes.
func (e *episode) verdict() (Kind, []int) {
	const openingSpikes = 3
	rows := e.rows
	rows[Spike] = max(rows[Spike]-openingSpikes, min(rows[Spike], 0.5))
	kind := Kind(floats.MaxIdx(rows[:]))
	return kind, strongest(e.blame[kind], floats.Max(e.blame[kind])/3)
}

func (e *episode) summary() Episode {
	kind, sensors := e.verdict()
	summary := Episode{Start: e.start, End: e.end, Kind: kind, Variables: e.detector.model.columnsOf(sensors), Size: math.NaN()}
	if e.age() < settledRows {
		summary.Start = e.estimateStart(kind, sensors)
	}
	for _, i := range sensors {
		if sizes := e.sizes[kind][i]; sizes.count > 0 {
			summary.Size = sizes.mean()
			break
		}
	}
	return summary
}

// estimateStart returns the time of the change point, no later than the first alarm, that best divides
// some series which such a fault would shift.
func (e *episode) estimateStart(kind Kind, sensors []int) float64 {
	d := e.detector
	oldest := max(d.rows-historyRows+1, e.before-quietRows, 1)
	start, best := e.first, 0.0
	series := make([]float64, e.last-oldest+1)
	for _, signal := range signalsOf(kind, sensors) {
		for n := range series {
			series[n] = signal(d.ago(d.rows - oldest - n))
		}
		at, explained := changePoint(series, e.before+1-oldest, e.first-oldest)
		if explained > best {
			start, best = oldest+at, explained
		}
	}
	return d.ago(d.rows - start).time
}

func signalsOf(kind Kind, sensors []int) []func(*observation) float64 {
	i, j := sensors[0], sensors[min(1, len(sensors)-1)]
	switch kind {
	case Level:
		return []func(*observation) float64{
			func(o *observation) float64 { return o.level[i] },
			func(o *observation) float64 { return o.adjustedLevel[i] },
		}
	case Spread:
		return []func(*observation) float64{
			func(o *observation) float64 { return magnitude(o.residual[i]) },
			func(o *observation) float64 { return magnitude(o.adjustedResidual[i]) },
		}
	case Correlation:
		return []func(*observation) float64{
			func(o *observation) float64 { return magnitude(o.residual[i] - o.residual[j]) },
			func(o *observation) float64 { return magnitude(o.residual[i] + o.residual[j]) },
		}
	default:
		return nil
	}
}

// magnitude is a measure of size whose distribution is near enough to normal for least squares.
func magnitude(x float64) float64 { return math.Sqrt(math.Abs(x)) }

// changePoint returns the index, from first to last, at which a step or the start of a ramp explains the
// largest share of the variance of a series, and that share.
func changePoint(series []float64, first, last int) (at int, explained float64) {
	all := momentsOf(series)
	// These are of the values from n on: their number, and sums of r, r², x and r x, where the ramp r is 1 at n.
	var count, ramp, rampSquares, sum, product float64
	for n := len(series) - 1; n >= max(first, 1); n-- {
		if x := series[n]; !math.IsNaN(x) {
			count++
			sum += x - all.mean()
		}
		rampSquares += 2*ramp + count
		ramp += count
		product += sum
		if n > last || count == 0 || count == all.count {
			continue
		}
		byStep := sum * sum / (count - count*count/all.count)
		byRamp := product * product / (rampSquares - ramp*ramp/all.count)
		if share := max(byStep, byRamp) / (all.count * all.variance()); share > explained {
			at, explained = n, share
		}
	}
	return at, explained
}
