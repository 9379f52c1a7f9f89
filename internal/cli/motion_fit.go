package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

func init() { register(motionGroup, newMotionFit) }

// A FitJob is the flags and the output that fit has here and in covary-cluster.
type FitJob struct {
	in      trackInput
	options motion.Options
	memory  bool
	path    string
}

// Command returns the command, with no RunE.
func (j *FitJob) Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "fit TRACKS... -o MODEL",
		Short:   "Learn velocity fields and their covariances from tracks",
		Example: "  covary motion fit tracks.csv -o model.json",
		Args:    cobra.MinimumNArgs(1),
	}
	o := &j.options
	flags := cmd.Flags()
	flags.IntVar(&o.Fields, "fields", 0, "number of velocity fields (default: chosen)")
	flags.IntVar(&o.Grid, "grid", 0, "nodes along the scene's longer side (default: chosen)")
	flags.IntVar(&o.Members, "members", 0, "restarts to pool (default: 4, or 1 above a million steps)")
	choiceFlag(cmd, &o.Covariance, "covariance", "a covariance at each node, or one for each field: `node|global`")
	choiceFlag(cmd, &o.Solver, "solver", "how node covariances are found: `mm|gradient|newton|fisher`")
	flags.BoolVar(&j.memory, "memory", true, "let a step depend on the track's recent velocities")
	choiceFlag(cmd, &o.Tails, "tails", "distribution of the noise: `student|gaussian`")
	flags.Float64Var(&o.PriorStrength, "prior-strength", motion.DefaultPriorStrength, "weight of the prior on node covariances, in steps; 0 for none")
	flags.IntVar(&o.Iterations, "iterations", 0, "most passes of the final fit (default: by its size)")
	flags.Float64Var(&o.Tolerance, "tolerance", motion.DefaultTolerance, "gain in nats a step under which to stop; 0 runs every iteration")
	j.addStateFlags(cmd)
	seedFlag(cmd, &o.Seed)
	threadsFlag(cmd, &o.Threads)
	modelOutputFlag(cmd, &j.path)
	j.in.addFlags(cmd)
	return cmd
}

// Options returns those that the flags ask for.
func (j *FitJob) Options() (motion.Options, error) {
	o := j.options
	if o.Iterations < 0 || o.PriorStrength < 0 || o.Tolerance < 0 {
		return o, usagef("--iterations must be positive, and --prior-strength and --tolerance not negative")
	}
	for _, amount := range []*float64{&o.PriorStrength, &o.Tolerance} {
		if *amount == 0 {
			*amount = motion.Off
		}
	}
	o.NoMemory = !j.memory
	if err := o.Validate(); err != nil {
		return o, usageError{err}
	}
	return o, nil
}

func newMotionFit() *cobra.Command {
	var (
		j      FitJob
		memory memoryFlags
		by     classColumn
	)
	cmd := j.Command()
	memory.addFlags(cmd)
	by.addFlag(cmd, &j.in)
	cmd.Flags().StringVar(&j.options.Checkpoint, "checkpoint", "", "save progress in `FILE`, and resume from it; it goes once the model is written")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options, err := j.Options()
		if err != nil {
			return err
		}
		if options.Checkpoint != "" && samePath(options.Checkpoint, j.path) {
			return usagef("--checkpoint and --out must name different files")
		}
		options.MemoryLimit, options.SpillDir = memory.MemoryLimit, memory.Dir
		return by.read(cmd, &memory, &j.in, args, func(data *trackData) error { return j.fit(cmd, data, options, &by) })
	}
	return cmd
}

