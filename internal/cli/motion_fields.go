package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
)

func init() { register(motionGroup, newMotionFields) }

func newMotionFields() *cobra.Command {
	var (
		out       tableOutput
		switching bool
	)
	cmd := &cobra.Command{
		Use:     "fields MODEL",
		Short:   "Describe each field or state: its name, share, speed, straightness and mean dwell",
		Example: "  covary motion fields model.json\n  covary motion fields model.json --switching",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			model, err := LoadModel(cmd, args[0])
			if err != nil {
				return err
			}
			if switching {
				return writeSwitching(cmd, &out, model)
			}
			return writeFields(cmd, &out, model)
		},
	}
	cmd.Flags().BoolVar(&switching, "switching", false, "give the logits of the transitions, with standard errors")
	out.addFlags(cmd)
	return cmd
}

func writeFields(cmd *cobra.Command, out *tableOutput, model *motion.Model) error {
	fields, err := model.DescribeFields()
	if err != nil {
		return err
	}
	columns := slices.Concat([]table.Column{table.Integer("field"), table.Text("name")}, table.Numbers("share", "speed", "straightness", "dwell"), unitColumns)
	return writeAll(cmd, out, columns, func(w *rowWriter) {
		for k, f := range fields {
			w.Integer(k)
			w.Text(f.Name)
			w.Numbers(f.Share, f.Speed, f.Straightness, f.Dwell)
			w.end(model.Units())
		}
	})
}

func writeSwitching(cmd *cobra.Command, out *tableOutput, model *motion.Model) error {
	terms, err := model.Switching()
	if err != nil {
		return err
	}
	columns := append([]table.Column{table.Integer("from"), table.Integer("to"), table.Text("term")}, table.Numbers("estimate", "standard_error")...)
	return writeAll(cmd, out, columns, func(w *rowWriter) {
		for _, t := range terms {
			w.Integer(t.From)
			w.Integer(t.To)
			w.Text(t.Term)
			w.Numbers(t.Estimate, t.StandardError)
			w.end()
		}
	})
}
