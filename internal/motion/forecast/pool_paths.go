package forecast

import (
	"math"
	"math/rand/v2"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/infer"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/track"
)

// A pairing pools whole paths. Each is drawn towards the analogue that ends nearest to it, with the gain that
// moves the median, so the branches of a fork stay apart. It is then scaled about the pooled median.
type pairing struct {
	isReady bool
	// last is the last step that has analogues, or -1. There, lead is their mean less that of the paths.
	last int
	lead plane.Vec
	// scales put 90% of the pooled paths in each step's ellipse.
	scales []float64
	// The rest is scratch space.
	path               []plane.Vec
	distances, weights []float64
}

// pair pools a path in place. It has an offset from the fields' median for each step.
func (p *pooling) pair(path []plane.Vec) {
	last := p.pairing.last
	if last < 0 {
		return
	}
	end := path[last].Add(p.pairing.lead)
	nearest, least := 0, math.Inf(1)
	for i, offset := range p.steps[last].analogues {
		if distance := offset.Sub(end).Norm(); distance < least {
			nearest, least = i, distance
		}
	}
	var pull plane.Vec
	for step := range path {
		s := &p.steps[step]
		if step <= last {
			pull = s.gain(s.analogues[nearest].Sub(path[step]))
		}
		path[step] = path[step].Add(pull.Scale(s.weight))
	}
}

// poolPath is pair, and then the scaling. It follows preparePairing.
func (p *pooling) poolPath(path []plane.Vec) {
	p.pair(path)
	for step := range path {
		path[step] = p.steps[step].shift().Toward(path[step], p.pairing.scales[step])
	}
}

// preparePairing learns the lead and the scales from the spread's paths, once for each Predict.
func (w *Workspace) preparePairing(unit float64) {
	p, pairing := &w.pooling, &w.pooling.pairing
	if pairing.isReady {
		return
	}
	pairing.isReady = true
	steps, count := len(p.steps), len(p.weights)/len(p.steps)
	offset := func(step, path int) plane.Vec {
		both := p.paths[2*step*count:]
		return plane.Vec{X: float64(both[path]), Y: float64(both[count+path])}.Sub(w.centres[step].offset).Scale(unit)
	}
	pairing.last = -1
	for pairing.last+1 < steps && p.steps[pairing.last+1].analogues != nil {
		pairing.last++
	}
	if last := pairing.last; last >= 0 {
		var sum plane.Vec
		total := 0.0
		for path, weight := range p.weights[last*count:][:count] {
			sum = sum.Add(offset(last, path).Scale(float64(weight)))
			total += float64(weight)
		}
		pairing.lead = stats.SpatialMedian(p.steps[last].analogues, 0).Sub(sum.Scale(1 / total))
	}
	pairing.path, pairing.distances = resized(pairing.path, steps), resized(pairing.distances, steps*count)
	for path := range count {
		for step := range steps {
			pairing.path[step] = offset(step, path)
		}
		p.pair(pairing.path)
		for step, pooled := range pairing.path {
			s := &p.steps[step]
			pairing.distances[step*count+path] = s.covariance().Inverse().Dot(pooled.Sub(s.shift()).Outer())
		}
	}
	p.setScales(count)
}

// setScales follows from the squared distances of that many paths at each step.
func (p *pooling) setScales(count int) {
	pairing := &p.pairing
	pairing.scales = pairing.scales[:0]
	for step := range p.steps {
		total := 0.0
		pairing.weights = pairing.weights[:0]
		for _, weight := range p.weights[step*count:][:count] {
			pairing.weights = append(pairing.weights, float64(weight))
			total += float64(weight)
		}
		square := stats.SelectWeighted(pairing.distances[step*count:][:count], pairing.weights, total*9/10)
		pairing.scales = append(pairing.scales, min(p.steps[step].r90/math.Sqrt(square), maxFactor))
	}
}

// PooledSample is Sample, pooled as the prediction was.
func (f *Forecaster) PooledSample(dst []track.Point, w *Workspace, from *infer.State, times []float64, rng *rand.Rand) []track.Point {
	dst = f.Sample(dst, w, from, times, rng)
	if len(w.pooling.steps) == 0 {
		return dst
	}
	w.preparePairing(f.Scales.Unit)
	chart, path := f.Scales.Chart, w.pooling.pairing.path
	points := dst[len(dst)-len(times):]
	for step, p := range points {
		path[step], _ = chart.Displacement(w.centres[step].place, chart.In(model.PlaceOf(p)))
	}
	w.pooling.poolPath(path)
	for step, offset := range path {
		place, _ := chart.Move(w.centres[step].place, offset)
		points[step] = f.Scales.Point(w.pooling.inLane(step, place), points[step].T)
	}
	return dst
}

// poolClustered pools the paths that are about to be clustered.
func (w *Workspace) poolClustered(unit float64) {
	w.preparePairing(unit)
	path := w.pooling.pairing.path
	for i := range w.clusters.paths {
		for step := range path {
			xs, ys := w.clusters.places(step)
			path[step] = plane.Vec{X: float64(xs[i]), Y: float64(ys[i])}.Sub(w.centres[step].offset).Scale(unit)
		}
		w.pooling.poolPath(path)
		for step, offset := range path {
			xs, ys := w.clusters.places(step)
			offset = offset.Scale(1 / unit).Add(w.centres[step].offset)
			xs[i], ys[i] = float32(offset.X), float32(offset.Y)
		}
	}
}
