package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
)

func init() { register(motionGroup, newMotionRoutes) }

func newMotionRoutes() *cobra.Command {
	var (
		out    tableOutput
		places bool
	)
	cmd := &cobra.Command{
		Use:   "routes MODEL",
		Short: "List the routes that trips take, or the places where they stop, begin and end",
		Long: "List the routes that trips take, the busiest first. As GeoJSON they are centre lines and corridors,\n" +
			"with the places.",
		Example: "  covary motion routes model.json\n  covary motion routes model.json --places\n  covary motion routes model.json -o routes.geojson",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := LoadModel(cmd, args[0])
			if err != nil {
				return err
			}
			journeys, err := model.Journeys()
			if err != nil {
				return err
			}
			if places && len(journeys.Places) == 0 {
				notef(cmd, "this scene has no places: nowhere do many of its tracks stop, begin or end")
			} else if !places {
				noteNoRoutes(cmd, &journeys)
			}
			options, _ := table.OptionsFor(out.path) // the flag has checked it
			switch {
			case options.Format == table.GeoJSON:
				if places {
					journeys.Routes = nil
				}
				return writeShapes(cmd, out.path, options.Compression, &journeys)
			case places:
				return writePlaces(cmd, &out, model, journeys.Places)
			}
			return writeRoutes(cmd, &out, model, journeys.Routes)
		},
	}
	cmd.Flags().BoolVar(&places, "places", false, "give a row for each place, not for each route")
	out.addFlags(cmd)
	return cmd
}

func noteNoRoutes(cmd *cobra.Command, j *motion.Journeys) {
	if len(j.Routes) == 0 {
		notef(cmd, "this scene has no routes: among %s, too few go the same way from one place to another", counted(j.Trips, "whole trip"))
	}
}

// noteJourneys says what a fit or an update found.
func noteJourneys(cmd *cobra.Command, model *motion.Model) {
	j, err := model.Journeys()
	if err != nil {
		notef(cmd, "%v", err)
		return
	}
	noteNoRoutes(cmd, &j)
	share := 0.0
	for _, r := range j.Routes {
		share += r.Share
	}
	if len(j.Routes) > 0 {
		notef(cmd, "found %s and %s, which %.0f%% of %s take", counted(len(j.Places), "place"), counted(len(j.Routes), "route"), 100*share, counted(j.Trips, "trip"))
	}
}

func writeRoutes(cmd *cobra.Command, out *tableOutput, model *motion.Model, routes []motion.Route) error {
	columns := slices.Concat([]table.Column{
		table.Integer("route"), table.Text("name"), table.Integer("trips"), table.Number("share"), table.Text("origin"), table.Text("destination"),
	}, table.Numbers("length", "duration", "speed"), unitColumns)
	return writeAll(cmd, out, columns, func(w *rowWriter) {
		for i, r := range routes {
			w.Integer(i)
			w.Text(r.Name)
			w.Integer(r.Trips)
			w.Number(r.Share)
			w.Text(r.Origin)
			w.Text(r.Destination)
			w.Numbers(r.Length, r.Duration, r.Speed)
			w.end(model.Units())
		}
	})
}

func writePlaces(cmd *cobra.Command, out *tableOutput, model *motion.Model, places []motion.Place) error {
	columns := slices.Concat([]table.Column{table.Text("place")}, placeColumns(model.Frame()), table.Numbers("major", "minor"),
		[]table.Column{table.Integer("starts"), table.Integer("ends"), table.Integer("stops"), table.Number("stay"), table.Integer("terminal")}, unitColumns)
	return writeAll(cmd, out, columns, func(w *rowWriter) {
		for _, p := range places {
			w.Text(p.Name)
			w.Numbers(p.X, p.Y, p.Major, p.Minor)
			w.Integer(p.Starts)
			w.Integer(p.Ends)
			w.Integer(p.Stops)
			w.Number(p.Stay)
			w.bit(p.Terminal)
			w.end(model.Units())
		}
	})
}

func writeShapes(cmd *cobra.Command, path string, compression table.Compression, j *motion.Journeys) error {
	if !j.Frame.Geographic {
		notef(cmd, "%s gets flat x and y: open it in a plane, and not on a map of the world", path)
	}
	return writeOutput(cmd, path, func(out io.Writer) (err error) {
		var compressor io.WriteCloser
		switch compression {
		case table.Gzip:
			compressor = gzip.NewWriter(out)
		case table.Zstd:
			compressor, err = zstd.NewWriter(out)
		default:
			return j.WriteGeoJSON(out)
		}
		if err != nil {
			return err
		}
		return errors.Join(j.WriteGeoJSON(compressor), compressor.Close())
	})
}
