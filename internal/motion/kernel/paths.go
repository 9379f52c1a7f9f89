package kernel

import (
	"math"
	"slices"
	"unsafe"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/simd"
	"github.com/covary-go/covary/internal/sphere"
)

// Paths are many sample paths that continue one track, stepped together in single precision. They are
// one thread's space, and may be started again.
type Paths struct {
	*PathTables
	blocks []pathBlock
	states []pathState
	cells  []int32
	// clock has the start's place, and what else the paths share of their histories.
	clock model.History
	// perUnit is the change in the chart's coordinates for a unit of a path's place.
	perUnit float64
	shared  [slot.Shared]float32
	// loaded is the emission whose fields the paths hold.
	loaded    *pathEmission
	distances []float64
	// tilted has a row of transitions for each path of a block, and effects a row of tilts for each member and origin.
	tilted, effects []float32
}

type pathBlock [slot.Path]pathRow

// A pathState is a path's member, the field of its last step, and the index of that field's first node.
type pathState struct{ member, field, nodes int }

func (p *Paths) flat() []float32 {
	return unsafe.Slice(&p.blocks[0][0][0], len(p.blocks)*slot.Path*BlockPaths)
}

// Start puts a path at the end of a track for each uniform number, which picks the field of its last
// step by the filtered probabilities. Those are by member and field. Pairs of paths take the members in
// turn, and their noise is multiplied by a factor.
func (p *Paths) Start(t *PathTables, from *model.History, filtered, uniforms []float64, noiseFactor float64) {
	p.PathTables, p.clock = t, *from
	p.loaded = nil
	p.states = p.states[:0]
	for i, u := range uniforms {
		k := t.spec.Fields
		state := pathState{member: i / 2 % len(t.members), field: k}
		if from.Steps > 0 {
			state.field = model.Categorical(filtered[state.member*k:][:k], u, 0)
		}
		p.states = append(p.states, state)
	}
	p.shared = [slot.Shared]float32{slot.SharedNoiseFactor: float32(noiseFactor)}
	p.perUnit = t.scales.Unit
	latitude := plane.NoTurn
	if t.scales.Chart.Geographic {
		p.shared[slot.SharedCurvature] = float32(t.scales.Unit / sphere.EarthRadius)
		p.perUnit *= 180 / math.Pi / sphere.EarthRadius
		latitude.Y, latitude.X = math.Sincos(from.Place.Y * math.Pi / 180)
	}
	cell := p.locateGrid()
	p.blocks = slices.Grow(p.blocks[:0], len(uniforms)/BlockPaths)[:len(uniforms)/BlockPaths]
	start := [slot.PathOffset]float64{slot.PathLatitude: latitude.X, latitude.Y, slot.PathCell: cell[0], cell[1]}
	vectors := [3 + feature.Lags]plane.Vec{from.Velocity, from.Smoothed, from.Slow}
	copy(vectors[3:], from.Changes[:])
	for i, v := range vectors {
		start[slot.PathVelocity+2*i], start[slot.PathVelocity+2*i+1] = v.X, v.Y
	}
	copy(start[slot.PathAcceleration:], from.Accelerations[:])
	for row, v := range start {
		for i := range BlockPaths {
			p.blocks[0][row][i] = float32(v)
		}
	}
	for b := range p.blocks {
		copy(p.blocks[b][:slot.PathOffset], p.blocks[0][:])
		if t.spec.Design != nil { // or another track's terms could hold a NaN
			clear(p.blocks[b][slot.PathSwitching:slot.PathMean])
		}
	}
}

