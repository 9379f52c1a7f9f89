package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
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

// zoneOf is the one that a file's times state, unless that is UTC.
func zoneOf(times table.TimeFormat) string {
	if times.Zone != "" || times.Offset == 0 {
		return times.Zone
	}
	return times.Local(0).Format("-07:00")
}

// atFlag holds the values of covariates at which to give a map.
type atFlag map[string]string

func (a atFlag) addFlag(cmd *cobra.Command) {
	cmd.Flags().Func("at", "give the map at a covariate's value, as `NAME=VALUE`, such as hour=6; may be repeated", func(text string) error {
		name, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("give NAME=VALUE, such as hour=6")
		}
		a[name] = value
		return nil
	})
}

// apply returns the model whose map is at the values.
func (a atFlag) apply(model *motion.Model) (*motion.Model, error) {
	if len(a) == 0 {
		return model, nil
	}
	model, err := model.At(a)
	if err != nil {
		return nil, usagef("--at: %v", err)
	}
	return model, nil
}
