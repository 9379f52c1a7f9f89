package exogenous

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// TermsAt gives the terms for values that are written as text, by variable. Any other variable is missing.
func (d *Design) TermsAt(values map[string]string) ([]float64, error) {
	terms, used := make([]float64, d.Terms()), 0
	var names []string
	for i, rest := 0, terms; len(rest) > 0; i++ {
		v := &d.Variables[i]
		names = append(names, v.Name)
		if text, given := values[v.Name]; given {
			value, err := v.parse(strings.TrimSpace(text))
			if err != nil {
				return nil, fmt.Errorf("%s=%s: %w", v.Name, text, err)
			}
			v.fill(rest[:len(v.Means)], value)
			used++
		}
		rest = rest[len(v.Means):]
	}
	switch {
	case used == len(values):
		return terms, nil
	case names == nil:
		return nil, errors.New("the model has no covariates")
	}
	return nil, fmt.Errorf("the model's only covariates are %s", strings.Join(names, ", "))
}

// parse gives a value as fill takes it.
func (v *Variable) parse(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	isNumber := err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
	switch v.Kind {
	case Categorical, Weekday:
		if i := slices.Index(v.Levels, text); i >= 0 {
			return float64(i), nil
		}
		return 0, fmt.Errorf("give one of %s", strings.Join(v.Levels, ", "))
	case Hour:
		if clock, err := time.Parse("15:04", text); err == nil {
			return (float64(clock.Hour()) + float64(clock.Minute())/60) / 24, nil
		}
		if !isNumber || number < 0 || number > 24 {
			return 0, errors.New("give 0 to 24, or a time such as 07:30")
		}
		return number / 24, nil
	case Season:
		if month, err := time.Parse("January", text); err == nil {
			return (float64(month.Month()) - 0.5) / 12, nil
		}
		if !isNumber || number < 1 || number > 366 {
			return 0, errors.New("give a day of the year, from 1 to 366, or a month such as July")
		}
		return (number - 0.5) * day / year, nil
	default:
		if !isNumber {
			return 0, errors.New("give a number")
		}
		return number, nil
	}
}
