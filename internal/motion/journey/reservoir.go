package journey

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/stats"
)

// A Reservoir is a bounded sample, in an order that says nothing of tracks or of time.
type Reservoir[T keyed] struct {
	Items []T
	// Weight is how many each item stands for.
	Weight float64
}

// Total is how many the items stand for.
func (r Reservoir[T]) Total() float64 { return r.Weight * float64(len(r.Items)) }

// A keyed value has a hash of its contents.
type keyed interface{ key(salt uint64) uint64 }

// pool joins a share of one reservoir to another. Each is thinned to the weight that they will have in common.
func pool[T keyed](old Reservoir[T], keep float64, added Reservoir[T], limit int) Reservoir[T] {
	old.Weight *= keep
	total := old.Total() + added.Total()
	pooled := Reservoir[T]{Weight: max(old.Weight, added.Weight, total/float64(limit), 1)}
	// With one order for every update, the items that survived once would always survive.
	salt := math.Float64bits(total)
	for _, r := range []Reservoir[T]{old, added} {
		count := int(math.Round(float64(len(r.Items)) * r.Weight / pooled.Weight))
		pooled.Items = append(pooled.Items, shuffled(r.Items, salt)[:count]...)
	}
	pooled.Items = shuffled(pooled.Items, salt+1)
	pooled.Items = slices.Clip(pooled.Items[:min(len(pooled.Items), limit)])
	return pooled
}

func shuffled[T keyed](items []T, salt uint64) []T {
	keys := make([]uint64, len(items))
	for i, item := range items {
		keys[i] = item.key(salt)
	}
	ordered := make([]T, len(items))
	for i, from := range stats.Argsort(len(items), func(i int) uint64 { return keys[i] }) {
		ordered[i] = items[from]
	}
	return ordered
}
