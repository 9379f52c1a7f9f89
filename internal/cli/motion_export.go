package cli

import (
	"math"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/report"
	"github.com/covary-go/covary/table"
)

func init() { register(motionGroup, newMotionExport) }

func newMotionExport() *cobra.Command {
	var (
		out        mapOutput
		fields     []string
		withData   bool
		background backgroundFlags
		at         atFlag
	)
	cmd := &cobra.Command{
		Use:     "export MODEL",
		Short:   "Give the map: mean velocity, variance ellipse and eddy energy at each node",
		Example: "  covary motion export model.json -o map.csv\n  covary motion export model.json --field all --with-data -o flow.geojson",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := at.loadModel(cmd, args[0])
			if err != nil {
				return err
			}
			switch {
			case !out.picture && background != backgroundFlags{}:
				return usagef("--background, --extent and --y-down are for a picture: give -o a .png, .svg or .html")
			case !out.picture:
				return writeMap(cmd, &out.tableOutput, model, fields, withData)
			case fields != nil || withData:
				return usagef("--field and --with-data choose the rows of a table, and a picture has none")
			}
			picture := report.Motion{Title: titleFor("Motion", args), Model: model}
			if err := background.addTo(cmd, &picture, model.Frame().Homography); err != nil {
				return err
			}
			return out.draw(cmd, picture)
		},
	}
	cmd.Flags().StringSliceVar(&fields, "field", nil, "give only these `FIELDS`: numbers, or all for all traffic together")
	cmd.Flags().BoolVar(&withData, "with-data", false, "leave out the nodes that have no data")
	at.addFlag(cmd)
	background.addFlags(cmd)
	out.addFlags(cmd)
	return cmd
}

func writeMap(cmd *cobra.Command, out *tableOutput, model *motion.Model, fields []string, withData bool) error {
	m := model.Map()
	layers := map[string]motion.Layer{"all": m.All}
	var names []string
	for k, layer := range m.Fields {
		names = append(names, strconv.Itoa(k))
		layers[names[k]] = layer
	}
	names = append(names, "all")
	if len(fields) > 0 {
		names = fields
	}
	for _, name := range names {
		if _, ok := layers[name]; !ok {
			return usagef("the model has no field %q: give 0 to %d, or all", name, len(m.Fields)-1)
		}
	}
	columns := slices.Concat([]table.Column{table.Text("field")}, placeColumns(m.Frame),
		table.Numbers("u", "v", "cuu", "cuv", "cvv", "support", "stay", "major", "minor", "angle", "eke", "se_u", "se_v"),
		[]table.Column{table.Integer("no_data")}, unitColumns)
	return writeEach(cmd, out, columns, seq.Of(names, nil), func(w *rowWriter, name string) {
		for _, n := range layers[name].Nodes {
			if withData && !n.HasData() {
				continue
			}
			w.Text(name)
			w.Numbers(n.X, n.Y, n.U, n.V, n.Covariance.XX, n.Covariance.XY, n.Covariance.YY, n.Support, n.Stay)
			w.Numbers(n.Covariance.Ellipse())
			w.Numbers(n.EddyEnergy(), math.Sqrt(n.Error.XX), math.Sqrt(n.Error.YY))
			w.bit(!n.HasData())
			w.end(model.Units())
		}
	})
}