func (j *FitJob) fit(cmd *cobra.Command, data *trackData, options motion.Options, by *classColumn) error {
	show, end := fitProgress(cmd)
	options.Progress = show
	options.MaxGap = data.maxGap
	options.Zone = cmp.Or(options.Zone, motion.ZoneOf(data.report.Time))
	model, err := motion.Fit(cmd.Context(), data.source, options)
	end()
	if err != nil {
		return err
	}
	noteFit(cmd, model)
	if err := noteStrays(cmd, model, data.source); err != nil {
		return err
	}
	model, err = by.learn(cmd, model, data.source, options)
	if err != nil {
		return err
	}
	if err := writeOutput(cmd, j.path, model.Save); err != nil || options.Checkpoint == "" {
		return err
	}
	return os.Remove(options.Checkpoint)
}

func samePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

func modelOutputFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "out", "o", "", "write the model to `FILE`, as JSON")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	// A mistyped folder should not cost a whole fit.
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if _, err := os.Stat(filepath.Dir(*path)); err != nil {
			return fmt.Errorf("cannot write %s: %w", *path, errors.Unwrap(err))
		}
		return protectOtherThanModel(*path)
	}
}

// noteFit says what a fit chose, and why it stopped.
func noteFit(cmd *cobra.Command, model *motion.Model) {
	s := model.Summary()
	chosen := ""
	if len(s.Trials) > 0 {
		chosen = fmt.Sprintf(" (the best of %d sizes on held-out tracks)", len(s.Trials))
	}
	if model.HasStates() {
		notef(cmd, "fitted %s to %d steps; covary motion fields describes them", counted(s.Fields, "behavioural state"), s.Steps)
	} else {
		notef(cmd, "fitted %s to %d steps on a grid of %d x %d%s, pooling %s",
			counted(s.Fields, "field"), s.Steps, s.Columns, s.Rows, chosen, counted(s.Members, "member"))
	}
	if s.Heading && !model.HasStates() {
		notef(cmd, "the mean and the noise follow each track's heading, which held-out tracks favoured")
	}
	reason := "the limit for this fit (see --iterations)"
	if s.Converged {
		reason = "when the gain fell under --tolerance"
	}
	objective := ""
	if n := len(s.Objective); n > 0 {
		objective = fmt.Sprintf(", and %.4f with the priors", s.Objective[n-1])
	}
	notef(cmd, "stopped after %s, %s; log likelihood %.4f nats a step%s", counted(s.Iterations, "iteration"), reason, s.LogLikelihood, objective)
	if !model.HasStates() {
		noteJourneys(cmd, model)
	}
}

// noteStrays names the tracks whose far steps a fit or an update left out.
func noteStrays(cmd *cobra.Command, model *motion.Model, tracks track.Source) error {
	const maxNamed = 10
	var names []string
	count := 0
	for t, err := range model.Strays(cmd.Context(), tracks) {
		if err != nil {
			return err
		}
		count++
		if count <= maxNamed {
			names = append(names, strconv.Quote(t.ID))
		}
	}
	if count > maxNamed {
		names = append(names, "and others")
	}
	if count > 0 {
		notef(cmd, "left out the steps of %s far from all the rest: %s", counted(count, "stray track"), strings.Join(names, ", "))
	}
	return nil
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// fitProgress returns what shows how far a fit has come, and what clears it. Where notes do not go to a
// terminal, show is nil. A bar that cannot be drawn is no reason to stop, so its errors are dropped.
func fitProgress(cmd *cobra.Command) (show func(motion.Progress), end func()) {
	file := Terminal(cmd.ErrOrStderr())
	if file == nil {
		return nil, func() {}
	}
	bar := progressbar.NewOptions(1,
		progressbar.OptionSetWriter(file), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(50*time.Millisecond),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetWidth(30))
	show = func(p motion.Progress) {
		if p.Choosing {
			bar.Describe("choosing the size")
			_ = bar.RenderBlank()
			return
		}
		bar.Describe(map[bool]string{true: "warm start on a subsample", false: "fitting"}[p.WarmStart])
		bar.ChangeMax(p.Iterations + 1)
		_ = bar.Set(p.Iteration)
	}
	return show, func() { _ = bar.Finish() }
}
