package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

// trackInput holds the flags by which every motion command reads tracks.
type trackInput struct {
	// options.Keep is the command's to set, from --keep or --by.
	options track.ReadOptions
	maxGap  track.Span
}

type trackData struct {
	// set is nil for the commands that take --memory-limit. They have only source.
	set    *track.Set
	source track.Source
	report *track.Report
	// maxGap is in the units of track.Point.T, and zero unless --max-gap was given.
	maxGap float64
}

func (in *trackInput) addFlags(cmd *cobra.Command) {
	o, flags := &in.options, cmd.Flags()
	tableFlags(cmd, &o.Table)
	flags.StringVar(&o.ID, "id", "", "`COLUMN` that tells tracks apart, or several with commas")
	flags.StringVar(&o.Time, "time", "", "`COLUMN` of times; or DATE,TIME; or row, for even steps in order")
	flags.StringVar(&o.X, "x", "", "`COLUMN` of x")
	flags.StringVar(&o.Y, "y", "", "`COLUMN` of y")
	flags.StringVar(&o.Lon, "lon", "", "`COLUMN` of longitude, in degrees")
	flags.StringVar(&o.Lat, "lat", "", "`COLUMN` of latitude, in degrees")
	flags.Func("format", "`FORMAT` of the input: mot or sdd for boxes; csv, jsonl, geojson, gpx and others are found by content", func(text string) error {
		if o.Style.UnmarshalText([]byte(text)) == nil {
			return nil
		} else if err := o.Table.Format.UnmarshalText([]byte(text)); err != nil {
			return fmt.Errorf("%w, mot, sdd", err)
		}
		return nil
	})
	flags.Float64Var(&o.FPS, "fps", 0, "frames a second, where times are frame numbers")
	flags.Var(&homographyFile{cmd: cmd, homography: &o.Homography}, "homography", "`FILE` of a 3 by 3 matrix from a camera's pixels to the ground, or none; a model remembers it")
	flags.BoolVar(&o.Separate, "separate", false, "keep the ids of different files apart")
	flags.Func("where", "keep rows that meet a `CONDITION`, such as 'SOG>2' or type=70,71; may be repeated", func(text string) error {
		conditions, err := track.ParseConditions(text)
		o.Where = append(o.Where, conditions...)
		return err
	})
	flags.Func("bbox", "keep rows within `WEST,SOUTH,EAST,NORTH`, or xmin,ymin,xmax,ymax", func(text string) (err error) {
		o.Box, err = track.ParseBox(text)
		return err
	})
	flags.StringVar(&o.From, "from", "", "keep rows from this `TIME` on")
	flags.StringVar(&o.To, "to", "", "keep rows before this `TIME`")
	flags.Func("min-speed", "drop points slower than `SPEED`, in input units or m/s; or as 2kn, 5km/h, 3mph", func(text string) (err error) {
		o.MinSpeed, err = track.ParseSpeed(text)
		return err
	})
	flags.Func("thin", "keep at most one point for each `SPAN` of time; auto chooses it", func(text string) error {
		o.AutoThin = text == "auto"
		if o.AutoThin {
			return nil
		}
		return o.Thin.UnmarshalText([]byte(text))
	})
	spanFlag(cmd, &in.maxGap, "max-gap", "split tracks at gaps longer than this `SPAN` (default: 10 median intervals)")
	for _, planar := range []string{"x", "y"} {
		cmd.MarkFlagsMutuallyExclusive(planar, "lon")
		cmd.MarkFlagsMutuallyExclusive(planar, "lat")
	}
	markAsInput(cmd, "id", "time", "x", "y", "lon", "lat", "format", "fps", "homography", "separate", "where", "bbox", "from", "to", "min-speed", "thin", "max-gap")
}

// spanFlag binds a flag such as --horizon 20m. A track.Report's Duration turns it into the tracks' units.
func spanFlag(cmd *cobra.Command, span *track.Span, name, usage string) {
	cmd.Flags().TextVar(span, name, span, usage)
}

func (in *trackInput) readOptions(cmd *cobra.Command) track.ReadOptions {
	options := in.options
	options.Table = tableOptions(cmd, options.Table)
	return options
}

// read gathers the tracks in memory, and tells the user of any rows that were left out.
func (in *trackInput) read(cmd *cobra.Command, paths []string) (*trackData, error) {
	data, err := in.readQuietly(cmd, paths)
	if err == nil {
		noteReading(cmd, data.report)
	}
	return data, err
}

func (in *trackInput) readQuietly(cmd *cobra.Command, paths []string) (*trackData, error) {
	set, report, err := track.Read(cmd.Context(), paths, in.readOptions(cmd))
	if err != nil {
		return nil, err
	}
	maxGap, err := report.Duration(in.maxGap)
	return &trackData{set: set, source: set, report: report, maxGap: maxGap}, err
}

// noteReading tells the user what reading left out. It says nothing of a clean file.
func noteReading(cmd *cobra.Command, report *track.Report) {
	for _, note := range report.Notes {
		notef(cmd, "%s", note)
	}
	if report.Dropped.Total() > 0 {
		notef(cmd, "kept %d of %d rows; dropped %s", report.Points(), report.Rows, report.Dropped)
	}
}

// timeColumn is a column of times, written as the input's were.
func (d *trackData) timeColumn(name string) table.Column { return table.Time(name, d.report.Time) }

func placeColumns(frame track.Frame) []table.Column {
	if frame.Geographic {
		return table.Numbers("lon", "lat")
	}
	return table.Numbers("x", "y")
}
