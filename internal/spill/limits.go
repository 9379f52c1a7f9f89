package spill

import (
	"os"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limits say how much memory a job may use, and where the rest goes. The zero value of each is its default.
type Limits struct {
	// Memory is in bytes.
	Memory int64
	Dir    string
}

// defaultMemory is half of what the machine, or its container, has.
var defaultMemory = sync.OnceValue(func() int64 {
	total, err := memlimit.FromSystem()
	if err != nil {
		total = 4 << 30
	}
	if own, err := memlimit.FromCgroup(); err == nil && own > 0 {
		total = min(total, own)
	}
	return int64(total / 2)
})

// MinMemory is the lowest limit that a process can keep to.
const MinMemory = 1.5 * overhead

// BoundGarbage has the collector keep the whole process within the limit, until restore is called.
// That is for a program to do, and not a library.
func (l Limits) BoundGarbage() (restore func()) {
	const code = 30e6 // which the runtime does not count
	old := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(old, (max(l.Bytes(), MinMemory)-code)/20*19))
	return func() { debug.SetMemoryLimit(old) }
}

// overhead is about what a process needs whatever its data: code, the reader's buffers, and the
// sample on which a model is chosen.
const overhead = 100e6

// Bytes is the limit on memory.
func (l Limits) Bytes() int64 {
	if l.Memory > 0 {
		return l.Memory
	}
	return defaultMemory()
}

// The shares of the room. Tracks that stay in memory keep under half of what gathered them, so they
// fit beside the steps, with some left over for the garbage collector.
const (
	gatherShare = 0.6
	mergeShare  = 0.3
	stepShare   = 0.5
)

// share is a part of the room that the limit leaves for data.
func (l Limits) share(part float64) int64 {
	return int64(part * float64(max(l.Bytes()-overhead, l.Bytes()/8)))
}

// longestTrack is in points. A track is held whole, and scoring it takes several times its own size.
func (l Limits) longestTrack(covariates int) int {
	const aPoint, aReading = 128, 96
	return int(max(l.share(1), aPoint<<18)) / (aPoint + aReading*covariates)
}

// dir prefers /var/tmp, since /tmp is often kept in memory.
func (l Limits) dir() string {
	if l.Dir != "" {
		return l.Dir
	}
	if info, err := os.Stat("/var/tmp"); err == nil && info.Mode().Perm() == 0o777 && os.Getenv("TMPDIR") == "" {
		return "/var/tmp"
	}
	return os.TempDir()
}

// Divide returns the limits of each of several tasks in one process.
func (l Limits) Divide(tasks int) Limits {
	l.Memory = min(l.Bytes(), overhead+l.share(1)/int64(tasks))
	return l
}
