package cli

import (
	"iter"
	"slices"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
)

func init() { register(motionGroup, newMotionScore) }

// A scoreJob is the flags of score.
type scoreJob struct {
	modelJob
	steps bool
	top   int
}

func (job *scoreJob) newCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score MODEL TRACKS...",
		Short: "Say how odd each track or step is, and why",
		Long: "Say how odd each track or step is. A percentile is the share of held-out tracks, or steps, that\n" +
			"were less odd. Tracks from the 90th percentile up are given a reason.",
		Example: "  covary motion score model.json yesterday.csv --top 20 --keep VesselName\n  covary motion score model.json tracks.csv --steps",
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("top") && job.top < 1 {
				return usagef("--top must be positive")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&job.steps, "steps", false, "give a row for each step, not for each track")
	cmd.Flags().IntVar(&job.top, "top", 0, "give only the `N` oddest tracks, the oddest first")
	job.addKeepFlag(cmd)
	return cmd
}

func (job *scoreJob) write(cmd *cobra.Command, data *trackData, scores iter.Seq2[motion.TrackScore, error]) error {
	if job.steps {
		return writeStepScores(cmd, &job.modelJob, data, scores)
	}
	return writeTrackScores(cmd, &job.modelJob, data, scores)
}

func newMotionScore() *cobra.Command {
	job := scoreJob{modelJob: modelJob{memory: new(memoryFlags)}}
	cmd := job.newCommand()
	job.memory.addFlags(cmd)
	return job.command(cmd, func(model *motion.Model, data *trackData) error {
		options := motion.ScoreOptions{Threads: job.threads}
		scores := model.Score(cmd.Context(), data.source, options)
		if job.top > 0 {
			oddest, err := model.Oddest(cmd.Context(), data.source, job.top, options)
			if err != nil {
				return err
			}
			scores = withoutErrors(oddest)
		}
		return job.write(cmd, data, scores)
	})
}

func withoutErrors[R any](results []R) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		for _, result := range results {
			if !yield(result, nil) {
				return
			}
		}
	}
}

func writeTrackScores(cmd *cobra.Command, job *modelJob, data *trackData, scores iter.Seq2[motion.TrackScore, error]) error {
	columns := slices.Concat([]table.Column{
		table.Text("id"), table.Integer("steps"), table.Number("logp"), table.Number("percentile"), table.Text("reason"),
		data.timeColumn("worst_from"), data.timeColumn("worst_to"),
	}, placeColumns(data.report.Frame))
	return writeEach(cmd, &job.out, job.withKept(columns), scores, func(w *table.Writer, s motion.TrackScore) error {
		w.Text(s.Track.ID)
		w.Integer(len(s.Steps))
		w.Numbers(s.LogDensity, s.Percentile)
		w.Text(s.Reason.String())
		points := s.Track.Points
		if len(s.Steps) > 0 {
			w.Time(points[s.Worst.First].T)
			w.Time(points[s.Worst.Last].T)
		} else {
			w.Empty()
			w.Empty()
		}
		middle := points[(s.Worst.First+s.Worst.Last)/2]
		w.Numbers(middle.X, middle.Y)
		return endRowWithKept(w, s.Track)
	})
}

func writeStepScores(cmd *cobra.Command, job *modelJob, data *trackData, scores iter.Seq2[motion.TrackScore, error]) error {
	columns := []table.Column{table.Text("id"), data.timeColumn("t"), table.Number("logp"), table.Number("percentile")}
	return writeEach(cmd, &job.out, job.withKept(columns), scores, func(w *table.Writer, s motion.TrackScore) error {
		for _, step := range s.Steps {
			w.Text(s.Track.ID)
			w.Time(step.T)
			w.Numbers(step.LogDensity, step.Percentile)
			if err := endRowWithKept(w, s.Track); err != nil {
				return err
			}
		}
		return nil
	})
}
