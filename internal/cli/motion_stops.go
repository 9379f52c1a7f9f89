package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
)

func init() { register(motionGroup, newMotionStops) }

func newMotionStops() *cobra.Command {
	job := modelJob{memory: new(memoryFlags)}
	cmd := &cobra.Command{
		Use:   "stops MODEL TRACKS...",
		Short: "List where tracks stopped, and say how unusual each stop was",
		Long: "List where tracks stopped. A percentile is the share of the model's stops that were less unusual, for\n" +
			"where they were and how long they lasted.",
		Example: "  covary motion stops model.json yesterday.csv --keep VesselName -o stops.geojson",
	}
	job.addKeepFlag(cmd)
	job.memory.addFlags(cmd)
	return job.command(cmd, func(model *motion.Model, data *trackData) error {
		journeys, err := model.Journeys()
		if err != nil {
			return err
		}
		unit := "units"
		if model.Frame().Geographic {
			unit = "m"
		}
		notef(cmd, "a stop is a stay within %.4g %s for %v or more", journeys.StopRadius, unit, data.report.Span(journeys.StopDuration))
		columns := slices.Concat([]table.Column{table.Text("id"), data.timeColumn("start"), data.timeColumn("end"), table.Number("duration")},
			placeColumns(model.Frame()), []table.Column{table.Text("place"), table.Number("percentile")})
		results := model.Stops(cmd.Context(), data.source, motion.JourneyOptions{Threads: job.threads})
		return writeEach(cmd, &job.out, withKept(columns, job.in.options.Keep), results, writeStops)
	})
}

func writeStops(w *rowWriter, t motion.TrackStops) {
	for _, stop := range t.Stops {
		w.Text(t.Track.ID)
		w.Numbers(t.Track.Points[stop.First].T, t.Track.Points[stop.Last].T, stop.Duration, stop.X, stop.Y)
		w.Text(stop.Place)
		w.Number(stop.Percentile)
		w.end(t.Track.Kept...)
	}
}
