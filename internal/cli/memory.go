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

// within runs work with the process's garbage held within the limit.
func (m *memoryFlags) within(cmd *cobra.Command, work func(spill.Limits) error) error {
	if info, err := os.Stat(m.Dir); m.Dir != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("--spill-dir: %s is not a directory", m.Dir)
	}
	limits := spill.Limits{Memory: m.MemoryLimit, Dir: m.Dir}
	if limits.Bytes() < spill.MinMemory {
		notef(cmd, "the program may need %s whatever the data, which is over the memory limit", humanize.Bytes(spill.MinMemory))
	}
	defer limits.BoundGarbage()()
	return AdviseOnLimits(work(limits))
}

// AdviseOnLimits names the flags that would mend a failure for want of memory or of disk.
func AdviseOnLimits(err error) error {
	switch {
	case errors.As(err, new(*spill.LongTrackError)):
		return fmt.Errorf("%w: raise --memory-limit, or cut the track by naming a second column in --id", err)
	case errors.As(err, new(*spill.ScratchError)):
		return fmt.Errorf("%w; name another place with --spill-dir", err)
	}
	return err
}

// manyPoints is the size from which garbage is collected sooner. Tracks and steps hold no pointers,
// so a collection costs little, and by default garbage would grow as large as they are.
const manyPoints, frugalGCPercent = 1 << 21, 10

// read is trackInput.read within the limit. The tracks last until use returns.
func (m *memoryFlags) read(cmd *cobra.Command, in *trackInput, paths []string, use func(*trackData) error) error {
	return m.within(cmd, func(spill.Limits) error {
		tracks, report, err := spool.Read(cmd.Context(), paths, in.readOptions(cmd), m.Options)
		if err != nil {
			return err
		}
		defer tracks.Close()
		if report.Points() >= manyPoints && !tracks.OnDisk() {
			defer debug.SetGCPercent(debug.SetGCPercent(frugalGCPercent))
		}
		noteReading(cmd, report)
		maxGap, err := report.Duration(in.maxGap)
		if err != nil {
			return err
		}
		return use(&trackData{source: tracks, report: report, maxGap: maxGap})
	})
}
