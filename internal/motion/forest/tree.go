package forest

import "container/heap"

// A branch is a node of a growing tree, with the split that it would take.
type branch struct {
	rows []int32
	split
	low, high *branch
}

// grow makes a tree of at most that many leaves, and lists its nodes in breadth-first order. It goes best
// first, so that the leaves are spent where they gain most. It reorders the rows.
func (s *splitter) grow(rows []int32, leaves int) []*branch {
	var open frontier
	sprout := func(rows []int32) *branch {
		b := &branch{rows: rows, split: s.choose(rows)}
		if b.gain > 0 {
			heap.Push(&open, b)
		}
		return b
	}
	nodes := []*branch{sprout(rows)}
	for ; leaves > 1 && len(open) > 0; leaves-- {
		b := heap.Pop(&open).(*branch)
		low := s.partition(b.rows, b.split)
		b.low = sprout(b.rows[:low])
		b.high = sprout(b.rows[low:])
	}
	for i := 0; i < len(nodes); i++ {
		if b := nodes[i]; b.low != nil {
			nodes = append(nodes, b.low, b.high)
		}
	}
	return nodes
}

// A frontier is a heap of branches, with the greatest gain on top.
type frontier []*branch

func (f *frontier) Len() int           { return len(*f) }
func (f *frontier) Less(i, j int) bool { return (*f)[i].gain > (*f)[j].gain }
func (f *frontier) Swap(i, j int)      { (*f)[i], (*f)[j] = (*f)[j], (*f)[i] }
func (f *frontier) Push(b any)         { *f = append(*f, b.(*branch)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
