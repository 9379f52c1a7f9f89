package cli

import (
	"errors"
	"fmt"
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
		results := model.Classify(cmd.Context(), data.set, motion.ClassifyOptions{Threads: job.threads})
		return writeEach(cmd, &job.out, job.withKept(columns), results, func(w *table.Writer, c motion.TrackClass) error {
			w.Text(c.Track.ID)
			w.Text(c.Class)
			w.Numbers(c.Probabilities...)
			return endRowWithKept(w, c.Track)
		})
	})
}

// classColumn is fit's --by. It makes its column the one that tracks keep.
type classColumn struct{ name string }

func (c *classColumn) addFlag(cmd *cobra.Command, in *trackInput) {
	cmd.Flags().Func("by", "also learn each class in this `COLUMN`, for classify", func(name string) error {
		if c.name, in.options.Keep = name, []string{name}; name == "" {
			return errors.New("name a column")
		}
		return nil
	})
}

func keptClass(t track.Track) string { return t.Kept[0] }

// check refuses unusable classes before the fit.
func (c *classColumn) check(cmd *cobra.Command, tracks track.Source) error {
	if c.name == "" {
		return nil
	}
	err := motion.CheckClasses(cmd.Context(), tracks, keptClass)
	if errors.Is(err, motion.ErrFewTracks) {
		return fmt.Errorf("--by %s: %w; leave classes out with --where '%[1]s!=A,B'", c.name, err)
	} else if err != nil {
		return fmt.Errorf("--by %s: %w", c.name, err)
	}
	return nil
}

// teach gives a fitted model its classes, if any were asked for.
func (c *classColumn) teach(cmd *cobra.Command, model *motion.Model, tracks track.Source, options motion.Options) (*motion.Model, error) {
	if c.name == "" {
		return model, nil
	}
	model, err := model.WithClasses(cmd.Context(), tracks, keptClass, options)
	if err != nil {
		return nil, err
	}
	summary, differ := model.Classes(), "their fields, switching and speeds"
	if summary.SharedFields {
		differ = "their switching and speeds"
	}
	var names []string
	for _, class := range summary.Classes {
		names = append(names, fmt.Sprintf("%q (%d tracks)", class.Name, class.Tracks))
	}
	notef(cmd, "learned %s, told apart by %s; %.1f%% right in cross-validation", strings.Join(names, ", "), differ, 100*summary.Accuracy)
	return model, nil
}
