package cli

import (
	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
)

func init() { register(motionGroup, newMotionTrips) }

func newMotionTrips() *cobra.Command {
	job := modelJob{memory: new(memoryFlags)}
	cmd := &cobra.Command{
		Use:     "trips MODEL TRACKS...",
		Short:   "Cut tracks into trips, and give each its route, or none",
		Example: "  covary motion trips model.json yesterday.csv --keep VesselName",
	}
	job.addKeepFlag(cmd)
	job.memory.addFlags(cmd)
	return job.command(cmd, func(model *motion.Model, data *trackData) error {
		journeys, err := model.Journeys()
		if err != nil {
			return err
		}
		noteNoRoutes(cmd, &journeys)
		columns := []table.Column{
			table.Text("id"), data.timeColumn("start"), data.timeColumn("end"), table.Integer("route"), table.Number("probability"),
			table.Text("origin"), table.Text("destination"), table.Number("length"), table.Number("duration"),
		}
		results := model.Trips(cmd.Context(), data.source, motion.JourneyOptions{Threads: job.threads})
		return writeEach(cmd, &job.out, withKept(columns, job.in.options.Keep), results, writeTrips)
	})
}

func writeTrips(w *rowWriter, t motion.TrackTrips) {
	for _, trip := range t.Trips {
		start, end := t.Track.Points[trip.First].T, t.Track.Points[trip.Last].T
		w.Text(t.Track.ID)
		w.Numbers(start, end)
		if trip.Route == motion.NoRoute {
			w.Empty()
		} else {
			w.Integer(trip.Route)
		}
		w.Number(trip.Probability)
		w.Text(trip.Origin)
		w.Text(trip.Destination)
		w.Numbers(trip.Length, end-start)
		w.end(t.Track.Kept...)
	}
}
