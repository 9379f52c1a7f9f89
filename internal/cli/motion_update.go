package cli

import (
	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
)

func init() { register(motionGroup, newMotionUpdate) }

func newMotionUpdate() *cobra.Command {
	var (
		job     = modelJob{memory: new(memoryFlags)}
		options motion.UpdateOptions
		reset   bool
		path    string
	)
	cmd := &cobra.Command{
		Use:     "update MODEL TRACKS... -o NEW",
		Short:   "Learn from new tracks, with forgetting and without the old ones",
		Example: "  covary motion update march.json april.csv -o april.json",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !(options.Forget >= 0 && options.Forget <= 1) || options.Iterations < 1 && cmd.Flags().Changed("iterations") {
				return usagef("--forget must be from 0 to 1, and --iterations positive")
			}
			if options.Forget == 0 {
				options.Forget = motion.Off
			}
			options.NoReset = !reset
			options.Threads = job.threads
			options.MemoryLimit, options.SpillDir = job.memory.MemoryLimit, job.memory.Dir
			return job.run(cmd, args, func(old *motion.Model, data *trackData) error {
				show, end := fitProgress(cmd)
				options.Progress = show
				model, err := old.Update(cmd.Context(), data.source, options)
				end()
				if err != nil {
					return err
				}
				noteUpdate(cmd, old, model)
				noteJourneys(cmd, model)
				if err := noteStrays(cmd, model, data.source); err != nil {
					return err
				}
				return writeOutput(cmd, path, model.Save)
			})
		},
	}
	cmd.Flags().Float64Var(&options.Forget, "forget", motion.DefaultForget, "`SHARE` of the old evidence to drop, from 0 to 1")
	cmd.Flags().BoolVar(&reset, "reset", true, "drop all the old evidence where the new tracks show a change")
	cmd.Flags().IntVar(&options.Iterations, "iterations", 0, "most passes over the new tracks (default: 10 to 30, by their size)")
	job.addFlags(cmd)
	job.memory.addFlags(cmd)
	modelOutputFlag(cmd, &path)
	return cmd
}

func noteUpdate(cmd *cobra.Command, old, model *motion.Model) {
	s := model.Summary()
	notef(cmd, "updated in %s; log likelihood of the new tracks %.4f nats a step; the model now rests on %d steps, old and new", counted(s.Iterations, "iteration"), s.LogLikelihood, s.Steps)
	// Models with no data in common have nothing to compare, which is no fault here.
	if comparison, err := motion.Compare(old, model); err == nil {
		changed, withData := comparison.Count()
		notef(cmd, "%d of %d nodes with data changed; 'covary motion compare' maps them", changed, withData)
	}
}
