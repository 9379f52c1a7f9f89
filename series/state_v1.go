package series

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/covary-go/covary/internal/series/mean"
	"github.com/covary-go/covary/internal/series/record"
)

// Version 1 of a state was the filter's memory, in 8-byte words without names. Its sizes are written
// out here, since they must not follow any later change to the filter.

// A v1Reader moves those words into a record.
type v1Reader struct {
	data   []byte
	record record.Record
	short  bool // the words have run out, and zeros stand in
}

func (r *v1Reader) take(n int) []float64 {
	values := make([]float64, n)
	size, err := binary.Decode(r.data, binary.LittleEndian, values)
	r.data = r.data[size:]
	r.short = r.short || err != nil
	return values
}

func (r *v1Reader) word() uint64 { return math.Float64bits(r.take(1)[0]) }

// add appends values to each of the named arrays.
func (r *v1Reader) add(values []float64, names ...string) {
	for _, name := range names {
		r.record[name] = append(r.record[name], values...)
	}
}

// floats reads n numbers for each name in turn.
func (r *v1Reader) floats(n int, names ...string) {
	for _, name := range names {
		r.add(r.take(n), name)
	}
}

// ints reads an integer or a boolean for each name in turn.
func (r *v1Reader) ints(names ...string) {
	for _, name := range names {
		r.add([]float64{float64(int64(r.word()))}, name)
	}
}

// symmetric reads the whole of an n by n matrix whose upper triangle is filled.
func (r *v1Reader) symmetric(name string, n, stride int) {
	data := r.take(n * stride)
	maps.Copy(r.record, record.Save(func(c *record.Codec) { c.Symmetric(name, data, n, stride) }))
}

// migrateV1 is record.Cut for version 1. NewFilter must have accepted the header.
func (h stateHeader) migrateV1(data []byte) (_ record.Record, rest []byte, ok bool) {
	r, d := &v1Reader{data: data, record: record.Record{}}, len(h.Names)
	// Its mean had only the short autoregressions, which are read below. The rest is a new model's.
	for name, values := range record.Save(mean.New(make([]bool, d), h.Options.Mean == ZeroMean).State) {
		if !strings.HasPrefix(name, "mean.") {
			r.record[name] = values
		}
	}
	r.ints("rows", "still_run", "begun")
	r.floats(30*d, "recent_rows")
	for i := range d {
		r.ints("variable.status", "variable.absent", "variable.still_run", "variable.gap", "variable.spanned", "warm_up.count", "copy.source")
		r.floats(1, "variable.last", "variable.level", "copy.slope", "copy.offset")
		r.floats(30, "warm_up.values")
		r.floats(1, "mean.count", "mean.average", "mean.variance", "mean.noise", "mean.shift_size", "mean.shift_noise")
		r.floats(2, "mean.lags", "mean.coefficients")
		r.floats(7, "mean.sums")
		r.ints("mean.known_lags", "mean.shift_rows")
		// It took every lag to be exact, and every variable past its warm-up to have moved on all 30 rows.
		r.add(make([]float64, 3), "mean.lag_covariance")
		r.add([]float64{1}, "spacing.mean")
		r.add([]float64{30 * min(r.record["variable.status"][i], 1)}, "spacing.moves")
		r.add([]float64{0}, "spacing.still_run", "spacing.intermittent")
	}
	held, returns := r.word(), r.word()
	if returns > 2500 {
		return nil, nil, false
	}
	if held != 0 {
		r.floats(d, "portfolio.weights")
		r.floats(int(returns), "portfolio.returns")
	}
	switch h.Options.Method {
	case Adaptive:
		r.adaptive(d)
	case Walk:
		r.walk(d, h.Options)
	case EWMA:
		r.ints("ewma.rows")
		r.symmetric("ewma.moments", d, d)
		r.floats(d, "ewma.floors")
	}
	return r.record, r.data, !r.short
}

func (r *v1Reader) adaptive(d int) {
	padded := func(n int, name string) { r.add(r.take((n + 7) / 8 * 8)[:n], name) }
	padded(23, "hyper.offset")
	r.symmetric("hyper.covariance", 23, 24)
	for range d {
		r.floats(1, "scale.origin", "scale.long_run_variance", "scale.least_extreme", "scale.log", "scale.value", "scale.floor")
		r.ints("scale.age", "scale.still_run", "scale.extreme_run")
		r.floats(3, "scale.terms")
		r.floats(33, "scale.sensitivity")
	}
	r.floats(3, "scale.step_covariance")
	r.ints("shape.rows", "shape.pending")
	r.floats(7, "shape.weights")
	padded(d, "shape.leading")
	r.floats(7*d*(d+1)/2, "shape.targets")
	r.floats(d*(d+1)/2, "shape.moments", "shape.gradient")
	r.floats(3, "stretch")
	r.floats(13, "calibration")
	padded(d, "jump.intensity")
	padded(d, "jump.size")
	r.ints(slices.Repeat([]string{"scale.started"}, d)...)
	// It knew of no autocorrelation, and of no intermittent variable.
	r.add([]float64{1, 0, 0}, "autocorrelation.products")
	r.add(make([]float64, 2*d), "autocorrelation.lags")
	r.add(make([]float64, d), "intermittent.rows", "intermittent.spacing", "intermittent.variance")
	r.add(make([]float64, 4*d), "intermittent.averages", "intermittent.log_likelihoods")
	// Its long-run covariance starts now, from the variances.
	r.add([]float64{0}, "long_run.rows", "long_run.pending", "long_run.squared_weights")
	for i, variance := range r.record["scale.long_run_variance"] {
		r.add(append(make([]float64, i), variance), "long_run.average")
	}
	r.add(make([]float64, d*(d+1)/2), "long_run.moments")
}

func (r *v1Reader) walk(d int, o Options) {
	entries := d * (d + 1) / 2
	if graph, _ := graphOf(d, o.Graph); graph != nil {
		entries = d + len(graph.Edges())
	}
	step := 2 + entries + 1 // hyperparameters, direction and log likelihood
	if o.Walk.Mechanism != Resolvent {
		step += 2
	}
	if o.Walk.LearnGraph {
		step += 4
	}
	// The particles came in blocks of 32, each with a row for each of these names.
	rows := func(count int, name string) []string { return slices.Repeat([]string{name}, count) }
	names := slices.Concat(rows(entries, "particle.matrix"), rows(2, "particle.hyperparameters"),
		rows(entries*min(o.Walk.MoveDepth, 1), "window.start"), rows(step*o.Walk.MoveDepth, "window.steps"))
	particles := cmp.Or(o.Walk.Particles, 2048)

	r.ints("walk.steps", "window.length")
	r.floats(1, "window.beta")
	population := r.take((particles + 31) / 32 * 32 * len(names))
	for row, name := range names {
		for block := range slices.Chunk(population, 32*len(names)) {
			r.add(block[32*row:][:32], name)
		}
	}
	r.floats(particles, "particle.log_weight", "particle.weight")
	r.floats(d, "walk.scale")
	r.floats(o.Walk.MoveDepth*d, "window.rows")
	for range d {
		r.ints("walk.absence", "walk.still_run", "walk.moving")
	}
}
