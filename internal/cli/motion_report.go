package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/report"
)

func init() { register(motionGroup, newMotionReport) }

// drawnSteps is about the most steps that are labelled for a picture. More could not be seen.
const drawnSteps = 200_000

const maxOddTracks = 100

// motionReport is the command's flags, and the report that they fill.
type motionReport struct {
	report.Motion
	job        modelJob
	out        reportOutput
	background backgroundFlags
	at         atFlag
	units      string
	top        int
	older      string
}

func newMotionReport() *cobra.Command {
	var r motionReport
	cmd := &cobra.Command{
		Use:   "report MODEL [TRACKS...] -o FILE",
		Short: "Draw a model and its tracks, as a page to explore or a figure to print",
		Example: "  covary motion report model.json tracks.csv -o report.html\n" +
			"  covary motion report model.json tracks.csv --background camera.jpg --y-down -o figure.png",
		Args: cobra.MinimumNArgs(1),
		RunE: r.run,
	}
	flags := cmd.Flags()
	r.out.addFlags(cmd)
	titleFlag(cmd, &r.Title)
	flags.StringVar(&r.units, "units", "", "names of the tracks' units, as `LENGTH/TIME`, such as m/s or px/frame")
	r.background.addFlags(cmd)
	choiceFlag(cmd, &r.Layer, "layer", "what colours the map: `flow|uncertainty|switching|change`")
	flags.StringVar(&r.older, "compare", "", "older `MODEL` whose difference from this one is the change layer")
	flags.IntVar(&r.top, "top", 20, "oddest tracks to list")
	r.at.addFlag(cmd)
	r.job.addFlags(cmd)
	return cmd
}

func (r *motionReport) run(cmd *cobra.Command, args []string) (err error) {
	switch {
	case r.Layer == report.ChangeLayer && r.older == "":
		return usagef("--layer change needs --compare MODEL")
	case r.top < 0 || r.top > maxOddTracks:
		return usagef("--top must be from 0 to %d; motion score lists any number", maxOddTracks)
	}
	r.Model, err = r.at.loadModel(cmd, args[0])
	if err != nil {
		return err
	}
	if err := r.compare(cmd); err != nil {
		return err
	}
	r.LengthUnit, r.TimeUnit, _ = strings.Cut(r.units, "/")
	if r.Model.Frame().Geographic && r.LengthUnit != "" && r.LengthUnit != "m" {
		return usagef("--units only names the units, and for tracks in degrees the length is m")
	}
	if err := r.background.addTo(cmd, &r.Motion, r.job.in.options.Homography); err != nil {
		return err
	}
	if len(args) > 1 {
		args = args[1:]
		err = r.job.apply(cmd, r.Model, args, func(model *motion.Model, data *trackData) error { return r.addTracks(cmd.Context(), model, data) })
	}
	if err != nil {
		return err
	}
	r.Title = cmp.Or(r.Title, titleFor("Motion", args))
	return r.out.write(cmd, r.Write)
}

func (r *motionReport) compare(cmd *cobra.Command) error {
	if r.older == "" {
		return nil
	}
	older, err := LoadModel(cmd, r.older)
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("layer") {
		r.Layer = report.ChangeLayer
	}
	r.Change, err = motion.Compare(older, r.Model)
	return err
}

func (r *motionReport) addTracks(ctx context.Context, model *motion.Model, data *trackData) (err error) {
	r.Model = model
	r.Time = data.report.Time
	if data.report.InSeconds() {
		r.TimeUnit = cmp.Or(r.TimeUnit, "s")
	} else if data.report.Frames {
		r.TimeUnit = cmp.Or(r.TimeUnit, "frame")
	}
	threads := r.job.threads
	r.Tracks, err = seq.Collect(model.Label(ctx, motion.AssumeUnits(data.set.Subsample(drawnSteps)), motion.LabelOptions{Threads: threads}))
	if err != nil || !r.out.hasPage() {
		return err
	}
	if r.top > 0 {
		r.Oddest, err = model.ForecastOddest(ctx, data.source, r.top, motion.ScoreOptions{Threads: threads})
		if err != nil {
			return err
		}
	}
	evaluation, err := model.Evaluate(ctx, motion.AssumeUnits(data.set.Subsample(drawnSteps/5)), motion.EvaluateOptions{Windows: 500, Threads: threads})
	if err == nil { // tracks that are too short to evaluate can still be drawn
		r.Evaluation = &evaluation
	}
	return ctx.Err()
}
