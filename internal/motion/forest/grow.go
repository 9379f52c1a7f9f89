package forest

import (
	"context"

	"github.com/covary-go/covary/internal/parallel"
	"github.com/covary-go/covary/internal/stats"
)

// Grow needs an example in every fold.
func Grow(ctx context.Context, d *Design, e *Examples, threads int) (*Forest, error) {
	f := &Forest{Evidence: e.evidence(), ranges: rangesOf(e.Features, d.Features), slots: d.Slots}
	t := &table{width: d.Features, levels: appendLevels(nil, f.ranges, e.Features)}
	t.targets, t.paths = make([]target, len(e.Sources)), make([]uint64, len(e.Sources))
	for row, source := range e.Sources {
		t.targets[row], t.paths[row] = d.targetOf(e, row), pathBit(source)
	}
	var codes []uint16
	trees := make([][]*branch, d.Trees)
	err := parallel.For(ctx, threads, 1+d.Trees, func(_, job int) error {
		if job == 0 {
			f.outcomes, codes = cluster(e, t.targets, t.paths, d.Clusters)
			return nil
		}
		s := &splitter{table: t, rng: stats.NewStream(uint64(job))}
		trees[job-1] = s.grow(e.inBag(job-1), d.Leaves)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, tree := range trees {
		f.addTree(tree, codes)
	}
	f.link()
	return f, nil
}

// inBag lists the examples that a tree is shown.
func (e *Examples) inBag(tree int) []int32 {
	var hidden [Folds]bool
	for fold := range hidden {
		hidden[fold] = OutOfBag(fold).has(tree)
	}
	rows := make([]int32, 0, len(e.Sources))
	for row, source := range e.Sources {
		if !hidden[source.Fold] {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// addTree fills each leaf's slots with the codes of evenly spaced rows.
func (f *Forest) addTree(tree []*branch, codes []uint16) {
	for _, b := range tree {
		if b.low != nil {
			f.nodes = append(f.nodes, node{threshold: b.threshold, feature: b.feature})
			continue
		}
		f.nodes = append(f.nodes, node{feature: leafFeature})
		for slot := range f.slots {
			f.codes = append(f.codes, codes[b.rows[(2*slot+1)*len(b.rows)/(2*f.slots)]])
		}
	}
}

// link finds the roots, and each node's next, from the order of the nodes. A tree ends when every child
// has come. It reports whether the last tree is whole.
func (f *Forest) link() bool {
	var end, code int32
	for i := range f.nodes {
		if int32(i) == end {
			f.roots = append(f.roots, end)
			end++
		}
		if n := &f.nodes[i]; n.feature == leafFeature {
			n.next = code
			code += int32(f.slots)
		} else {
			n.next = end
			end += 2
		}
	}
	return int(end) == len(f.nodes)
}
