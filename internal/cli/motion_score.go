package cli

import (
	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
)

func init() { register(motionGroup, newMotionScore) }

func newMotionScore() *cobra.Command {
	var (
		job   modelJob
		steps bool
	)
	cmd := &cobra.Command{
		Use:     "score MODEL TRACKS...",
		Short:   "Score how likely each track or step is",
		Example: "  covary motion score model.json tracks.csv --steps",
	}
	cmd.Flags().BoolVar(&steps, "steps", false, "give a row for each step, not for each track")
	return job.command(cmd, func(model *motion.Model, data *trackData) error {
		scores := model.Score(cmd.Context(), data.set, motion.ScoreOptions{Threads: job.threads})
		if !steps {
			columns := []table.Column{table.Text("id"), table.Integer("steps"), table.Number("logp")}
			return writeEach(cmd, &job.out, columns, scores, func(w *table.Writer, s motion.TrackScore) error {
				w.Text(s.Track.ID)
				w.Integer(len(s.Steps))
				w.Number(s.LogDensity)
				return w.EndRow()
			})
		}
		columns := []table.Column{table.Text("id"), data.timeColumn("t"), table.Number("logp")}
		return writeEach(cmd, &job.out, columns, scores, func(w *table.Writer, s motion.TrackScore) error {
			for _, step := range s.Steps {
				w.Text(s.Track.ID)
				w.Time(step.T)
				w.Number(step.LogDensity)
				if err := w.EndRow(); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
