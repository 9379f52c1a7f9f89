package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/covary-go/covary/internal/spill"
	"github.com/covary-go/covary/track/spool"
)

// memoryFlags bound the memory of a command that can work from disk.
type memoryFlags struct{ spool.Options }

func (m *memoryFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().Func("memory-limit", "most memory to use, a `SIZE` such as 2GB; the rest goes to disk (default: half the machine's)", func(text string) error {
		bytes, err := humanize.ParseBytes(text)
		if err != nil || bytes < humanize.MByte || bytes > math.MaxInt64 {
			return errors.New("give a size with its unit, such as 200MB or 4GiB")
		}
		m.MemoryLimit = int64(bytes)
		return nil
	})
	cmd.Flags().StringVar(&m.Dir, "spill-dir", "", "`DIR` for what outgrows memory (default: $TMPDIR, or /var/tmp)")
}

// apply holds the process's garbage within the limit, until restore is called.
func (m *memoryFlags) apply(cmd *cobra.Command) (restore func(), err error) {
	if info, err := os.Stat(m.Dir); m.Dir != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("--spill-dir: %s is not a directory", m.Dir)
	}
	limits := spill.Limits{Memory: m.MemoryLimit}
	if limits.Bytes() < spill.LeastMemory {
		notef(cmd, "the program may need %s whatever the data, which is over the memory limit", humanize.Bytes(spill.LeastMemory))
	}
	return limits.BoundGarbage(), nil
}

// manyPoints is the size from which garbage is collected sooner. Tracks and steps hold no pointers,
// so a collection costs little, and by default garbage would grow as large as they are.
const manyPoints, frugalGCPercent = 1 << 21, 15

// read is trackInput.read within the limit. Call done when the tracks are no longer needed.
func (m *memoryFlags) read(cmd *cobra.Command, in *trackInput, paths []string) (data *trackData, done func(), err error) {
	restore, err := m.apply(cmd)
	if err != nil {
		return nil, nil, err
	}
	tracks, report, err := spool.Read(cmd.Context(), paths, in.readOptions(cmd), m.Options)
	if err != nil {
		restore()
		return nil, nil, err
	}
	percent := debug.SetGCPercent(frugalGCPercent)
	if report.Points() < manyPoints || tracks.OnDisk() {
		debug.SetGCPercent(percent)
	}
	done = func() {
		tracks.Close()
		debug.SetGCPercent(percent)
		restore()
	}
	noteReading(cmd, report)
	data = &trackData{source: tracks, report: report}
	if data.maxGap, err = report.Duration(in.maxGap); err != nil {
		done()
		return nil, nil, err
	}
	return data, done, nil
}
