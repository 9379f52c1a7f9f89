package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// loadFile opens a path, or standard input, for load, and names it in any error.
func loadFile[T any](cmd *cobra.Command, path string, load func(io.Reader) (T, error)) (value T, err error) {
	in := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return value, err
		}
		defer func() { _ = file.Close() }() // it was only read
		in = file
	}
	value, err = load(in)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return value, err
}

// LoadModel reads a model from a path, or from standard input.
func LoadModel(cmd *cobra.Command, path string) (*motion.Model, error) {
	return loadFile(cmd, path, motion.Load)
}

// A modelJob is a command that applies a model to tracks.
type modelJob struct {
	in      trackInput
	out     tableOutput
	threads int
	// memory is set if the command can work from disk. It then has data.source, and no data.set.
	memory *memoryFlags
}

func (j *modelJob) addKeepFlag(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&j.in.options.Keep, "keep", nil, "carry these `COLUMNS` of the input along; a track has its first value in each")
}

// addFlags adds all but -o.
func (j *modelJob) addFlags(cmd *cobra.Command) {
	j.in.addFlags(cmd)
	threadsFlag(cmd, &j.threads)
	cmd.Flags().Bool(assumeUnits, false, "take tracks that were refused as being in other units than the model's")
}

// command completes cmd, whose arguments are MODEL TRACKS...
func (j *modelJob) command(cmd *cobra.Command, use func(*motion.Model, *trackData) error) *cobra.Command {
	j.addFlags(cmd)
	j.out.addFlags(cmd)
	cmd.Args = cobra.MinimumNArgs(2)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return j.run(cmd, args, use) }
	return cmd
}

// run gives use the model and the tracks that the arguments name.
func (j *modelJob) run(cmd *cobra.Command, args []string, use func(*motion.Model, *trackData) error) error {
	model, err := LoadModel(cmd, args[0])
	if err != nil {
		return err
	}
	return j.apply(cmd, model, args[1:], use)
}

// apply reads tracks, and refuses those of another kind or in other units than the model's. It gives
// use the model with --max-gap applied, and a source that is marked as checked.
func (j *modelJob) apply(cmd *cobra.Command, model *motion.Model, paths []string, use func(*motion.Model, *trackData) error) error {
	checkAndUse := func(data *trackData) error {
		if err := model.Accepts(data.source.Frame()); err != nil {
			return err
		}
		suit, err := model.SuitabilityOf(cmd.Context(), data.source)
		if err != nil {
			return err
		}
		if err := checkSuitability(cmd, model, data.report, suit); err != nil {
			return err
		}
		data.source = motion.AssumeUnits(data.source)
		return use(model.WithMaxGap(data.maxGap), data)
	}
	j.in.options = model.ReadOptions(j.in.options)
	if j.memory != nil {
		return j.memory.read(cmd, &j.in, paths, checkAndUse)
	}
	data, err := j.in.read(cmd, paths)
	if err != nil {
		return err
	}
	return AdviseOnLimits(checkAndUse(data))
}

const assumeUnits = "assume-units"

// checkSuitability refuses other units, and notes any lesser difference.
func checkSuitability(cmd *cobra.Command, model *motion.Model, report *track.Report, suit motion.Suitability) error {
	assumed, _ := cmd.Flags().GetBool(assumeUnits) // every command that applies a model has the flag
	if err := suit.Err(); err != nil && !assumed {
		if !report.Frame.Homography.IsIdentity() {
			return fmt.Errorf("%w. They were read as a camera's pixels: if they are on the ground already, add --homography none, and if all is well, --%s", err, assumeUnits)
		}
		return fmt.Errorf("%w. If they are in its units, add --%s", err, assumeUnits)
	}
	if suit.Outside > 0 {
		notef(cmd, "%d of %d tracks lie mostly outside the model's grid, where its edge applies", suit.Outside, suit.Tracks)
	}
	if fitted := model.Summary().Interval; suit.Interval > 3*fitted || suit.Interval > 0 && suit.Interval < fitted/3 {
		notef(cmd, "these points are %v apart, but the model's were %v: check the unit of time, and --thin or --fps",
			report.Span(suit.Interval), report.Span(fitted))
	}
	return nil
}