// locateGrid shares where the grid lies, and returns the cell of the start.
func (p *Paths) locateGrid() (cell [2]float64) {
	const far, inside = 1e9, 1e-4
	g, place := &p.spec.Grid, p.clock.Place
	starts := [...]float64{(place.X - g.Origin.X) / g.Spacing.X, (place.Y - g.Origin.Y) / g.Spacing.Y}
	for axis, spacing := range [...]float64{g.Spacing.X, g.Spacing.Y} {
		last := float64([...]int{g.Columns, g.Rows}[axis]-1) - inside
		p.shared[slot.SharedStart+axis] = float32(min(max(starts[axis], -far), far))
		p.shared[slot.SharedCells+axis] = float32(p.perUnit / spacing)
		p.shared[slot.SharedLastCell+axis] = float32(last)
		cell[axis] = min(max(starts[axis], 0), last)
	}
	west, east := -2*far, 2*far
	if p.scales.Chart.Geographic {
		west, east = (-180-g.Origin.X)/g.Spacing.X, (180-g.Origin.X)/g.Spacing.X
	}
	p.shared[slot.SharedSeam], p.shared[slot.SharedSeam+1] = float32(west), float32(east)
	return cell
}

// Step takes every path on to a time.
func (p *Paths) Step(time float64, draws *Draws) {
	var step model.Step
	scales, clock := p.scales, &p.clock
	scales.Prepare(&step, p.spec, clock, scales.Intervals(time-clock.Time))
	weights := clock.Weights(step.Intervals)
	for i, v := range [...]float64{
		slot.SharedIntervals: step.Intervals, slot.SharedFloor: step.Floor, slot.SharedFade: feature.Fade(step.Intervals),
		slot.SharedLeastSize: scales.LeastSize(), slot.SharedAccelerationGuess: clock.AccelerationGuess(),
		slot.SharedVelocityWeight: weights.Velocity, slot.SharedSmoothedWeight: weights.Smoothed,
		slot.SharedSlowWeight: weights.Slow, slot.SharedChangeWeight: weights.Change,
		slot.SharedMaxSpeed: scales.MaxSpeed / min(step.Intervals, 1),
	} {
		p.shared[i] = float32(v)
	}
	for c, covariate := range step.Covariates {
		if rate := feature.Covariates[c].Rate; rate > 0 {
			covariate = clock.AccelerationWeight(rate)
		}
		p.shared[slot.SharedCovariate+c] = float32(covariate)
	}
	emission := &p.later
	if clock.Steps == 0 {
		emission = &p.initial
	}
	p.cells = slices.Grow(p.cells[:0], len(p.states))[:len(p.states)]
	if p.spec.Tilts(clock.Steps) {
		p.findEffects(&step)
		p.drawTiltedFields(emission, draws.choices)
	} else {
		p.drawFields(emission, draws.choices)
	}
	p.loaded = emission
	p.interpolate(emission)
	noise := draws.noise[:len(p.blocks)]
	flatNoise := unsafe.Slice(&noise[0][0][0], len(noise)*slot.Draw*BlockPaths)
	withHeading(p.spec.Heading, pathStep, pathStepInHeading)(simd.Best, p.flat(), flatNoise, p.shared[:], len(p.blocks), p.shared[slot.SharedCurvature] > 0)
	clock.Time, clock.LogInterval = time, step.LogInterval()
	clock.Steps++
}

// interpolate gives each path the mean and the noise at its place, and uses the cells up.
func (p *Paths) interpolate(emission *pathEmission) {
	nodes, columns := emission.nodes, p.spec.Grid.Columns
	for i, cell := range p.cells {
		if uint(cell) >= uint(max(len(nodes)-columns-1, 0)) {
			panic("kernel: a path is off its table")
		}
		p.cells[i] = cell * slot.PathNodeRoom
	}
	var scratch [BlockPaths * slot.PathNodeRoom]float32
	flatNodes := unsafe.Slice(&nodes[0][0], len(nodes)*slot.PathNodeRoom)
	pathEmissions(simd.Fitting[float32](slot.PathNodeRoom), p.flat(), scratch[:], flatNodes, p.cells, columns*slot.PathNodeRoom, len(p.blocks))
}
