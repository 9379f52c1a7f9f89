package lanes

import "encoding/binary"

// A bitSet has a bit for each index under its size.
type bitSet struct {
	size  int
	words []uint64
}

func newBitSet(size int) bitSet { return bitSet{size, make([]uint64, (size+63)/64)} }

func (b bitSet) has(i int) bool { return b.words[i/64]>>(i%64)&1 != 0 }

func (b bitSet) add(i int) { b.words[i/64] |= 1 << (i % 64) }

// runs gives varints for the lengths of the runs of indices that are out and in by turns, up to the last that is in.
func (b bitSet) runs() (runs []byte) {
	start, wasIn := 0, false
	for i := range b.size + 1 {
		if isIn := i < b.size && b.has(i); isIn != wasIn {
			runs = binary.AppendUvarint(runs, uint64(i-start))
			start, wasIn = i, isIn
		}
	}
	return runs
}

// addRuns reports whether they fit.
func (b bitSet) addRuns(runs []byte) bool {
	for start, isIn := 0, false; len(runs) > 0; isIn = !isIn {
		length, size := binary.Uvarint(runs)
		if size <= 0 || length > uint64(b.size-start) {
			return false
		}
		for i := start; isIn && i < start+int(length); i++ {
			b.add(i)
		}
		start += int(length)
		runs = runs[size:]
	}
	return true
}
