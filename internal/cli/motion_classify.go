package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

func init() { register(motionGroup, newMotionClassify) }

func newMotionClassify() *cobra.Command {
	var job modelJob
	cmd := &cobra.Command{
		Use:     "classify MODEL TRACKS...",
		Short:   "Say what kind each track is, with a model from fit --by",
		Example: "  covary motion fit labelled.csv --by class -o model.json\n  covary motion classify model.json tracks.csv",
	}
	job.addKeepFlag(cmd)
	return job.command(cmd, func(model *motion.Model, data *trackData) error {
		classes := model.Classes().Classes
		if len(classes) == 0 {
			return fmt.Errorf("%w: fit it with --by COLUMN", motion.ErrNoClasses)
		}
		columns := []table.Column{table.Text("id"), table.Text("class")}
		for _, class := range classes {
			columns = append(columns, table.Number("p:"+class.Name))
		}
		results := model.Classify(cmd.Context(), data.source, motion.ClassifyOptions{Threads: job.threads})
		return writeEach(cmd, &job.out, withKept(columns, job.in.options.Keep), results, func(w *rowWriter, c motion.TrackClass) {
			w.Text(c.Track.ID)
			w.Text(c.Class)
			w.Numbers(c.Probabilities...)
			w.end(c.Track.Kept...)
		})
	})
}

// classColumn is fit's --by. It makes its column the one that tracks keep.
type classColumn struct {
	name    string
	changes track.Changes
}

func (c *classColumn) addFlag(cmd *cobra.Command, in *trackInput) {
	cmd.Flags().Func("by", "also learn each class in this `COLUMN`, for classify", func(name string) error {
		if name == "" {
			return errors.New("name a column")
		}
		c.name = name
		in.options.Keep = []string{name}
		return nil
	})
}

// read is memory.read. It also finds where tracks change class, and refuses unusable classes.
func (c *classColumn) read(cmd *cobra.Command, memory *memoryFlags, in *trackInput, paths []string, use func(*trackData) error) error {
	if c.name == "" {
		return memory.read(cmd, in, paths, use)
	}
	paths, remove, err := copyStreams(cmd, paths, memory.Dir)
	defer remove()
	if err != nil {
		return err
	}
	return memory.read(cmd, in, paths, func(data *trackData) error {
		c.changes, err = track.ReadChanges(cmd.Context(), paths, in.readOptions(cmd), data.report)
		if err != nil {
			return err
		}
		remove() // before the fit, which may need the space
		if len(c.changes) > 0 {
			notef(cmd, "split %s where %s changes, to learn the classes", counted(len(c.changes), "track"), c.name)
		}
		err = motion.CheckClasses(cmd.Context(), c.changes.Split(data.source), keptClass)
		if errors.Is(err, motion.ErrFewTracks) {
			return fmt.Errorf("--by %s: %w; leave classes out with --where '%[1]s!=A,B'", c.name, err)
		} else if err != nil {
			return fmt.Errorf("--by %s: %w", c.name, err)
		}
		return use(data)
	})
}

// copyStreams puts standard input and pipes in files, which can be read again. Call remove even
// after an error.
func copyStreams(cmd *cobra.Command, paths []string, dir string) (files []string, remove func(), err error) {
	var copies []string
	remove = func() {
		for _, path := range copies {
			_ = os.Remove(path) // a file left behind costs only space
		}
	}
	files = slices.Clone(paths)
	for i, path := range paths {
		if info, err := os.Stat(path); path != "-" && (err != nil || info.IsDir() || info.Mode().IsRegular()) {
			continue
		}
		file, err := os.CreateTemp(dir, "covary-piped-input-")
		if err != nil {
			return nil, remove, err
		}
		files[i] = file.Name()
		copies = append(copies, file.Name())
		_, err = loadFile(cmd, path, func(in io.Reader) (int64, error) { return io.Copy(file, in) })
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, remove, err
		}
	}
	return files, remove, nil
}

func keptClass(t track.Track) string { return t.Kept[0] }

// learn gives a fitted model its classes, if any were asked for.
func (c *classColumn) learn(cmd *cobra.Command, model *motion.Model, tracks track.Source, options motion.Options) (*motion.Model, error) {
	if c.name == "" {
		return model, nil
	}
	model, err := model.WithClasses(cmd.Context(), motion.AssumeUnits(c.changes.Split(tracks)), keptClass, options)
	if err != nil {
		return nil, err
	}
	summary := model.Classes()
	differ := "their fields, switching, speeds and trips"
	if summary.SharedFields {
		differ = "their switching, speeds and trips"
	}
	var names []string
	for _, class := range summary.Classes {
		names = append(names, fmt.Sprintf("%q (%d tracks)", class.Name, class.Tracks))
	}
	notef(cmd, "learned %s, told apart by %s; %.1f%% right in cross-validation", strings.Join(names, ", "), differ, 100*summary.Accuracy)
	return model, nil
}
