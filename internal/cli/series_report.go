package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/internal/series/wording"
	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/report"
	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/series/session"
)

func init() { register(seriesGroup, newSeriesReport) }

type seriesReport struct {
	model       seriesModel
	out         reportOutput
	title       string
	show, pairs []string
	backtest    bool
}

func newSeriesReport() *cobra.Command {
	var c seriesReport
	cmd := &cobra.Command{
		Use:   "report FILE... -o FILE",
		Short: "Draw a series' covariance over time, as a page to explore or a figure to print",
		Example: "  covary series report prices.csv --input prices -o report.html\n" +
			"  covary series report returns.csv --show XOM,JPM --pair XOM,CVX -o figure.svg",
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	flags := cmd.Flags()
	c.out.addFlags(cmd)
	titleFlag(cmd, &c.title)
	flags.StringSliceVar(&c.show, "show", nil, "`NAMES` whose volatilities to draw (default: the highest, median and lowest)")
	flags.StringArrayVar(&c.pairs, "pair", nil, "`A,B` whose correlation to draw; may be repeated (default: likewise)")
	flags.BoolVar(&c.backtest, "backtest", true, "set the method beside others")
	c.model.addFlags(cmd)
	return cmd
}

func (c *seriesReport) run(cmd *cobra.Command, paths []string) error {
	if max(len(c.show), len(c.pairs)) > report.MaxLines {
		return usagef("--show and --pair each take at most %d", report.MaxLines)
	}
	run, err := c.model.start(cmd, paths, "")
	if err != nil {
		return err
	}
	defer run.Close()
	var hooks session.Hooks
	if len(run.Filter().Names()) > 1 {
		hooks.Network, err = series.NewNetwork(run.Filter())
		if err != nil {
			return err
		}
	}
	r := report.NewSeries(run.Filter(), hooks.Network)
	hooks.After = func(row panel.Row, result series.Result) error { return r.Record(row.Time, result) }
	if err := c.choose(r, run.Filter().Names()); err != nil {
		return err
	}
	if c.backtest {
		hooks.Backtest, r.Backtest, err = newReportBacktest(run.Filter())
		if err != nil {
			return err
		}
	}
	if err := run.Run(cmd.Context(), hooks); err != nil {
		return withAdvice(err)
	}
	if c.backtest {
		for k, performance := range hooks.Backtest.Performances() {
			r.Backtest[k].Performance = performance
		}
	}
	r.Title, r.Time = cmp.Or(c.title, titleFor("Covariance", paths)), run.Reader().TimeFormat()
	return c.out.write(cmd, r.Write)
}

// choose finds the variables that --show and --pair name.
func (c *seriesReport) choose(r *report.Series, names []string) (err error) {
	find := func(flag string, wanted []string) (indices []int, _ error) {
		for _, name := range wanted {
			i := slices.Index(names, name)
			if i < 0 {
				return nil, fmt.Errorf("--%s: there is no variable %q; there are %s", flag, name, wording.SomeOf(names))
			}
			indices = append(indices, i)
		}
		return indices, nil
	}
	r.Variables, err = find("show", c.show)
	if err != nil {
		return err
	}
	for _, text := range c.pairs {
		two, err := csv.NewReader(strings.NewReader(text)).Read()
		if err != nil || len(two) != 2 || two[0] == two[1] {
			return usagef("--pair takes two different names with a comma between, not %q", text)
		}
		pair, err := find("pair", two)
		if err != nil {
			return err
		}
		r.Pairs = append(r.Pairs, [2]int(pair))
	}
	return nil
}

// newReportBacktest sets a filter's own settings against the other usual methods. The walk is slow,
// so it enters only as the filter's own.
func newReportBacktest(f *series.Filter) (*series.Backtest, []report.BacktestRow, error) {
	own := f.Options()
	names := slices.DeleteFunc(defaultMethods(len(f.Names())), func(name string) bool {
		return name == own.Method.String() || name == series.Walk.String() || own.Walk.Start == series.IdentityStart // they could not score the same rows
	})
	others, err := parseMethods(names, series.Options{Input: own.Input, Mean: own.Mean, Threads: own.Threads})
	if err != nil {
		return nil, nil, err
	}
	rows := []report.BacktestRow{{Name: own.Method.String()}}
	for _, name := range names {
		rows = append(rows, report.BacktestRow{Name: name})
	}
	test, err := series.NewBacktest(f.Names(), append([]series.Options{own}, others...), series.BacktestOptions{Skip: defaultSkip, Threads: 1})
	return test, rows, err
}
