package em

// schedule lists the steps that are not first, each after the one before it in its track. It stays
// in a cell while it can, so that the cell's switching stays in cache, and takes the tracks there in
// turn, so that the processor can overlap their recursions.
func (s *stage[F]) schedule(dst []int32, nodes int) []int32 {
	// Each cell has a queue of steps that are ready, linked through next.
	type queue struct{ head, tail, length int32 }
	queues, next := make([]queue, nodes), make([]int32, len(s.nodes))
	var cells []int32
	release := func(step int32) {
		if step++; int(step) == len(s.nodes) || s.previous[step] == noStep {
			return
		}
		q := &queues[s.nodes[step]]
		if q.length++; q.length == 1 {
			q.head, cells = step, append(cells, s.nodes[step])
		} else {
			next[q.tail] = step
		}
		q.tail = step
	}
	for step, previous := range s.previous {
		if previous == noStep {
			release(int32(step))
		}
	}
	for i := 0; i < len(cells); i++ {
		q := &queues[cells[i]]
		// A track that is alone takes one step, and waits for company.
		for first := true; q.length > 1 || first && q.length > 0; first = false {
			step := q.head
			q.head, q.length, dst = next[step], q.length-1, append(dst, step)
			release(step)
		}
		if q.length > 0 {
			cells = append(cells, cells[i])
		}
	}
	return dst
}
