package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

func (j *modelJob) addKeepFlag(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&j.in.options.Keep, "keep", nil, "carry these `COLUMNS` of the input along; a track has its first value in each")
}

// withKept adds the columns of --keep. One whose name is taken is called input_NAME.
func (j *modelJob) withKept(columns []table.Column) []table.Column {
	for _, name := range j.in.options.Keep {
		for slices.ContainsFunc(columns, func(c table.Column) bool { return c.Name == name }) {
			name = "input_" + name
		}
		columns = append(columns, table.Text(name))
	}
	return columns
}

func endRowWithKept(w *table.Writer, t track.Track) error {
	for _, cell := range t.Kept {
		w.Text(cell)
	}
	return w.EndRow()
}
