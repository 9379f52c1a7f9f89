package series

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/covary-go/covary/internal/series/record"
)

// ErrCorruptState means that bytes are not a filter's state, or have been damaged.
var ErrCorruptState = errors.New("it is not a filter's state, or is damaged")

const stateVersion = 2

// stateHeader is the first line of a state. A record follows it, and then a CRC-32 of all before.
type stateHeader struct {
	Version int      `json:"version"`
	Names   []string `json:"names"`
	Options Options  `json:"options"`
}

// MarshalBinary returns all that the filter has learned, with its names and options. Its size has
// a bound that does not depend on the number of rows.
func (f *Filter) MarshalBinary() ([]byte, error) {
	data, err := json.Marshal(stateHeader{stateVersion, f.names, f.options})
	if err != nil {
		return nil, err
	}
	data = record.Save(f.state).Append(append(data, '\n'))
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), nil
}

// Restore returns the filter that MarshalBinary saved. It carries on bit for bit as that one would
// have on the same processor. A state from an earlier release keeps all that it has learned. The
// number of threads is as in Options.
func Restore(data []byte, threads int) (*Filter, error) {
	end := len(data) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil, ErrCorruptState
	}
	line, body, _ := bytes.Cut(data[:end], []byte("\n"))
	var header stateHeader
	err := json.Unmarshal(line, &header)
	if header.Version > stateVersion {
		return nil, fmt.Errorf("it has version %d, from a newer covary; this one reads up to version %d", header.Version, stateVersion)
	}
	if err != nil || header.Version < 1 {
		return nil, ErrCorruptState
	}
	header.Options.Threads = threads
	f, err := NewFilter(header.Names, header.Options)
	if err != nil {
		return nil, ErrCorruptState
	}
	read := record.Cut
	if header.Version == 1 {
		read = header.migrateV1
	}
	saved, rest, ok := read(body)
	if !ok || len(rest) > 0 || !record.Load(saved, f.state) {
		return nil, ErrCorruptState
	}
	return f, nil
}

func (f *Filter) state(c *record.Codec) {
	p := &f.portfolio
	c.Int("rows", &f.rows)
	c.Int("still_run", (*int)(&f.frozen))
	c.Bool("begun", &f.begun)
	c.Floats("recent_rows", f.recent)
	c.List("portfolio.weights", &p.weights)
	c.List("portfolio.returns", &p.history)
	for i := range f.variables {
		f.variables[i].state(c, len(f.names))
		f.active[i] = f.variables[i].status == Active
	}
	f.mean.State(c)
	f.engine.State(c)
	if c.Reading() {
		p.sorted = slices.Sorted(slices.Values(p.history))
		c.Require(f.rows >= 0 && len(p.history) <= historyLength)
		c.Require(p.weights == nil || f.Hold(p.weights) == nil)
	}
}

func (v *variable) state(c *record.Codec, d int) {
	c.Int("variable.status", (*int)(&v.status))
	c.Int("variable.absent", &v.absent)
	c.Int("variable.still_run", (*int)(&v.still))
	c.Float("variable.last", &v.last)
	c.Float("variable.level", &v.level)
	c.Int("variable.gap", &v.gap)
	c.Int("variable.spanned", &v.spanned)
	c.Int("warm_up.count", &v.warmed)
	c.Floats("warm_up.values", v.warm[:])
	c.Int("copy.source", &v.source)
	c.Float("copy.slope", &v.slope)
	c.Float("copy.offset", &v.offset)
	c.Float("spacing.mean", &v.spacing.mean)
	c.Int("spacing.moves", &v.spacing.moves)
	c.Int("spacing.still_run", (*int)(&v.spacing.run))
	c.Bool("spacing.intermittent", &v.spacing.intermittent)
	c.Require(statusNames.Has(v.status) && v.warmed >= 0 && v.warmed < WarmUp && v.source >= 0 && v.source < d)
	c.Require(v.spacing.mean >= 1 && v.spacing.moves >= 0 && v.spacing.run >= 0)
}
