package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
)

func init() { register(motionGroup, newMotionArrival) }

func newMotionArrival() *cobra.Command {
	var job modelJob
	cmd := &cobra.Command{
		Use:   "arrival MODEL TRACKS...",
		Short: "Say where each track is bound, and when it will arrive",
		Long: "From each track's last point, give where its trip will end, the likeliest destination with its\n" +
			"probability, and the time that remains with a 90% interval.",
		Example: "  covary motion arrival model.json under_way.csv",
	}
	job.addKeepFlag(cmd)
	return job.command(cmd, func(model *motion.Model, data *trackData) error {
		columns := slices.Concat([]table.Column{table.Text("id")}, placeColumns(model.Frame()), []table.Column{table.Text("destination")},
			table.Numbers("probability", "remaining", "remaining_low", "remaining_high"))
		arrivals := model.Arrivals(cmd.Context(), data.source, motion.ArrivalOptions{Threads: job.threads})
		return writeEach(cmd, &job.out, withKept(columns, job.in.options.Keep), arrivals, writeArrival)
	})
}

func writeArrival(w *rowWriter, a motion.TrackArrival) {
	w.Text(a.Track.ID)
	w.Numbers(a.X, a.Y)
	w.Text(a.Destination)
	w.Numbers(a.Probability, a.Remaining, a.RemainingLow, a.RemainingHigh)
	w.end(a.Track.Kept...)
}
