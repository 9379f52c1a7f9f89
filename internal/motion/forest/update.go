package forest

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/stats"
)

// IsOutweighed reports whether a forest is better grown afresh, from new examples that can grow one and that
// say far more than the share of its evidence that is kept.
func (f *Forest) IsOutweighed(e *Examples, keep float64) bool {
	return e.FillsFolds() && e.evidence() > 4*keep*f.Evidence
}

// Update keeps the trees, and gives their leaves new outcomes. A slot takes a new example of its leaf with
// their share of the leaf's evidence, so a leaf that none falls in stays as it was. The outcomes that are
// then in use are clustered again, which keeps the forest's size.
func (f *Forest) Update(d *Design, e *Examples, keep float64) *Forest {
	all := &joined{List: f.outcomes, added: e}
	targets, paths := []target(nil), []uint64(nil)
	// Each slot has a row of all, and then its index among those in use.
	rows, indices := f.redraw(e), slices.Repeat([]int{-1}, len(f.outcomes)+len(e.Sources))
	for slot, row := range rows {
		if indices[row] < 0 {
			indices[row] = len(all.rows)
			all.rows = append(all.rows, row)
			targets = append(targets, d.targetOf(all, indices[row]))
			paths = append(paths, all.paths(row))
		}
		rows[slot] = indices[row]
	}
	updated := *f
	updated.Evidence = keep*f.Evidence + e.evidence()
	var codes []uint16
	updated.outcomes, codes = cluster(all, targets, paths, d.Clusters)
	updated.codes = make([]uint16, len(rows))
	for slot, index := range rows {
		updated.codes[slot] = codes[index]
	}
	return &updated
}

// Refilled has the same trees, with outcomes from all the examples that they were grown for. It predicts a
// little better, and has no fold out of bag.
func (f *Forest) Refilled(d *Design, e *Examples) *Forest {
	emptied := *f
	emptied.Evidence = 0
	return emptied.Update(d, e, 0)
}

// redraw gives each slot an old outcome, or a new example, which are numbered after those. It is reservoir
// sampling, in which a leaf's old evidence is taken to be the mean leaf's.
func (f *Forest) redraw(e *Examples) []int {
	rows, added := make([]int, len(f.codes)), make([]float64, len(f.codes))
	for slot, code := range f.codes {
		rows[slot] = int(code)
	}
	old := f.Evidence * float64(len(f.roots)*f.slots) / float64(len(f.codes))
	rng, levels := stats.NewStream(math.Float64bits(f.Evidence)), appendLevels(nil, f.ranges, e.Features)
	for _, root := range f.roots {
		for row, source := range e.Sources {
			leaf := f.leaf(root, levels[row*len(f.ranges):])
			added[leaf] += e.Weight
			for slot := range f.slots {
				if rng.Float64()*(source.Kept*old+added[leaf]) < e.Weight {
					rows[leaf+slot] = len(f.outcomes) + row
				}
			}
		}
	}
	return rows
}

// joined is the Outcomes of some rows, which number those of a list and then those of added examples.
type joined struct {
	List
	added *Examples
	rows  []int
}

func (j *joined) locate(index int) (Outcomes, int) {
	row := j.rows[index]
	if row < len(j.List) {
		return &j.List, row
	}
	return j.added, row - len(j.List)
}

func (j *joined) Len(index int) int {
	outcomes, row := j.locate(index)
	return outcomes.Len(row)
}

func (j *joined) At(index, pair int) plane.Vec {
	outcomes, row := j.locate(index)
	return outcomes.At(row, pair)
}

// paths has every bit for an old outcome, which is a median already and may stand alone.
func (j *joined) paths(row int) uint64 {
	if row < len(j.List) {
		return math.MaxUint64
	}
	return pathBit(j.added.Sources[row-len(j.List)])
}
