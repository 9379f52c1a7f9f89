package cli

import (
	"cmp"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/series/wording"
	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/series/session"
	"github.com/covary-go/covary/table"
)

func init() { register(seriesGroup, newSeriesForecast) }

type seriesForecast struct {
	model       seriesModel
	out         tableOutput
	output      matrixChoice
	portfolio   portfolioFlags
	horizon     int
	minVariance bool
	limits      series.Limits
	samples     int
	given       []string
}

func newSeriesForecast() *cobra.Command {
	var c seriesForecast
	cmd := &cobra.Command{
		Use:   "forecast FILE...",
		Short: "Forecast the covariance of the next rows, and a portfolio's risk",
		Example: `  covary series forecast prices.csv --input prices --horizon 10
  covary series forecast prices.csv --input prices --weights book.csv --output none --state risk.state
  covary series forecast prices.csv --input prices --horizon 21 --min-variance --long-only --max-weight 0.1
  covary series forecast prices.csv --input prices --horizon 21 --samples 10000 -o scenarios.csv
  covary series forecast prices.csv --input prices --given oil=-0.2 --weights book.csv --output none`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	cmd.Flags().IntVar(&c.horizon, "horizon", 1, "forecast the sum of the next `H` rows")
	choiceFlag(cmd, &c.output, "output", "the matrix, `cov|corr|precision|partial|vol|none`")
	cmd.Flags().BoolVar(&c.minVariance, "min-variance", false, "add the weights of the portfolio of least variance")
	addLimitFlags(cmd, &c.limits)
	cmd.Flags().IntVar(&c.samples, "samples", 0, "give `N` scenarios of the sum over the horizon, in place of the matrix")
	cmd.Flags().StringArrayVar(&c.given, "given", nil, "suppose that a variable's sum over the horizon is `NAME=VALUE`, a log return for prices; may be repeated")
	c.portfolio.addFlags(cmd, "")
	c.out.addFlags(cmd)
	c.model.addFlags(cmd)
	c.model.addStateFlag(cmd)
	return cmd
}

func (c *seriesForecast) check(cmd *cobra.Command) error {
	changed := cmd.Flags().Changed
	switch {
	case changed("samples") && c.samples < 1:
		return usagef("--samples must be at least 1")
	case c.samples > 0 && (changed("output") || c.minVariance):
		return usagef("--samples gives a table of its own, so it takes neither --output nor --min-variance")
	case c.limits != series.Limits{} && !c.minVariance:
		return usagef("--long-only and --max-weight need --min-variance")
	case c.given != nil && c.minVariance:
		return usagef("--min-variance takes no --given: a variable that is given would seem to have no risk")
	case c.output.none && c.portfolio.weights == "" && !c.minVariance && c.given == nil:
		return usagef("--output none needs --weights, --min-variance or --given")
	}
	return cmp.Or(checkHorizon(c.horizon), checkLimits(cmd, c.limits), c.portfolio.check(cmd))
}

func (c *seriesForecast) run(cmd *cobra.Command, paths []string) error {
	if err := c.check(cmd); err != nil {
		return err
	}
	run, err := c.model.start(cmd, paths, c.out.path)
	if err != nil {
		return err
	}
	defer run.Close()
	given, err := session.ParseGiven(c.given, run.Filter().Names())
	if err != nil {
		return usagef("--given: %w", err)
	}
	if err := c.portfolio.hold(cmd, run.Filter()); err != nil {
		return err
	}
	if err := run.Run(cmd.Context(), session.Hooks{}); err != nil {
		return withAdvice(err)
	}
	if !run.Filter().Ready() {
		return series.ErrNoForecast
	}
	prediction, err := c.predict(cmd, run, given)
	if err != nil {
		return err
	}
	write := c.writeSheet
	if c.samples > 0 {
		write = c.writeSamples
	}
	if err := write(cmd, run.Filter(), prediction); err != nil {
		return err
	}
	return run.Save()
}

// farSigmas is the size of a given value that is more likely a mistake in its units than a stress.
const farSigmas = 30

// predict also settles the portfolio, and notes what is doubtful.
func (c *seriesForecast) predict(cmd *cobra.Command, run *session.Session, given []series.Given) (*series.Prediction, error) {
	f := run.Filter()
	prediction, err := f.Predict(c.horizon)
	if err != nil {
		return nil, err
	}
	var stale []string
	for i, name := range f.Names() {
		if v := f.Variable(i); v.Status == series.Active && v.Absent > series.MaxGap {
			stale = append(stale, name)
		}
	}
	if stale != nil {
		notef(cmd, "forecast although missing from over %d of the last rows: %s", series.MaxGap, wording.SomeOf(stale))
	}
	if c.portfolio.weights != "" {
		if err := cmp.Or(f.Hold(c.portfolio.current(f, prediction)), checkPortfolio(run, true)); err != nil {
			return nil, err
		}
	}
	if given == nil {
		return prediction, nil
	}
	means, volatilities := prediction.Mean(), prediction.Volatilities()
	for _, g := range given {
		if sigmas := math.Abs(g.Value-means[g.Variable]) / volatilities[g.Variable]; sigmas > farSigmas {
			notef(cmd, "%s=%v is %.3g standard deviations from its forecast: give the sum of its modelled values, such as -0.1 for a price that falls by about 10%%", f.Names()[g.Variable], g.Value, sigmas)
		}
	}
	return f.Predict(c.horizon, given...)
}

func (c *seriesForecast) writeSamples(cmd *cobra.Command, f *series.Filter, prediction *series.Prediction) error {
	samples, err := prediction.Samples(c.samples)
	if err != nil {
		return err
	}
	columns := append([]table.Column{table.Integer("sample")}, table.Numbers(f.Names()...)...)
	held := c.portfolio.weights != ""
	if held {
		columns = append(columns, table.Number("portfolio"))
		if _, err := prediction.Risk(f.Weights(), c.portfolio.level); err != nil {
			return err
		}
	}
	return c.out.write(cmd, columns, func(w *table.Writer) error {
		for n, sample := range samples {
			w.Integer(n + 1)
			w.Numbers(sample...)
			if held {
				w.Number(weightedSum(f.Weights(), sample))
			}
			if err := cmp.Or(w.EndRow(), cmd.Context().Err()); err != nil {
				return err
			}
		}
		return nil
	})
}

// weightedSum leaves out the values that have no weight, which may be NaN.
func weightedSum(weights, values []float64) (sum float64) {
	for i, weight := range weights {
		if weight != 0 {
			sum += weight * values[i]
		}
	}
	return sum
}

// A forecastSheet has a row for each variable, and perhaps one for the portfolio.
type forecastSheet struct {
	rows, headings []string
	columns        [][]float64 // each may stop short of the last row
}

func (s *forecastSheet) add(heading string, cells []float64) {
	s.headings, s.columns = append(s.headings, heading), append(s.columns, cells)
}

func (s *forecastSheet) write(cmd *cobra.Command, out *tableOutput) error {
	return out.write(cmd, append([]table.Column{table.Text("variable")}, table.Numbers(s.headings...)...), func(w *table.Writer) error {
		for i, name := range s.rows {
			w.Text(name)
			for _, column := range s.columns {
				if i < len(column) {
					w.Number(column[i])
				} else {
					w.Empty()
				}
			}
			if err := w.EndRow(); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *seriesForecast) writeSheet(cmd *cobra.Command, f *series.Filter, prediction *series.Prediction) error {
	sheet := &forecastSheet{rows: slices.Clone(f.Names())}
	if !c.output.none && c.output.Quantity != series.VolatilityQuantity {
		var shown mat.SymDense
		if err := prediction.Forecast(&shown, c.output.Quantity); err != nil {
			return err
		}
		for j, name := range f.Names() {
			sheet.add(name, mat.Col(nil, j, &shown))
		}
	}
	if c.minVariance {
		weights, err := f.MinimumVarianceWithin(c.horizon, c.limits)
		if err != nil {
			return err
		}
		sheet.add("min_variance_weight", weights)
	}
	if c.portfolio.weights != "" {
		if err := c.addRisk(cmd, sheet, f.Weights(), prediction); err != nil {
			return err
		}
		return sheet.write(cmd, &c.out)
	}
	if c.given != nil {
		sheet.add("mean", prediction.Mean())
	}
	if !c.output.none && c.output.Quantity == series.VolatilityQuantity {
		sheet.add("volatility", prediction.Volatilities())
	}
	return sheet.write(cmd, &c.out)
}

func (c *seriesForecast) addRisk(cmd *cobra.Command, sheet *forecastSheet, weights []float64, prediction *series.Prediction) error {
	risk, err := prediction.Risk(weights, c.portfolio.level)
	if err != nil {
		return err
	}
	if float64(risk.History)*(1-c.portfolio.level) < 2 {
		notef(cmd, "the portfolio has %d earlier returns on record, so its tail is mostly that of a Student-t with 5 degrees of freedom", risk.History)
	}
	blank := slices.Clip(slices.Repeat([]float64{math.NaN()}, len(weights)))
	sheet.rows = append(sheet.rows, "portfolio")
	sheet.add("weight", append(slices.Clone(weights), floats.Sum(weights)))
	sheet.add("risk_share", append(risk.Shares, 1))
	sheet.add("mean", append(prediction.Mean(), risk.Mean))
	sheet.add("volatility", append(prediction.Volatilities(), risk.Volatility))
	sheet.add("value_at_risk", append(blank, risk.ValueAtRisk))
	sheet.add("expected_shortfall", append(blank, risk.ExpectedShortfall))
	return nil
}
