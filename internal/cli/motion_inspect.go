package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

func init() { register(motionGroup, newMotionInspect) }

func newMotionInspect() *cobra.Command {
	var (
		in      trackInput
		out     tableOutput
		asJSON  bool
		threads int
	)
	cmd := &cobra.Command{
		Use:   "inspect TRACKS...",
		Short: "Say what was understood of some tracks, and which rows were dropped",
		Example: `  covary motion inspect ais.csv
  covary motion inspect ais.csv --where 'SOG>2' --thin 1m -o moving.parquet`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			data, err := in.readQuietly(cmd, paths)
			if err != nil {
				return err
			}
			if out.path != "" {
				if err := writeTracks(cmd, &out, data.set, data.report.Time, in.options.Keep); err != nil || isStandardStream(out.path) {
					noteReading(cmd, data.report)
					return err
				}
			}
			found := track.Inspect(data.set, data.report, data.maxGap)
			if found.Thin > 0 {
				found.Notes = append(found.Notes, fmt.Sprintf("the tracks are sampled much faster than they change: try --thin auto, which is %s here", data.report.Span(found.Thin)))
			}
			if found.StillShare > 0.3 {
				found.Notes = append(found.Notes, "many steps go nowhere: --min-speed leaves out what stands still")
			}
			if asJSON {
				return printJSON(cmd, found)
			}
			return printTrackInspection(cmd.OutOrStdout(), found, data.report)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().VarP(&out, "out", "o", "also write the points that were kept to `FILE` (.csv, .parquet, .geojson, ...), or only them to -")
	cmd.Flags().StringSliceVar(&in.options.Keep, "keep", nil, "`COLUMNS` whose value for each track goes with its points")
	threadsFlag(cmd, &threads)
	in.addFlags(cmd)
	return cmd
}

func printTrackInspection(out io.Writer, f *track.Inspection, report *track.Report) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	line := func(label, format string, args ...any) { fmt.Fprintf(w, label+"\t"+format+"\n", args...) }
	for i, file := range f.Files {
		dialect := file.Format.String()
		if file.Separator != "" && file.Separator != "," {
			dialect += fmt.Sprintf(", separated by %q", file.Separator)
		}
		line("file", "%s (%s, %d rows)", file.Name, dialect, file.Rows)
		if c := file.Columns; !slices.ContainsFunc(f.Files[:i], func(before track.FileReport) bool { return before.Columns == c }) {
			axes := placeColumns(report.Frame)
			line("columns", "id: %s; time: %s; %s: %s; %s: %s", cmp.Or(c.ID, "none"), c.Time, axes[0].Name, c.X, axes[1].Name, c.Y)
		}
	}
	line("tracks", "%d, with a median of %d points; %d have under 3", f.Tracks, f.MedianPoints, f.ShortTracks)
	line("points", "%d of %d rows", f.Points, f.Rows)
	for reason, count := range f.Dropped {
		if count > 0 {
			line("dropped", "%d %s", count, track.Reason(reason))
		}
	}
	length, time := "units", "unit of time"
	kind := "plain numbers"
	switch {
	case f.Dated:
		kind = "dates"
	case report.Frames:
		time, kind = "frame", "frames"
	case report.InSeconds():
		kind = fmt.Sprintf("in units of %g s", 1/report.Time.PerSecond)
	}
	if report.InSeconds() {
		time = "s"
	}
	span := fmt.Sprintf("%s to %s (%s)", f.First, f.Last, kind)
	if f.Dated && f.TimeFormat.Layout == "" {
		first, _ := f.TimeFormat.Parse(f.First)
		span = fmt.Sprintf("%s to %s (dates, from %s)", f.First, f.Last, table.ISOTime().Format(first))
	}
	line("times", "%s", span)
	if e := f.Extent; f.Geographic {
		length = "m"
		line("extent", "longitude %.6g to %.6g, latitude %.6g to %.6g (degrees)", e.MinX, e.MaxX, e.MinY, e.MaxY)
	} else if !report.Frame.Homography.IsIdentity() {
		line("extent", "x %.6g to %.6g, y %.6g to %.6g (on the ground)", e.MinX, e.MaxX, e.MinY, e.MaxY)
	} else {
		line("extent", "x %.6g to %.6g, y %.6g to %.6g", e.MinX, e.MaxX, e.MinY, e.MaxY)
	}
	if f.MedianInterval > 0 {
		gaps := fmt.Sprintf("%d gaps over %s", f.Gaps-report.Breaks, report.Span(f.MaxGap))
		if report.Breaks > 0 {
			gaps += fmt.Sprintf(" and %d ends of segments", report.Breaks)
		}
		line("interval", "median %s; %.0f%% differ from it; %s split tracks", report.Span(f.MedianInterval), 100*f.UnevenShare, gaps)
		line("speed", "median %.4g %s/%s; %.0f%% of steps go nowhere", f.MedianSpeed, length, time, 100*f.StillShare)
	}
	for _, note := range f.Notes {
		line("note", "%s", note)
	}
	return w.Flush()
}
