package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/series/session"
	"github.com/covary-go/covary/spd"
)

// seriesInput holds the flags that say how to read a series, and what its numbers are.
type seriesInput struct {
	reading panel.Options
	options series.Options
}

func (in *seriesInput) addFlags(cmd *cobra.Command) {
	choiceFlag(cmd, &in.options.Input, "input", "what the numbers are, `values|prices|levels`: prices become log returns, and levels differences")
	choiceFlag(cmd, &in.options.Mean, "mean", "centre of the rows, `learn|zero`")
	in.addReadingFlags(cmd)
}

func (in *seriesInput) addReadingFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&in.reading.Select, "select", nil, "`NAMES` of the variables to use (default: all)")
	flags.StringSliceVar(&in.reading.Time, "time", nil, "`COLUMN` of times, or those of the date and the time of day")
	flags.StringVar(&in.reading.Name, "name", "", "`COLUMNS` that name each row's variable, in a long table")
	flags.StringVar(&in.reading.Value, "value", "", "`COLUMN` of values in a long table, or the price to use, such as Open")
	choiceFlag(cmd, &in.reading.Table.Format, "format", "`FORMAT` of the input, if its content does not show it")
	threadsFlag(cmd, &in.options.Threads)
	markAsInput(cmd, "time", "name", "value", "format")
	tableFlags(cmd, &in.reading.Table)
}

func (in *seriesInput) source(cmd *cobra.Command, paths []string) session.Source {
	reading := in.reading
	reading.Table.Live = true
	reading.Table = tableOptions(cmd, reading.Table)
	return session.Source{Paths: paths, Reading: reading, Filter: in.options, Stated: cmd.Flags().Changed("input")}
}

// readEdges reads a graph over the named variables.
func readEdges(cmd *cobra.Command, path string, names []string) (*spd.Graph, error) {
	pairs, err := session.ReadEdges(cmd.Context(), path, cmd.InOrStdin(), names)
	if err != nil {
		return nil, withAdvice(err)
	}
	edges := make([]spd.Edge, len(pairs))
	for n, pair := range pairs {
		edges[n] = spd.Edge{A: pair[0], B: pair[1]}
	}
	return spd.NewGraph(len(names), edges)
}

// withAdvice adds to an error of package session the flags that mend it.
func withAdvice(err error) error {
	input, isInput := errors.AsType[*session.InputError](err)
	advice := ""
	switch {
	case isInput && input.Input == series.Prices:
		advice = ". Leave out --input prices, give --input levels for what may be negative, or --select the prices"
	case isInput:
		advice = ". Give --input prices for log returns, --input levels for differences, or --input values to model them as they are"
		if !input.All {
			advice += ", or --select the others"
		}
	case errors.As(err, new(*session.SuspectRowError)):
		advice = ". If the row is right, add --force"
	case errors.Is(err, session.ErrSeveralTimes):
		advice = " (series graph --last gives one)"
	default:
		return err
	}
	return fmt.Errorf("%w%s", err, advice)
}
