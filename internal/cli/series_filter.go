package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/series/session"
	"github.com/covary-go/covary/table"
)

func init() { register(seriesGroup, newSeriesFilter) }

// A matrixChoice is the value of --output: a quantity, or none.
type matrixChoice struct {
	series.Quantity
	none bool
}

func (c *matrixChoice) MarshalText() ([]byte, error) {
	if c.none {
		return []byte("none"), nil
	}
	return c.Quantity.MarshalText()
}

func (c *matrixChoice) UnmarshalText(text []byte) error {
	c.none = string(text) == "none"
	if c.none {
		return nil
	}
	if err := c.Quantity.UnmarshalText(text); err != nil {
		return fmt.Errorf("%w, none (to name a file, use -o)", err)
	}
	return nil
}

type seriesFilter struct {
	model  seriesModel
	out    tableOutput
	output matrixChoice
	blame  int
	alarms float64

	horizon, every int
	portfolio      portfolioFlags
}

func newSeriesFilter() *cobra.Command {
	var c seriesFilter
	cmd := &cobra.Command{
		Use:   "filter FILE...",
		Short: "Forecast the covariance before each row, and say how odd the row was",
		Example: `  covary series filter prices.csv --input prices --output vol
  covary series filter prices.csv --input prices --alarms 99.9 --state prices.state
  covary series filter prices.csv --input prices --horizon 21 --every 21 --weights book.csv --output none`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	choiceFlag(cmd, &c.output, "output", "the forecast's columns, `cov|corr|precision|partial|vol|none`")
	cmd.Flags().IntVar(&c.blame, "blame", 0, "name the `N` variables most to blame for each row")
	cmd.Flags().Float64Var(&c.alarms, "alarms", 0, "give only rows at or over this `PERCENTILE`; implies --blame 3 --output none. For faults that last, use series monitor")
	cmd.Flags().IntVar(&c.horizon, "horizon", 1, "forecast the sum of `H` rows, from each row on")
	cmd.Flags().IntVar(&c.every, "every", 1, "give only every `N`th row, not counting holidays")
	c.portfolio.addFlags(cmd, "")
	c.out.addFlags(cmd)
	c.model.addFlags(cmd)
	c.model.addStateFlag(cmd)
	c.model.walk.addBandFlags(cmd)
	return cmd
}

func (c *seriesFilter) run(cmd *cobra.Command, paths []string) error {
	changed := cmd.Flags().Changed
	if changed("alarms") {
		if !(c.alarms > 1 && c.alarms <= 100) {
			return usagef("--alarms is a percentile over 1 and up to 100, such as 99.9")
		}
		if !changed("blame") {
			c.blame = 3
		}
		c.output.none = c.output.none || !changed("output")
	}
	if c.blame < 0 {
		return usagef("--blame must not be negative")
	}
	if c.every < 1 || c.every > 1 && changed("alarms") {
		return usagef("--every must be at least 1, and would hide some --alarms")
	}
	if err := cmp.Or(checkHorizon(c.horizon), c.portfolio.check(cmd)); err != nil {
		return err
	}
	run, err := c.model.start(cmd, paths, c.out.path)
	if err != nil {
		return err
	}
	defer run.Close()
	if err := c.portfolio.hold(cmd, run.Filter()); err != nil {
		return err
	}
	c.blame = min(c.blame, len(run.Filter().Names()))
	if c.blame > 0 {
		run.Filter().KeepForecasts()
	}
	return writeAndSave(cmd, c.out, run, c.columns(run), func(w *table.Writer, rowDone func() error) error {
		return c.fill(cmd.Context(), run, w, rowDone)
	})
}

func (c *seriesFilter) columns(run *session.Session) []table.Column {
	columns := []table.Column{seriesTimeColumn(run), table.Number("logp"), table.Number("percentile")}
	var names []string
	if !c.output.none {
		names = triangleOf(c.output.Quantity).appendColumns(nil, c.output.String(), run.Filter().Names())
	}
	if c.portfolio.weights != "" {
		names = append(names, "mean", "volatility", "value_at_risk", "expected_shortfall")
	}
	columns = append(columns, table.Numbers(append(names, c.model.walk.columns(run.Filter().Names())...)...)...)
	for n := range c.blame {
		columns = append(columns, table.Text(fmt.Sprint("blame", n+1)), table.Number(fmt.Sprint("sigmas", n+1)))
	}
	return columns
}

func (c *seriesFilter) fill(ctx context.Context, run *session.Session, w *table.Writer, rowDone func() error) error {
	var (
		forecast    mat.SymDense
		cells, risk []float64
		learned     int
	)
	before := func() (err error) {
		learned = run.Filter().Rows()
		if learned%c.every != 0 {
			return nil
		}
		risk, err = c.risk(run.Filter())
		if err != nil || c.output.none {
			return err
		}
		return run.Filter().Forecast(&forecast, c.output.Quantity, c.horizon)
	}
	after := func(row panel.Row, result series.Result) (err error) {
		due := c.every == 1 || learned%c.every == 0 && run.Filter().Rows() > learned
		if due && (c.alarms == 0 || result.Percentile >= c.alarms) {
			cells = append(cells[:0], row.Time, result.LogDensity, result.Percentile)
			if !c.output.none {
				cells = triangleOf(c.output.Quantity).appendCells(cells, &forecast)
			}
			cells, err = c.model.walk.appendCells(append(cells, risk...), run.Filter(), result)
			if err != nil {
				return err
			}
			w.Numbers(cells...)
			if err := errors.Join(c.writeBlame(w, run.Filter()), w.EndRow()); err != nil {
				return err
			}
		}
		return rowDone()
	}
	if err := run.Run(ctx, session.Hooks{Before: before, After: after}); err != nil {
		return err
	}
	if c.portfolio.weights != "" {
		if err := checkPortfolio(run, false); err != nil {
			return err
		}
	}
	return checkSomethingNew(run, c.out.path)
}

// risk returns the portfolio's cells, if there is one. They are NaN while a variable in it has no forecast.
func (c *seriesFilter) risk(f *series.Filter) ([]float64, error) {
	if c.portfolio.weights == "" {
		return nil, nil
	}
	prediction, err := f.Predict(c.horizon)
	if err != nil {
		return nil, err
	}
	risk, err := prediction.Risk(c.portfolio.current(f, prediction), c.portfolio.level)
	if errors.As(err, new(*series.WeightError)) {
		return slices.Repeat([]float64{math.NaN()}, 4), nil
	}
	return []float64{risk.Mean, risk.Volatility, risk.ValueAtRisk, risk.ExpectedShortfall}, err
}

func (c *seriesFilter) writeBlame(w *table.Writer, f *series.Filter) error {
	if c.blame == 0 {
		return nil
	}
	suspects, err := f.Blame(c.blame)
	for _, suspect := range suspects {
		w.Text(f.Names()[suspect.Variable])
		w.Number(suspect.Sigmas)
	}
	for range 2 * (c.blame - len(suspects)) {
		w.Empty()
	}
	return err
}
