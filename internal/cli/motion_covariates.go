package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
)

// addStateFlags adds those of fit for behavioural states and covariates.
func (j *FitJob) addStateFlags(cmd *cobra.Command) {
	o, flags := &j.options, cmd.Flags()
	flags.Func("states", "fit `N` behavioural states, which ignore place and compass heading, or auto", func(text string) (err error) {
		o.States = motion.AutoStates
		if text == "auto" {
			return nil
		}
		o.States, err = strconv.Atoi(text)
		if err != nil || o.States < 1 {
			return errors.New("give a number from 1 up, or auto")
		}
		return nil
	})
	flags.Func("covariate", "let starting and switching depend on `NAME`: a column, hour, weekday or season; may be repeated", func(name string) error {
		o.Covariates = append(o.Covariates, name)
		j.in.options.Covariates = motion.CovariateColumns(o.Covariates)
		return nil
	})
	flags.StringVar(&o.Zone, "zone", "", "time `ZONE` of hour and weekday, such as Europe/Lisbon (default: the input's, else solar time for degrees)")
}

// atFlag holds the values of covariates at which to give a map.
type atFlag map[string]string

func (a *atFlag) addFlag(cmd *cobra.Command) {
	*a = atFlag{}
	cmd.Flags().Func("at", "give the map at a covariate's value, as `NAME=VALUE`, such as hour=6; may be repeated", func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("give NAME=VALUE, such as hour=6")
		}
		(*a)[name] = value
		return nil
	})
}

// loadModel returns one whose map is at the values.
func (a *atFlag) loadModel(cmd *cobra.Command, path string) (*motion.Model, error) {
	model, err := LoadModel(cmd, path)
	if err != nil || len(*a) == 0 {
		return model, err
	}
	model, err = model.At(*a)
	if err != nil {
		return nil, usagef("--at: %v", err)
	}
	return model, nil
}
