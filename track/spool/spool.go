// Package spool reads tracks that may not fit in memory.
//
// Its tracks are those of [track.Read], in the same order, so every result is the same. Files on disk
// have no names: the system frees them on Close, or when the process ends, however it ends.
package spool

import (
	"context"

	"github.com/covary-go/covary/internal/spill"
	"github.com/covary-go/covary/track"
)

// Options are the settings of Read. The zero value of each is its default.
type Options struct {
	// MemoryLimit is in bytes. The default is half of what the machine, or its container, has. Read
	// keeps tracks in memory only if that leaves room for a fit under the same limit.
	MemoryLimit int64
	// Dir takes 48 bytes a point while Read runs, and then 24. The default is $TMPDIR, or /var/tmp.
	Dir string
}

// Tracks is a track.Source, in memory or on disk.
type Tracks struct{ track.Source }

// Read gathers the tracks of some files, whose rows may be in any order. Each track must fit in memory.
func Read(ctx context.Context, paths []string, read track.ReadOptions, o Options) (*Tracks, *track.Report, error) {
	source, report, err := spill.Read(ctx, paths, read, spill.Limits{Memory: o.MemoryLimit, Dir: o.Dir})
	if err != nil {
		return nil, nil, err
	}
	return &Tracks{source}, report, nil
}

// OnDisk reports whether the tracks outgrew memory.
func (t *Tracks) OnDisk() bool {
	_, onDisk := t.Source.(*spill.Tracks)
	return onDisk
}

// Close frees the disk.
func (t *Tracks) Close() {
	if spilled, ok := t.Source.(*spill.Tracks); ok {
		spilled.File.Close()
	}
}
