package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/series/session"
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

func (p *portfolioFlags) check(cmd *cobra.Command) error {
	if cmd.Flags().Changed("level") && p.weights == "" {
		return usagef("--level needs --weights")
	}
	if !(p.level >= 0.5 && p.level < 1) {
		return usagef("--level is a probability from 0.5 to under 1, such as 0.99")
	}
	return nil
}

func (p *portfolioFlags) read(cmd *cobra.Command, names []string) ([]float64, error) {
	if p.weights == equalWeights {
		return slices.Repeat([]float64{1 / float64(len(names))}, len(names)), nil
	}
	return session.ReadWeights(cmd.Context(), p.weights, cmd.InOrStdin(), names)
}

// hold gives the filter the portfolio, if there is one.
func (p *portfolioFlags) hold(cmd *cobra.Command, f *series.Filter) error {
	if p.weights == "" {
		return nil
	}
	weights, err := p.read(cmd, f.Names())
	if err != nil {
		return err
	}
	return f.Hold(weights)
}

// current returns the weights held, but that equal ones go only to variables with a forecast.
func (p *portfolioFlags) current(f *series.Filter, prediction *series.Prediction) []float64 {
	if p.weights == equalWeights && f.Ready() {
		return prediction.EqualWeights()
	}
	return f.Weights()
}

func addLimitFlags(cmd *cobra.Command, limits *series.Limits) {
	cmd.Flags().BoolVar(&limits.LongOnly, "long-only", false, "allow the portfolio of least variance no negative weight")
	cmd.Flags().Float64Var(&limits.MaxWeight, "max-weight", 0, "allow the portfolio of least variance no weight over `W`, such as 0.1")
}

func checkLimits(cmd *cobra.Command, limits series.Limits) error {
	if cmd.Flags().Changed("max-weight") && !(limits.MaxWeight > 0 && limits.MaxWeight <= 1) {
		return usagef("--max-weight is a share of the portfolio, over 0 and at most 1, such as 0.1")
	}
	return nil
}

func checkHorizon(horizon int) error {
	if horizon < 1 || horizon > series.MaxHorizon {
		return usagef("--horizon is a number of rows from 1 to %d", series.MaxHorizon)
	}
	return nil
}

func checkPortfolio(run *session.Session, strict bool) error {
	if err := run.CheckPortfolio(strict); err != nil {
		return fmt.Errorf("%w. Give --input prices for prices, subtract 1 from gross returns, or give --input values to model them as they are", err)
	}
	return nil
}
