// Package statefile gives a saved state a heading, which names its format and version and sums the rest.
package statefile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
)

// A Format is a kind of state, in its newest version.
type Format struct {
	Name    string
	Version int
	// Corrupt is the error for bytes that are damaged, or of another format.
	Corrupt error
}

// A heading is the first line of a state.
type heading struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	CRC32   uint32 `json:"crc32"`
}

// Seal puts a heading before a body.
func (f Format) Seal(body []byte) []byte {
	line, _ := json.Marshal(heading{f.Name, f.Version, crc32.ChecksumIEEE(body)}) // which cannot fail for these types
	return slices.Concat(line, []byte("\n"), body)
}

// Unseal checks the heading, and returns the body with its version.
func (f Format) Unseal(data []byte) (body []byte, version int, err error) {
	line, body, _ := bytes.Cut(data, []byte("\n"))
	var h heading
	switch {
	case json.Unmarshal(line, &h) != nil || h.Format != f.Name:
		return nil, 0, f.Corrupt
	case h.Version > f.Version:
		return nil, 0, fmt.Errorf("it has version %d, from a newer covary; this one reads up to version %d", h.Version, f.Version)
	case h.Version < 1 || h.CRC32 != crc32.ChecksumIEEE(body):
		return nil, 0, f.Corrupt
	}
	return body, h.Version, nil
}
