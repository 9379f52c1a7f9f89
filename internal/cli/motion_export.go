package cli

import (
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
)

func init() { register(motionGroup, newMotionExport) }

func newMotionExport() *cobra.Command {
	var out tableOutput
	cmd := &cobra.Command{
		Use:     "export MODEL",
		Short:   "Give the map: each field's velocity and covariance at each node",
		Example: "  covary motion export model.json -o map.csv",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := loadModel(cmd, args[0])
			if err != nil {
				return err
			}
			return writeMap(cmd, &out, model.Map())
		},
	}
	out.addFlags(cmd)
	return cmd
}

func writeMap(cmd *cobra.Command, out *tableOutput, m *motion.Map) error {
	columns := slices.Concat([]table.Column{table.Text("field")}, placeColumns(m.Frame),
		table.Numbers("u", "v", "cuu", "cuv", "cvv", "support", "stay", "major", "minor", "angle"), []table.Column{table.Integer("no_data")})
	return out.write(cmd, columns, func(w *table.Writer) error {
		for k, layer := range append(m.Fields, m.All) {
			name := strconv.Itoa(k)
			if k == len(m.Fields) {
				name = "all"
			}
			for _, n := range layer.Nodes {
				w.Text(name)
				w.Numbers(n.X, n.Y, n.U, n.V, n.Covariance.XX, n.Covariance.XY, n.Covariance.YY, n.Support, n.Stay)
				w.Numbers(n.Covariance.Ellipse())
				if n.HasData() {
					w.Integer(0)
				} else {
					w.Integer(1)
				}
				if err := w.EndRow(); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
