package kernel

import (
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/kernel/internal/slot"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/raw"
	"github.com/covary-go/covary/internal/simd"
)

// A Batch is steps along tracks, a row each, laid out for the kernels. The first steps of tracks come
// first, both in the rows and in the order.
type Batch[F simd.Float] struct {
	// Heads counts the first steps.
	Heads int
	// records has stride numbers for each row.
	records []F
	stride  int
	// indices holds, for each row, the south-west node of its cell; then for each the row before it in
	// its track; and then an order of the rows in which each follows that one.
	indices, nodes, previous, order []int32
	lastNode                        int
}

const indicesAStep = 3

// spareRows is how many rows of a Chain follow those of its steps. A step may name one as its
// previous row: the first starts every track, and the second carries on from an earlier batch.
const spareRows = 2

func (b *Batch[F]) split() {
	n := len(b.indices) / indicesAStep
	b.nodes = b.indices[:n]
	b.previous = b.indices[n : 2*n]
	b.order = b.indices[2*n:]
}

// check looks once at every index that the kernels will trust.
func (b *Batch[F]) check() {
	n := b.Len()
	simd.Need(b.records, n*b.stride)
	b.lastNode = 0
	for row, node := range b.nodes {
		if node < 0 || uint(b.previous[row]) >= uint(n+spareRows) || uint(b.order[row]) >= uint(n) {
			panic("kernel: a step's index is out of range")
		}
		b.lastNode = max(b.lastNode, int(node))
	}
}

// Len is the number of rows.
func (b *Batch[F]) Len() int { return len(b.nodes) }

// Node is the south-west corner of a row's cell.
func (b *Batch[F]) Node(row int) int { return int(b.nodes[row]) }

// Previous is the row before this one in its track.
func (b *Batch[F]) Previous(row int) int { return int(b.previous[row]) }

// Order lists the rows so that each follows its previous one.
func (b *Batch[F]) Order() []int32 { return b.order }

// from is the records from a row on.
func (b *Batch[F]) from(row int) []F { return b.records[row*b.stride:] }

// record is the part of a row's that every spec has.
func (b *Batch[F]) record(row int) *[slot.Record]F { return (*[slot.Record]F)(b.from(row)) }

// Velocity is a row's.
func (b *Batch[F]) Velocity(row int) plane.Vec {
	r := b.record(row)
	return plane.Vec{X: float64(r[slot.Velocity]), Y: float64(r[slot.Velocity+1])}
}

// InCell is the share of the way across its cell at which a row starts.
func (b *Batch[F]) InCell(row int) (east, north F) {
	r := b.record(row)
	return r[slot.Basis+1] + r[slot.Basis+3], r[slot.Basis+2] + r[slot.Basis+3]
}

// Floor is a row's variance floor.
func (b *Batch[F]) Floor(row int) float64 { return float64(b.record(row)[slot.Floor]) }

// Duration is a row's, in intervals.
func (b *Batch[F]) Duration(row int) float64 {
	log := b.record(row)[slot.Covariate+feature.LogInterval]
	if log == 0 {
		return 1
	}
	return math.Exp(float64(log))
}

// cellEnd is the first row after from, up to limit, that lies in another cell.
func (b *Batch[F]) cellEnd(from, limit int) int {
	nodes, end := b.nodes[from:limit], 1
	for node := nodes[0]; end+4 <= len(nodes); end += 4 {
		if four := nodes[end : end+4]; (four[0]^node)|(four[1]^node)|(four[2]^node)|(four[3]^node) != 0 {
			break
		}
	}
	for end < len(nodes) && nodes[end] == nodes[0] {
		end++
	}
	return from + end
}

// A Chunk is the batches that one thread sums in its own precision before they join the totals.
type Chunk[F simd.Float] []Batch[F]

// StepBytes is the size of a step in a Chunk[float32].
func StepBytes(spec *model.Spec) int { return 4 * (recordSize(spec) + indicesAStep) }

// recordSize counts the values of any covariates, which come last.
func recordSize(spec *model.Spec) int {
	return withHeading(spec.Heading, slot.Record, slot.HeadingRecord) + spec.EffectTerms()
}

// Bytes is the memory that the chunk holds.
func (c Chunk[F]) Bytes() (total int64) {
	for i := range c {
		total += int64(cap(c[i].records)*raw.Size[F]() + cap(c[i].indices)*raw.Size[int32]())
	}
	return total
}

// Append appends the chunk's memory to dst, as it is.
func (c Chunk[F]) Append(dst []byte) []byte {
	for i := range c {
		dst = append(dst, raw.Bytes([]int32{int32(c[i].Len()), int32(c[i].Heads), int32(c[i].stride)})...)
		dst = append(dst, raw.Bytes(c[i].records)...)
		dst = append(dst, raw.Bytes(c[i].indices)...)
	}
	return dst
}

// ViewChunk returns the chunk that Append made data of. It shares data's memory, and reuses dst's.
func ViewChunk(dst Chunk[float32], data []byte) Chunk[float32] {
	dst = dst[:0]
	for len(data) > 0 {
		header := raw.Take[int32](&data, 3)
		b := Batch[float32]{Heads: int(header[1]), stride: int(header[2])}
		b.records = raw.Take[float32](&data, int(header[0])*b.stride)
		b.indices = raw.Take[int32](&data, int(header[0])*indicesAStep)
		b.split()
		b.check()
		dst = append(dst, b)
	}
	return dst
}
