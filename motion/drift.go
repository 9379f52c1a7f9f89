package motion

import (
	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/internal/plane"
	"github.com/covary-go/covary/track"
)

// A drift follows what is left of tracks once the mean flow is taken out, in the scene's units.
type drift struct {
	*Model
	// flow is the mean velocity of all traffic at each node.
	flow   []plane.Vec
	lags   []float64
	origin *track.Box
}

func (m *Model) newDrift(lags []float64, origin *track.Box) *drift {
	d, shares := &drift{Model: m, lags: lags, origin: origin}, m.shares()
	for n := range m.file.Form.Grid.Nodes() {
		all, _ := m.mix(n, shares)
		d.flow = append(d.flow, all.Mean)
	}
	return d
}

// A residual is a step less the mean flow. On the sphere its vectors have been carried back along
// the track to its start, so that those of different steps can be added.
type residual struct {
	start, length float64
	// drifted is the integral of the velocity up to the step's start.
	velocity, drifted plane.Vec
	// compass turns vectors to east and north at the step's start.
	compass plane.Vec
	counts  bool
}

// sums returns the sums at each lag for each stretch of a track. Lag zero holds the variance.
func (d *drift) sums(points []track.Point) (stretches [][]lagSum) {
	var (
		cursor em.Cursor
		step   em.Step
		// carried takes vectors from the start of the run to the chart's axes at the cursor.
		carried = plane.NoTurn
		run     = make([]residual, 0, len(points))
	)
	g, chart := &d.file.Form.Grid, d.scene.Chart
	for i, p := range points {
		from := cursor.Place
		move := d.scene.Advance(&cursor, g, p, &step)
		if !move.Stepped || move.Fault {
			continue
		}
		if move.First {
			stretches, run, carried = d.appendRun(stretches, run), run[:0], plane.NoTurn
			from = chart.In(points[i-1].Place())
		}
		velocity := step.Velocity
		for c, node := range g.Corners(step.Node) {
			velocity = velocity.Sub(d.flow[node].Scale(step.Basis[c]))
		}
		r := residual{length: step.Intervals, velocity: velocity.Turn(carried.Mirror()), compass: carried.Turn(chart.Compass(from))}
		if len(run) > 0 {
			last := &run[len(run)-1]
			r.start, r.drifted = last.start+last.length, last.at(last.start+last.length)
		}
		place := chart.Out(from)
		r.counts = d.origin == nil || d.origin.Holds(track.Point{X: place.X, Y: place.Y}, chart.Geographic)
		_, turn := chart.Displacement(from, cursor.Place)
		run, carried = append(run, r), carried.Turn(turn)
	}
	return d.appendRun(stretches, run)
}

// at is the integral of the velocity up to a time within the step.
func (r *residual) at(time float64) plane.Vec { return r.drifted.Add(r.velocity.Scale(time - r.start)) }

// appendRun sums steps that follow each other with no gap. A very long run counts as several
// stretches, so that even a single track has a standard error.
func (d *drift) appendRun(stretches [][]lagSum, run []residual) [][]lagSum {
	const longestStretch = 2048
	for first := 0; first < len(run); first += longestStretch {
		var sums []lagSum
		for _, lag := range d.lags {
			if run[first].start+lag > run[len(run)-1].start+run[len(run)-1].length {
				break
			}
			sums = append(sums, sumLag(run[first:], min(longestStretch, len(run)-first), lag))
		}
		stretches = append(stretches, sums)
	}
	return stretches
}

// sumLag sums over the first origins steps of a run.
func sumLag(run []residual, origins int, lag float64) (sum lagSum) {
	later := 0
	for i := range origins {
		r := &run[i]
		middle := r.start + r.length/2
		for ; later < len(run) && run[later].start+run[later].length < middle+lag; later++ {
		}
		if later == len(run) {
			break
		}
		if !r.counts {
			continue
		}
		v, moved := r.velocity.Turn(r.compass), run[later].at(middle+lag).Sub(r.at(middle)).Turn(r.compass)
		if lag == 0 {
			moved = v
		}
		product := plane.Sym{XX: v.X * moved.X, XY: (v.X*moved.Y + v.Y*moved.X) / 2, YY: v.Y * moved.Y}
		sum = lagSum{sum.steps + 1, sum.time + r.length, sum.product.Add(product.Scale(r.length))}
	}
	return sum
}
