package cli

import (
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/table"
)

// equalWeights is the value of --weights that needs no file.
const equalWeights = "equal"

// portfolioFlags name a portfolio, and the level of its value at risk.
type portfolioFlags struct {
	weights string
	level   float64
}

func (p *portfolioFlags) addFlags(cmd *cobra.Command, weights string) {
	cmd.Flags().StringVar(&p.weights, "weights", weights, "a portfolio: a `FILE` of names and weights, or \"equal\"")
	cmd.Flags().Float64Var(&p.level, "level", 0.99, "level of the value at risk")
}

func (p *portfolioFlags) check() error {
	if !(p.level >= 0.5 && p.level < 1) {
		return usagef("--level is a probability from 0.5 to under 1, such as 0.99")
	}
	return nil
}

// read returns a weight for each variable. A file has a name and a weight on each line, or the
// names above one row of weights. Variables that it leaves out have none.
func (p *portfolioFlags) read(cmd *cobra.Command, names []string) ([]float64, error) {
	if p.weights == equalWeights {
		return slices.Repeat([]float64{1 / float64(len(names))}, len(names)), nil
	}
	r, err := table.Open(cmd.Context(), p.weights, table.Options{Stdin: cmd.InOrStdin()})
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }() // it was only read
	m, err := r.Matrix()
	if err != nil {
		return nil, err
	}
	var labels []string
	switch {
	case m.RowNames != nil && m.Columns == 1:
		labels = m.RowNames
	case m.ColumnNames != nil && m.Rows == 1:
		labels = m.ColumnNames
	default:
		return nil, fmt.Errorf("%s: weights are a name and a number on each line, such as %s,0.25", r.Name(), names[0])
	}
	weights, given, variables := make([]float64, len(names)), make([]bool, len(names)), table.Layout{Named: true}
	for _, name := range names {
		variables.Columns = append(variables.Columns, table.Heading{Name: name})
	}
	for n, label := range labels {
		i, err := variables.Find(label)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: the series has %w", r.Name(), err)
		case given[i]:
			return nil, fmt.Errorf("%s: %s has two weights", r.Name(), label)
		case math.IsNaN(m.Values[n]):
			return nil, fmt.Errorf("%s: %s has no weight", r.Name(), label)
		}
		weights[i], given[i] = m.Values[n], true
	}
	return weights, nil
}
