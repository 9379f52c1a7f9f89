package main

import (
	"slices"

	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/simd/gen"
)

func init() {
	defineWithHeading("paths", "pathStep", "paths []F, draws []F, shared []F, blocks int, sphere bool", []gen.Precision{gen.Single}, func(k kernel) {
		shared, draws := k.Floats("shared"), k.Floats("draws")
		// Each stage is a loop of its own, short enough for the processor to overlap its turns.
		stage := func(body func(pathStep)) {
			eachPath(k, func(p pathRows, _ gen.Int) { body(pathStep{k, p, shared}) }, func() {})
		}
		stage(pathStep.findLogScale)
		if k.heading {
			stage(pathStep.addHeadingMean)
			stage(pathStep.stretchNoise)
		}
		stage(pathStep.findRoot)
		eachPath(k, func(p pathRows, lane gen.Int) { pathStep{k, p, shared}.drawNoise(pathRows{draws.Index(lane)}) },
			func() { draws.Advance(k.N(slot.Draw * slot.BlockPaths)) })
		stage(pathStep.findVelocity)
		stage(pathStep.updatePast)
		k.If("sphere", func() {
			stage(pathStep.followGreatCircle)
			stage(pathStep.turnCompass)
		})
		stage(pathStep.move)
	})
}

// A pathStep writes one step of a vector of paths. It is model.Path.Extend, across lanes.
type pathStep struct {
	k kernel
	pathRows
	shared gen.Pointer
}

func (f pathStep) common(i int) gen.Vector { return f.shared.At(i).Broadcast() }

// combination is the sum of the weighted pairs. Weights of zero and one cost nothing.
func (f pathStep) combination(weights [2]float64, pairs [2]pair) (sum pair) {
	for i, term := range pairs {
		if weights[i] == 0 {
			continue
		}
		if weights[i] != 1 {
			term = term.times(f.k.Const(weights[i]))
		}
		if sum.x.Kernel() != nil {
			term = sum.plus(term)
		}
		sum = term
	}
	return sum
}

// covariate is feature.Past.Covariate.
func (f pathStep) covariate(c int, speed gen.Vector) gen.Vector {
	covariate, size := feature.Covariates[c], speed
	switch weights := [...]float64{covariate.Velocity, covariate.Smoothed}; {
	case covariate.OfClock != nil:
		return f.common(slot.SharedCovariate + c)
	case covariate.Rate > 0:
		size = f.row(slot.PathAcceleration + c).Load()
		size.AddMul(speed, f.common(slot.SharedAccelerationGuess))
	case weights != [...]float64{1, 0}:
		size = f.combination(weights, [...]pair{f.pair(slot.PathVelocity), f.pair(slot.PathSmoothed)}).length()
	}
	return size.Add(f.common(slot.SharedLeastSize)).LogPositive()
}

// findLogScale leaves it in the first row of the offset, and the log elongation of a heading of full
// weight in the second.
func (f pathStep) findLogScale() {
	speed, log := f.pair(slot.PathVelocity).length(), f.row(slot.PathLogScale).Load()
	var elongation gen.Vector
	if f.k.heading {
		elongation = f.row(slot.PathElongation).Load()
	}
	for c := range f.k.covariates() {
		value := f.covariate(c, speed)
		log.AddMul(value, f.row(slot.PathScaleCoefficient+c).Get())
		if i := slices.Index(feature.ElongationCovariates[:], c); i >= 0 && f.k.heading {
			elongation.AddMul(value, f.row(slot.PathElongation+1+i).Get())
		}
	}
	f.row(slot.PathOffset).Store(f.k.bounded(log, feature.MaxLogScale))
	if f.k.heading {
		f.row(slot.PathOffset + 1).Store(elongation)
	}
}

// direction is that of the last velocity.
func (f pathStep) direction() pair {
	velocity := f.pair(slot.PathVelocity)
	return velocity.times(f.k.Const(1).Div(velocity.length()))
}

// vector is any but the direction.
func (f pathStep) vector(of feature.Vector) pair {
	switch of {
	case feature.Excess:
		return f.pair(slot.PathVelocity).minus(f.pair(slot.PathSmoothed))
	case feature.SlowExcess:
		return f.pair(slot.PathVelocity).minus(f.pair(slot.PathSlow))
	default:
		return f.pair(slot.PathChange + 2*int(of-feature.Change))
	}
}

func (f pathStep) headingWeight() gen.Vector {
	square, least := f.pair(slot.PathVelocity).square(), f.common(slot.SharedLeastSize)
	return square.Div(least.Mul(least).Add(square))
}

