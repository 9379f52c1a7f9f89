package kernel

import (
	"slices"

	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/simd"
)

// Stand-ins for the step before one that is added to a Builder, in the order of the spare rows.
const (
	NoStep      = -1
	EarlierStep = -2 // in an earlier batch
)

// A Builder gathers steps in the order of time, and then lays them out as a Batch. It is reusable.
type Builder[F simd.Float] struct {
	records             []F
	stride, effectTerms int
	nodes, previous     []int32
	// rows says where each step went.
	rows, starts, sequence []int32
}

// Reset forgets the steps, and makes room for that many of a spec's.
func (s *Builder[F]) Reset(spec *model.Spec, steps int) {
	s.stride, s.effectTerms = recordSize(spec), spec.EffectTerms()
	s.records = slices.Grow(s.records[:0], steps*s.stride)
	s.nodes, s.previous = s.nodes[:0], s.previous[:0]
}

// Len counts the steps.
func (s *Builder[F]) Len() int { return len(s.nodes) }

// Row is where a step went in the batch.
func (s *Builder[F]) Row(step int) int { return int(s.rows[step]) }

// Add returns the step's index.
func (s *Builder[F]) Add(step *model.Step, previous int32) int32 {
	var r [slot.HeadingRecord]F
	for i, weight := range step.Basis {
		r[slot.Basis+i] = F(weight)
	}
	for i, regressor := range step.Regressors {
		r[slot.Regressor+i] = F(regressor)
	}
	for i, covariate := range step.Covariates {
		r[slot.Covariate+i] = F(covariate)
	}
	r[slot.Velocity], r[slot.Velocity+1] = F(step.Velocity.X), F(step.Velocity.Y)
	r[slot.Floor] = F(step.Floor)
	size := s.stride - s.effectTerms
	if size == slot.HeadingRecord {
		r[slot.Direction], r[slot.Direction+1] = F(step.Heading.Direction.X), F(step.Heading.Direction.Y)
		for i, regressor := range &step.Heading.Regressors {
			r[slot.HeadingRegressor+i] = F(regressor)
		}
	}
	s.records = append(s.records, r[:size]...)
	for _, value := range step.Exogenous[:s.effectTerms] {
		s.records = append(s.records, F(value))
	}
	s.nodes = append(s.nodes, int32(step.Node))
	s.previous = append(s.previous, previous)
	return int32(len(s.nodes) - 1)
}

// Build lays the steps out in dst's memory. Sequence lists those that are not first, each after its previous.
func (s *Builder[F]) Build(dst *Batch[F], sequence []int32) { s.build(dst, 1, sequence) }

// BuildByCell lays out whole tracks, on a grid of that many nodes, as summing their statistics is fastest.
func (s *Builder[F]) BuildByCell(nodes int) (b Batch[F]) {
	s.schedule(nodes)
	s.build(&b, nodes, s.sequence)
	return b
}

func (s *Builder[F]) build(dst *Batch[F], cells int, sequence []int32) {
	n := s.Len()
	dst.Heads, dst.stride = s.sort(cells), s.stride
	dst.records = slices.Grow(dst.records[:0], len(s.records))[:len(s.records)]
	dst.indices = slices.Grow(dst.indices[:0], indicesAStep*n)[:indicesAStep*n]
	dst.split()
	for i, row := range s.rows {
		copy(dst.from(int(row)), s.records[i*s.stride:][:s.stride])
		dst.nodes[row] = s.nodes[i]
		if before := s.previous[i]; before >= 0 {
			dst.previous[row] = s.rows[before]
		} else {
			dst.previous[row] = int32(n) + NoStep - before
		}
	}
	for row := range dst.Heads {
		dst.order[row] = int32(row)
	}
	for i, step := range sequence {
		dst.order[dst.Heads+i] = s.rows[step]
	}
	dst.check()
}

// sort is a counting sort that gives each step a row: first steps first, and then by node if there
// are cells to sort by.
func (s *Builder[F]) sort(cells int) (heads int) {
	key := func(i int) int {
		node := min(int(s.nodes[i]), cells-1)
		if s.previous[i] == NoStep {
			return node
		}
		return cells + node
	}
	s.starts = append(s.starts[:0], make([]int32, 2*cells+1)...)
	for i := range s.nodes {
		s.starts[key(i)+1]++
	}
	for k := range 2 * cells {
		s.starts[k+1] += s.starts[k]
	}
	heads = int(s.starts[cells])
	s.rows = s.rows[:0]
	for i := range s.nodes {
		s.rows = append(s.rows, s.starts[key(i)])
		s.starts[key(i)]++
	}
	return heads
}

// schedule sets the sequence. It stays in a cell while it can, so that the cell's transitions stay in
// cache, and takes the tracks there in turn, so that the processor can overlap their recursions.
func (s *Builder[F]) schedule(nodes int) {
	// Each cell has a queue of steps that are ready, linked through next.
	type queue struct{ head, tail, length int32 }
	queues, next := make([]queue, nodes), make([]int32, s.Len())
	var cells []int32
	enqueue := func(step int32) {
		if int(step) == s.Len() || s.previous[step] == NoStep {
			return
		}
		q := &queues[s.nodes[step]]
		if q.length == 0 {
			q.head = step
			cells = append(cells, s.nodes[step])
		} else {
			next[q.tail] = step
		}
		q.tail = step
		q.length++
	}
	for step, previous := range s.previous {
		if previous == NoStep {
			enqueue(int32(step) + 1)
		}
	}
	s.sequence = s.sequence[:0]
	for i := 0; i < len(cells); i++ {
		q := &queues[cells[i]]
		// A track that is alone takes one step, and waits for company.
		for first := true; q.length > 1 || first && q.length > 0; first = false {
			step := q.head
			q.head = next[step]
			q.length--
			s.sequence = append(s.sequence, step)
			enqueue(step + 1)
		}
		if q.length > 0 {
			cells = append(cells, cells[i])
		}
	}
}
