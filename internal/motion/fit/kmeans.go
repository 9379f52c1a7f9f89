package fit

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/simd"
)

// A Clustering says what the fields are at the start of a run.
type Clustering struct {
	// Routes is whether whole tracks are labelled, by where they end and their mean velocity.
	// Otherwise each step is, by its smoothed velocity.
	Routes bool
	// Accelerations is the weight, beside that velocity, of the log sizes of the step's acceleration along
	// and across its heading.
	Accelerations float64
	// SpeedPower, if set, has steps labelled by that power of their speed instead, and with the weight of Turns, by
	// the cosine of their turn.
	SpeedPower, Turns float64
}

// byAcceleration gives fields that are regimes, such as cruising or turning, whichever way a track heads.
// They can forecast a step well, and make no map.
var byAcceleration = Clustering{Accelerations: 10}

// KMeans labels steps for the first iterations, by the nearest of some centres.
type KMeans struct {
	Clustering
	// Speed is a brisk one, which makes velocities comparable with places.
	Speed   float64
	Centres []phase
}

// A phase is a point in phase space, on scales at which a brisk speed is one, and the grid gridWidth wide.
type phase struct{ Velocity, Place, Acceleration plane.Vec }

const gridWidth = 3

func (p phase) squaredDistance(q phase) float64 {
	a, b := p.Velocity.Sub(q.Velocity), p.Place.Sub(q.Place)
	c := p.Acceleration.Sub(q.Acceleration)
	return a.Dot(a) + b.Dot(b) + c.Dot(c)
}

func (p phase) toward(q phase, share float64) phase {
	return phase{p.Velocity.Toward(q.Velocity, share), p.Place.Toward(q.Place, share), p.Acceleration.Toward(q.Acceleration, share)}
}

// logAcceleration has the log sizes of a row's change of velocity, along and across the heading.
func logAcceleration[F simd.Float](b *kernel.Batch[F], row int) plane.Vec {
	velocity, least := b.Velocity(row), feature.LeastSize(b.Floor(row))
	change := plane.Vec{X: 1, Y: 1}.Scale(velocity.Norm() * feature.FirstAcceleration)
	if row >= b.Heads {
		before := b.Velocity(b.Previous(row))
		change = velocity.Sub(before).Turn(feature.DirectionOf(before).Mirror())
	}
	return plane.Vec{X: math.Log(math.Abs(change.X) + least), Y: math.Log(math.Abs(change.Y) + least)}
}

// behaviourOf has a row's speed, by the Box-Cox transform, and the cosine of its turn.
func behaviourOf[F simd.Float](b *kernel.Batch[F], row int, start *KMeans) plane.Vec {
	velocity, cosine := b.Velocity(row), 0.0
	if row >= b.Heads {
		cosine = feature.DirectionOf(velocity).Dot(feature.DirectionOf(b.Velocity(b.Previous(row))))
	}
	speed := min(velocity.Norm(), 3*start.Speed)
	return plane.Vec{X: math.Pow(speed, start.SpeedPower) / start.SpeedPower, Y: start.Turns * cosine}
}

// phasesOf returns those of a batch's steps or tracks, and the one that each row has.
func phasesOf[F simd.Float](b *kernel.Batch[F], g *grid.Grid, start *KMeans) (phases []phase, of []int) {
	of = make([]int, b.Len())
	var steps []float64
	for _, index := range b.Order() {
		row := int(index)
		velocity, first := b.Velocity(row), row < b.Heads
		velocity = velocity.Scale(1 / max(start.Speed, velocity.Norm()/3))
		if first || !start.Routes {
			if !first {
				velocity = phases[of[b.Previous(row)]].Velocity.Toward(velocity, feature.SmoothingRate)
			}
			of[row] = len(phases)
			phases, steps = append(phases, phase{Velocity: velocity}), append(steps, 0)
		} else {
			of[row] = of[b.Previous(row)]
		}
		if start.SpeedPower > 0 {
			phases[of[row]] = phase{Velocity: behaviourOf(b, row, start)}
		}
		if start.Accelerations > 0 {
			phases[of[row]].Acceleration = logAcceleration(b, row).Scale(start.Accelerations)
		}
		if i, node := of[row], b.Node(row); start.Routes {
			steps[i]++
			east, north := b.InCell(row)
			place := plane.Vec{X: float64(node%g.Columns) + float64(east), Y: float64(node/g.Columns) + float64(north)}
			phases[i] = phase{Velocity: phases[i].Velocity.Toward(velocity, 1/steps[i]), Place: place.Scale(gridWidth / float64(max(g.Columns, g.Rows)-1))}
		}
	}
	return phases, of
}

func (k *KMeans) nearest(p phase) (index int) {
	least := math.Inf(1)
	for i, centre := range k.Centres {
		if d := centre.squaredDistance(p); d < least {
			index, least = i, d
		}
	}
	return index
}

// holdLabels replaces a batch's densities by ones that all but fix each step's field.
func holdLabels[F simd.Float](c *kernel.Chain[F], b *kernel.Batch[F], g *grid.Grid, start *KMeans) {
	phases, of := phasesOf(b, g, start)
	labels := make([]int, len(phases))
	for i, p := range phases {
		labels[i] = start.nearest(p)
	}
	for row, i := range of {
		density := c.Density(row)
		for k := range density {
			density[k] = 1e-9
		}
		density[labels[i]] = 1
	}
}

// newKMeans is Lloyd's algorithm on some of the data. Where tracks are too few to be told apart by
// their routes, it clusters steps.
func newKMeans[F simd.Float](data *Memory[F], scales *model.Scales, spec *model.Spec, by Clustering, rng *rand.Rand) *KMeans {
	start := &KMeans{Clustering: by, Speed: math.Sqrt(scales.Diffuse)}
	const examined, rounds = 2000, 10
	var phases []phase
	for _, batch := range slices.Concat(data.Chunks...) {
		if len(phases) < 10*examined {
			more, _ := phasesOf(&batch, &spec.Grid, start)
			phases = append(phases, more...)
		}
	}
	if by.Routes && len(phases) < 2*spec.Fields {
		return newKMeans(data, scales, spec, Clustering{}, rng)
	}
	rng.Shuffle(len(phases), func(i, j int) { phases[i], phases[j] = phases[j], phases[i] })
	phases = phases[:min(len(phases), examined)]

	// k-means++: each centre is drawn in proportion to the squared distance from those before it.
	cumulative, distances := make([]float64, len(phases)), slices.Repeat([]float64{1e9}, len(phases))
	for range spec.Fields {
		total := 0.0
		for i, d := range distances {
			total += d
			cumulative[i] = total
		}
		chosen, _ := slices.BinarySearch(cumulative, total*rng.Float64())
		start.Centres = append(start.Centres, phases[chosen])
		for i, p := range phases {
			distances[i] = min(distances[i], p.squaredDistance(phases[chosen]))
		}
	}
	for range rounds {
		means, counts := slices.Clone(start.Centres), make([]float64, spec.Fields)
		for _, p := range phases {
			k := start.nearest(p)
			counts[k]++
			means[k] = means[k].toward(p, 1/counts[k])
		}
		start.Centres = means
	}
	return start
}