// addHeadingMean is feature.Past.SetHeading, with the coefficients. It leaves the direction in the root's rows.
func (f pathStep) addHeadingMean() {
	k, h := f.k, f.direction()
	f.store(slot.PathRoot, h)
	sums := map[feature.Axis]gen.Vector{feature.Along: k.Zero()}
	sums[feature.Across] = k.Zero()
	for i, r := range feature.HeadingRegressors {
		if r.Of == feature.Direction {
			continue
		}
		sums[r.Axis].AddMul(h.on(r.Axis, f.vector(r.Of)), f.row(slot.PathHeadingCoefficient+i).Get())
	}
	shift := pair{sums[feature.Along].Add(f.row(slot.PathHeadingCoefficient).Get()), sums[feature.Across]}
	weight := f.headingWeight()
	f.store(slot.PathMean, shift.times(weight).turned(h).plus(f.pair(slot.PathMean)))
	f.row(slot.PathOffset + 1).Store(weight.Mul(f.row(slot.PathOffset + 1).Get()))
}

// stretchNoise replaces S by G S G.
func (f pathStep) stretchNoise() {
	logs := f.k.logRoots(f.row(slot.PathOffset).Get(), f.row(slot.PathOffset+1).Get())
	root := stretching(f.pair(slot.PathRoot), logs.x.Exp(), logs.y.Exp())
	for i, v := range root.around(sym{f.row(slot.PathNoise).Get(), f.row(slot.PathNoise + 1).Get(), f.row(slot.PathNoise + 2).Get()}) {
		f.row(slot.PathRoot + i).Store(v)
	}
}

// findRoot replaces the noise by the Cholesky factor of the scaled noise.
func (f pathStep) findRoot() {
	k := f.k
	entry := func(i int) gen.Vector { return f.row(slot.PathRoot + i).Get() }
	if !k.heading {
		scale := f.row(slot.PathOffset).Load().Exp()
		entry = func(i int) gen.Vector { return scale.Mul(f.row(slot.PathNoise + i).Get()) }
	}
	first := entry(0).Add(f.common(slot.SharedFloor)).Sqrt()
	below := entry(1).Div(first)
	second := entry(2).Add(f.common(slot.SharedFloor)).Sub(below.Mul(below)).Max(k.Const(0)).Sqrt()
	f.store(slot.PathNoise, pair{first, below})
	f.row(slot.PathNoise + 2).Store(second)
}

// drawNoise adds it to the mean.
func (f pathStep) drawNoise(draw pathRows) {
	k, column := f.k, f.pair(slot.PathNoise)
	second := f.row(slot.PathNoise + 2).Get()
	inverseFreedom, twice := f.row(slot.PathInverseFreedom).Load(), draw.row(slot.DrawExponential).Get().Mul(k.Const(2))
	square := k.Const(0).IfLess(inverseFreedom, inverseFreedom.Mul(twice).Exp().Sub(k.Const(1)).Div(inverseFreedom), twice)
	noise := draw.pair(slot.DrawDirection).times(square.Max(k.Const(0)).Sqrt().Mul(f.common(slot.SharedNoiseFactor)))
	f.store(slot.PathMean, f.pair(slot.PathMean).plus(pair{column.x.Mul(noise.x), column.y.Mul(noise.x).Add(second.Mul(noise.y))}))
}

// findVelocity adds the autoregression to the mean.
func (f pathStep) findVelocity() {
	velocity := pair{f.row(slot.PathMean).Load(), f.row(slot.PathMean + 1).Load()}
	excess := f.pair(slot.PathVelocity).minus(f.pair(slot.PathSmoothed)).times(f.common(slot.SharedFade))
	for r, regressor := range feature.Regressors {
		value := f.combination([...]float64{regressor.Smoothed, regressor.Excess}, [...]pair{f.pair(slot.PathSmoothed), excess})
		for axis, component := range []gen.Vector{value.x, value.y} {
			coefficient := f.pair(slot.PathAutoregression + 2*(2*r+axis))
			velocity.x.AddMul(component, coefficient.x)
			velocity.y.AddMul(component, coefficient.y)
		}
	}
	f.store(slot.PathMean, velocity.times(f.common(slot.SharedMaxSpeed).Div(velocity.length()).Min(f.k.Const(1))))
}

