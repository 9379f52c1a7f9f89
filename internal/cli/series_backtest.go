package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/table"
)

func init() { register(seriesGroup, newSeriesBacktest) }

// Methods that a backtest takes by another name.
var methodAliases = map[string]string{
	"riskmetrics": "ewma:11.2", // a decay of 0.94 a row
	"sample":      "ewma:1e12", // every row so far, with equal weight
}

// defaultSkip is the rows that methods learn from before they are judged.
const defaultSkip = 100

// defaultMethods are those that can serve d variables.
func defaultMethods(d int) []string {
	switch {
	case d <= 5:
		return []string{"adaptive", "ewma", "riskmetrics", "sample", "walk"}
	case d <= 50:
		return []string{"adaptive", "ewma", "riskmetrics", "sample"}
	}
	return []string{"adaptive", "ewma"}
}

// parseMethods returns base with each method in turn.
func parseMethods(names []string, base series.Options) ([]series.Options, error) {
	var methods []series.Options
	for _, name := range names {
		if meaning, ok := methodAliases[name]; ok {
			name = meaning
		}
		options := base
		method, halfLife, timed := strings.Cut(name, ":")
		err := options.Method.UnmarshalText([]byte(method))
		if err == nil && timed {
			options.HalfLife, err = strconv.ParseFloat(halfLife, 64)
		}
		if err != nil || timed && (options.Method != series.EWMA || !(options.HalfLife >= 1)) {
			return nil, usagef("--methods: %q is not adaptive, walk, ewma, ewma:HALF-LIFE, riskmetrics, sample or ledoit-wolf", name)
		}
		methods = append(methods, options)
	}
	return methods, nil
}

type seriesBacktest struct {
	model     seriesModel
	out       tableOutput
	portfolio portfolioFlags
	methods   []string
	skip      int
	horizon   int
	limits    series.Limits
}

func newSeriesBacktest() *cobra.Command {
	var c seriesBacktest
	cmd := &cobra.Command{
		Use:   "backtest FILE...",
		Short: "Compare methods on your own series",
		Example: `  covary series backtest prices.csv --input prices
  covary series backtest returns.csv --methods adaptive,ewma:60 --weights book.csv --level 0.975
  covary series backtest prices.csv --input prices --horizon 21 --methods adaptive,ledoit-wolf`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	cmd.Flags().StringSliceVar(&c.methods, "methods", nil, "`LIST` of adaptive, walk, ewma, ewma:HALF-LIFE, riskmetrics, sample, ledoit-wolf (default: those that suit the size)")
	cmd.Flags().IntVar(&c.skip, "skip", defaultSkip, "`ROWS` after the warm-up to learn from without judging")
	cmd.Flags().IntVar(&c.horizon, "horizon", 1, "hold each portfolio, and test each value at risk, over `H` rows")
	addLimitFlags(cmd, &c.limits)
	c.portfolio.addFlags(cmd, equalWeights)
	seedFlag(cmd, &c.model.options.Seed)
	c.out.addFlags(cmd)
	c.model.seriesInput.addFlags(cmd)
	return cmd
}

func (c *seriesBacktest) run(cmd *cobra.Command, paths []string) error {
	if c.skip < 0 {
		return usagef("--skip must not be negative")
	}
	if err := cmp.Or(checkHorizon(c.horizon), checkLimits(cmd, c.limits), c.portfolio.check(cmd)); err != nil {
		return err
	}
	run, err := c.model.start(cmd, paths, "")
	if err != nil {
		return err
	}
	defer run.Close()
	names := run.Reader().Names()
	if len(c.methods) == 0 {
		c.methods = defaultMethods(len(names))
		// Shrinkage is slow for many variables, where it is a rival only for portfolios that are held.
		if len(names) <= 50 || cmd.Flags().Changed("horizon") {
			c.methods = append(c.methods, series.LedoitWolf.String())
		}
	}
	methods, err := parseMethods(c.methods, c.model.options)
	if err != nil {
		return err
	}
	weights, err := c.portfolio.read(cmd, names)
	if err != nil {
		return err
	}
	test, err := series.NewBacktest(names, methods, series.BacktestOptions{
		Weights: weights, Level: c.portfolio.level, Horizon: c.horizon, Limits: c.limits, Skip: c.skip, Threads: c.model.options.Threads,
	})
	if err != nil {
		return err
	}
	if err := run.RunBacktest(cmd.Context(), test); err != nil {
		return withAdvice(err)
	}
	performances := test.Performances()
	if performances[0].Rows == 0 {
		return fmt.Errorf("no row is left to judge after a warm-up of %d and --skip %d: give a smaller --skip, or more rows", series.WarmUp, c.skip)
	}
	if rows := performances[0].Rows; rows < c.horizon {
		return fmt.Errorf("%d rows are left to judge, which is under one --horizon of %d", rows, c.horizon)
	}
	if err := checkPortfolio(run, cmd.Flags().Changed("weights")); err != nil {
		return err
	}
	return c.write(cmd, performances)
}

func (c *seriesBacktest) write(cmd *cobra.Command, performances []series.Performance) error {
	columns := []table.Column{table.Text("method"), table.Integer("rows")}
	columns = append(columns, table.Numbers("logp", "difference", "standard_error", "min_variance_volatility")...)
	columns = append(columns, table.Integer("exceedances"))
	columns = append(columns, table.Numbers("exceedance_rate", "coverage_p", "independence_p", "over_99th_percentile")...)
	columns = append(columns, table.Integer("periods"))
	columns = append(columns, table.Numbers("shortfall_ratio", "shortfall_p", "turnover", "realised_over_forecast")...)
	return c.out.write(cmd, columns, func(w *table.Writer) error {
		for k, p := range performances {
			w.Text(c.methods[k])
			w.Integer(p.Rows)
			w.Numbers(p.LogDensity, p.Difference, p.StandardError, p.MinimumVariance)
			w.Integer(p.Exceedances)
			w.Numbers(p.ExceedanceRate, p.CoverageP, p.IndependenceP, p.Odd)
			w.Integer(p.Periods)
			w.Numbers(p.ShortfallRatio, p.ShortfallP, p.Turnover, p.VolatilityRatio)
			if err := w.EndRow(); err != nil {
				return err
			}
		}
		return nil
	})
}
