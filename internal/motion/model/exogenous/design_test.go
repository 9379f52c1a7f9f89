package exogenous

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

func TestTheHourIsLocal(t *testing.T) {
	winter, summer := time.Date(2024, 1, 15, 12, 0, 0, 0, time.UTC), time.Date(2024, 7, 15, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		zone            string
		at              time.Time
		longitude, hour float64
	}{
		{"", winter, -90, 6}, {"", winter, 270, 6}, {"", summer, 165, 23}, {"+05:30", winter, 0, 17.5},
		{"America/New_York", winter, 0, 7}, {"America/New_York", summer, 0, 8},
	} {
		d := &Design{Variables: []Variable{{Kind: Hour}, {Kind: Weekday}}, Clock: testkit.Must(ParseClock(c.zone, true))}
		features := d.AppendFeatures(nil, &Setting{Time: float64(c.at.Unix()), Longitude: c.longitude})
		testkit.Near(t, fmt.Sprint("the hour of ", c), 24*features[0], c.hour, 1e-6)
		if got := weekdays[int(features[1])]; got != c.at.Weekday().String() {
			t.Errorf("the weekday of %v is %s", c, got)
		}
	}
}

// observe gives a step at each reading.
func observe(readings ...track.Reading) (columns []track.Covariate, steps []Observation) {
	columns = []track.Covariate{{Name: "c", Readings: readings}}
	for i := range readings {
		readings[i].T = float64(i)
		steps = append(steps, Observation{Setting{Time: float64(i)}, columns})
	}
	return columns, steps
}

func TestTermsAreCentredSoThatAMissingValueIsAverage(t *testing.T) {
	none := math.NaN()
	for _, readings := range [][]track.Reading{
		{{Number: none}, {Number: 1e9 + 1}, {Number: 1e9 + 2}, {Number: 1e9 + 6}},
		{{Number: none}, {Number: none, Level: "wood"}, {Number: none, Level: "wood"}, {Number: none, Level: "field"}, {Number: 3}},
	} {
		columns, steps := observe(readings...)
		d := testkit.Must(Learn([]string{"c"}, false, Clock{}, slices.Values(steps)))
		sums, terms := make([]float64, d.Terms()), make([]float64, d.Terms())
		for i, step := range steps {
			d.Fill(terms, &Setting{Values: d.Read(columns, step.Time)})
			floats.Add(sums, terms)
			if isZero := floats.Norm(terms, 1) == 0; isZero != (i == 0) {
				t.Errorf("the terms of %v are %v", readings[i], terms)
			}
		}
		testkit.Near(t, "the sum of the terms", floats.Norm(sums, 1), 0, 1e-6)
	}
}

func TestAColumnThatSaysNothingIsRefused(t *testing.T) {
	var many []track.Reading
	for i := range MaxLevels + 1 {
		many = append(many, track.Reading{Number: math.NaN(), Level: fmt.Sprint("level ", i)})
	}
	for _, readings := range [][]track.Reading{{{Number: 2}, {Number: 2}}, {{Number: math.NaN()}}, many} {
		_, steps := observe(readings...)
		if _, err := Learn([]string{"c"}, false, Clock{}, slices.Values(steps)); !strings.Contains(fmt.Sprint(err), `"c"`) {
			t.Errorf("%v gives the error %v", readings, err)
		}
	}
}