// updatePast is feature.Past.Add, short of the turn. It also replaces the velocity by the step.
func (f pathStep) updatePast() {
	velocity, old := f.pair(slot.PathMean), f.pair(slot.PathVelocity)
	average := func(row, weight int) {
		f.store(row, f.pair(row).plus(velocity.minus(f.pair(row)).times(f.common(weight))))
	}
	change := velocity.minus(old).times(f.common(slot.SharedVelocityWeight))
	f.store(slot.PathVelocity, old.plus(change))
	average(slot.PathSmoothed, slot.SharedSmoothedWeight)
	sizes := [...]gen.Vector{feature.BothAxes: change.length(), feature.Across: {}}
	if f.k.heading {
		average(slot.PathSlow, slot.SharedSlowWeight)
		for lag := feature.Lags - 1; lag > 0; lag-- {
			f.store(slot.PathChange+2*lag, f.pair(slot.PathChange+2*(lag-1)))
		}
		f.store(slot.PathChange, change.times(f.common(slot.SharedChangeWeight)))
		h := f.direction()
		sizes[feature.Along], sizes[feature.Across] = h.dot(change).Abs(), h.cross(change).Abs()
	}
	for c, covariate := range feature.Covariates[:f.k.covariates()] {
		if row := f.row(slot.PathAcceleration + c); covariate.Rate > 0 {
			row.Store(sizes[covariate.Axis].Sub(row.Get()).Mul(f.common(slot.SharedCovariate + c)).Add(row.Get()))
		}
	}
	f.store(slot.PathMean, velocity.times(f.common(slot.SharedIntervals)))
}

// followGreatCircle replaces the step by tan(dlon/2) and sin(dlat), each times the radius. It takes no
// difference of near numbers, so a step of a millimetre survives single precision.
func (f pathStep) followGreatCircle() {
	k, step := f.k, f.pair(slot.PathMean)
	curvature := f.common(slot.SharedCurvature)
	cos, sin := f.row(slot.PathLatitude).Get(), f.row(slot.PathLatitude+1).Get()
	arcSquare := step.times(curvature).square()
	arcCos, chord := cosine(arcSquare), step.times(sinc(arcSquare))
	bent := chord.times(curvature)
	along := pair{arcCos, bent.y}.turned(pair{cos, sin})
	nextCos := pair{along.x, bent.x}.length()
	halfLon := chord.x.Div(nextCos.Add(along.x).Max(k.Const(1e-6)))
	f.store(slot.PathMean, pair{halfLon, chord.y.Sub(sin.Mul(bent.x).Mul(halfLon))})
	// Half the turn of the compass has the tangent tan(dlon/2) sin(mean lat) / cos(dlat/2).
	f.row(slot.PathOffset).Store(halfLon.Mul(curvature).Mul(sin.Add(along.y)).Div(cos.Mul(nextCos).Add(sin.Mul(along.y)).Add(k.Const(1.000001))))
	f.store(slot.PathLatitude, pair{nextCos, along.y})
}

// turnCompass carries the past velocities to the step's end, and makes the step one of longitude and latitude.
func (f pathStep) turnCompass() {
	k, step := f.k, f.pair(slot.PathMean)
	halfTurn := f.row(slot.PathOffset).Get()
	bent := step.times(f.common(slot.SharedCurvature))
	// dlon = 4 atan(u), for u = tan(dlon/4), by a Padé approximant.
	halving := k.Const(1).Div(pair{k.Const(1), bent.x}.length().Add(k.Const(1)))
	u := bent.x.Mul(halving)
	u = u.Mul(u)
	ratio := u.Mul(k.Const(16)).Add(k.Const(60)).Div(u.Mul(k.Const(9)).Add(k.Const(15)))
	f.store(slot.PathMean, pair{step.x.Mul(halving).Mul(ratio), step.y.Mul(arcsineRatio(bent.y.Mul(bent.y)))})

	square := halfTurn.Mul(halfTurn)
	turn := pair{k.Const(1).Sub(square), halfTurn.Mul(k.Const(-2))}.times(k.Const(1).Div(square.Add(k.Const(1))))
	end := slot.PathSlow
	if k.heading {
		end = slot.PathAcceleration
	}
	for row := slot.PathVelocity; row < end; row += 2 {
		f.store(row, f.pair(row).turned(turn))
	}
}

// move takes the step, and finds the new cell. A NaN goes to the first.
func (f pathStep) move() {
	f.store(slot.PathPlace, f.pair(slot.PathPlace).plus(f.pair(slot.PathMean)))
	for axis := range 2 {
		cell := f.common(slot.SharedStart + axis)
		cell.AddMul(f.common(slot.SharedCells+axis), f.row(slot.PathPlace+axis).Get())
		if axis == 0 {
			west, east := f.common(slot.SharedSeam), f.common(slot.SharedSeam+1)
			cell = cell.IfLess(west, cell.Add(east.Sub(west)), east.IfLess(cell, cell.Sub(east.Sub(west)), cell))
		}
		f.row(slot.PathCell + axis).Store(f.k.Const(0).IfLess(cell, cell.Min(f.common(slot.SharedLastCell+axis)), f.k.Const(0)))
	}
}
