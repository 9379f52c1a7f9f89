package cli

import (
	"iter"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/internal/spill"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// UsageError returns a mistake in the command line, for Run to report as one.
func UsageError(text string) error { return usagef("%s", text) }

// Reading gives how to read the tracks, and --max-gap.
func (j *FitJob) Reading() (track.ReadOptions, track.Span) { return j.in.options, j.in.maxGap }

// Reading gives how to read the tracks, and --max-gap.
func (j *ScoreJob) Reading() (track.ReadOptions, track.Span) { return j.in.options, j.in.maxGap }

// Write tells of a fit that was made elsewhere, and writes its model.
func (j *FitJob) Write(cmd *cobra.Command, report *track.Report, model *motion.Model) error {
	noteReading(cmd, report)
	noteFit(cmd, model)
	return writeOutput(cmd, j.path, model.Save)
}

// Write writes scores that were made elsewhere, unless the tracks did not suit the model.
func (j *ScoreJob) Write(cmd *cobra.Command, model *motion.Model, report *track.Report, suit motion.Suitability, scores iter.Seq2[motion.TrackScore, error]) error {
	noteReading(cmd, report)
	if err := checkSuitability(cmd, model, report, suit); err != nil {
		return err
	}
	return j.write(cmd, report, scores)
}

// NewWorkerCommand returns a command that runs serve within --memory-limit.
func NewWorkerCommand(serve func(cmd *cobra.Command, limits spill.Limits, threads int) error) *cobra.Command {
	var (
		memory  memoryFlags
		threads int
	)
	cmd := &cobra.Command{Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return memory.within(cmd, func(limits spill.Limits) error { return serve(cmd, limits, threads) })
	}}
	memory.addFlags(cmd)
	threadsFlag(cmd, &threads)
	return cmd
}
