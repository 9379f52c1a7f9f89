package forest

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/covary-go/covary/internal/linalg/plane"
)

// Packed is a forest as a model file has it, with its bytes in base64.
type Packed struct {
	Evidence float64 `json:"evidence"`
	// Ranges has a low and a scale for each feature. Its level is (value - low) scale, from 0 to 65535.
	Ranges [][2]float64 `json:"ranges"`
	Slots  int          `json:"slots"`
	// Nodes has each tree's, breadth first. A split is a byte of 128 plus its feature, and two for its
	// threshold. A leaf is two bytes for each slot, with the index of an outcome. The high byte comes first.
	Nodes []byte `json:"nodes"`
	// Outcomes has each one's length, and then each pair less the one before, all as signed varints.
	Outcomes []byte `json:"outcomes"`
}

const splitMark = 128

// Pack loses nothing.
func (f *Forest) Pack() Packed {
	p := Packed{Evidence: f.Evidence, Slots: f.slots}
	for _, r := range f.ranges {
		p.Ranges = append(p.Ranges, [2]float64{r.low, r.scale})
	}
	for _, n := range f.nodes {
		if n.feature != leafFeature {
			p.Nodes = binary.BigEndian.AppendUint16(append(p.Nodes, splitMark+n.feature), n.threshold)
			continue
		}
		for _, code := range f.codes[n.next:][:f.slots] {
			p.Nodes = binary.BigEndian.AppendUint16(p.Nodes, code)
		}
	}
	for _, outcome := range f.outcomes {
		p.Outcomes = binary.AppendVarint(p.Outcomes, int64(len(outcome)))
		var last plane.Vec
		for _, pair := range outcome {
			p.Outcomes = binary.AppendVarint(p.Outcomes, int64(pair.X-last.X))
			p.Outcomes = binary.AppendVarint(p.Outcomes, int64(pair.Y-last.Y))
			last = pair
		}
	}
	return p
}

// ErrDamaged occurs when a packed forest is not one that Pack could have made.
var ErrDamaged = errors.New("its forest is damaged")

// Unpack checks everything, given the number of features and the bounds on an outcome's length.
func (p *Packed) Unpack(features, shortest, longest int) (*Forest, error) {
	const maxSlots, maxBytes = 16, 1 << 26
	if len(p.Ranges) != features || p.Slots < 1 || p.Slots > maxSlots || !(p.Evidence > 0 && p.Evidence < 1e100) || len(p.Nodes) > maxBytes {
		return nil, ErrDamaged
	}
	f := &Forest{Evidence: p.Evidence, slots: p.Slots}
	for _, r := range p.Ranges {
		f.ranges = append(f.ranges, valueRange{r[0], r[1]})
	}
	if !f.readOutcomes(p.Outcomes, shortest, longest) || !f.readNodes(p.Nodes) || !f.link() || len(f.roots) == 0 || len(f.roots) > MaxTrees {
		return nil, ErrDamaged
	}
	return f, nil
}

func (f *Forest) readOutcomes(data []byte, shortest, longest int) bool {
	// Past the end of the data, and for a number that is too long, next is NaN.
	next := func() float64 {
		number, size := binary.Varint(data)
		if size <= 0 {
			return math.NaN()
		}
		data = data[size:]
		return float64(number)
	}
	for len(data) > 0 {
		length := next()
		if !(length >= float64(shortest) && length <= float64(longest)) || len(f.outcomes) == maxOutcomes {
			return false
		}
		outcome := make(Outcome, int(length))
		var pair plane.Vec
		for i := range outcome {
			pair.X += next()
			pair.Y += next()
			outcome[i] = pair
			if !(math.Abs(pair.X)+math.Abs(pair.Y) <= 2*largest) {
				return false
			}
		}
		f.outcomes = append(f.outcomes, outcome)
	}
	return true
}

func (f *Forest) readNodes(data []byte) bool {
	const splitSize = 3
	leaves := len(data)/(splitSize+2*f.slots) + MaxTrees
	f.nodes, f.codes = make([]node, 0, 2*leaves), make([]uint16, 0, leaves*f.slots)
	for len(data) > 0 {
		if data[0] >= splitMark {
			if len(data) < splitSize || int(data[0]-splitMark) >= len(f.ranges) {
				return false
			}
			f.nodes = append(f.nodes, node{threshold: binary.BigEndian.Uint16(data[1:]), feature: data[0] - splitMark})
			data = data[splitSize:]
			continue
		}
		f.nodes = append(f.nodes, node{feature: leafFeature})
		for range f.slots {
			if len(data) < 2 || int(binary.BigEndian.Uint16(data)) >= len(f.outcomes) {
				return false
			}
			f.codes = append(f.codes, binary.BigEndian.Uint16(data))
			data = data[2:]
		}
	}
	return true
}
