package report

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/covary-go/covary/series"
)

// A history is a series report, arranged for drawing. The figure and the page show the same one.
type history struct {
	*Series
	title                      string
	names                      []string
	volatilities, correlations []moment
	// order has the variables by cluster.
	order     []int
	variables []int
	pairs     [][2]int
}

func newHistory(s *Series) (*history, error) {
	if s.volatility.offered < 2 {
		return nil, fmt.Errorf("there is nothing to draw: a variable needs over %d values that are not all the same", series.WarmUp+1)
	}
	h := &history{Series: s, title: cmp.Or(s.Title, "Covariance over time"), names: s.filter.Names(), variables: s.Variables, pairs: s.Pairs}
	var failures [2]error
	h.volatilities, failures[0] = s.volatility.upToNow(s.readVolatility)
	h.correlations, failures[1] = s.correlation.upToNow(s.readCorrelation)
	if err := errors.Join(failures[:]...); err != nil {
		return nil, err
	}
	usual := means(h.correlations)
	h.order = clusterOrder(len(h.names), func(a, b int) float64 { return usual[pairIndex(a, b)] })
	if h.variables == nil {
		h.variables = spanning(means(h.volatilities), 4)
	}
	if h.pairs == nil {
		for _, index := range spanning(usual, 3) {
			later := int((1 + math.Sqrt(float64(1+8*index))) / 2)
			h.pairs = append(h.pairs, [2]int{index - pairIndex(later, 0), later})
		}
	}
	return h, nil
}

// means averages each number over time. One that never has a value gets NaN.
func means(moments []moment) []float64 {
	sums, counts := make([]float64, len(moments[0].values)), make([]float64, len(moments[0].values))
	for _, m := range moments {
		for i, x := range m.values {
			if finite(x) {
				sums[i], counts[i] = sums[i]+x, counts[i]+1
			}
		}
	}
	for i := range sums {
		sums[i] /= counts[i]
	}
	return sums
}

// spanning returns the indices of up to few values, or else those of the highest, the median and the lowest.
func spanning(values []float64, few int) (indices []int) {
	for i, x := range values {
		if finite(x) {
			indices = append(indices, i)
		}
	}
	if len(indices) <= few {
		return indices
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return []int{indices[0], indices[len(indices)/2], indices[len(indices)-1]}
}

// crowdOf gives, at each moment, the range of the middle 80% of the values. It is empty if they are few.
func crowdOf(moments []moment) (low, high []float64) {
	if len(moments[0].values) < 8 {
		return nil, nil
	}
	var sample []float64
	for _, m := range moments {
		sample = sample[:0]
		for i := 0; i < len(m.values); i += 1 + len(m.values)/1000 {
			sample = append(sample, m.values[i])
		}
		a, b := quantiles(sample, 0.1, 0.9)
		if !slices.ContainsFunc(sample, finite) {
			a, b = math.NaN(), math.NaN()
		}
		low, high = append(low, a), append(high, b)
	}
	return low, high
}

func (h *history) subtitle() string {
	o := h.filter.Options()
	what := map[series.Input]string{series.Prices: " as log returns", series.Levels: " as differences"}[o.Input]
	return fmt.Sprintf("%s%s, %s from %s to %s, followed by the %s method. Each estimate uses only the rows up to its time.",
		spellCount(len(h.names), "variable"), what, spellCount(h.rows, "row"), h.Time.Format(h.first), h.Time.Format(h.last), o.Method)
}

// captions say what the charts show.
type captions struct {
	Volatility  string `json:"volatility"`
	Correlation string `json:"correlation"`
	Alarms      string `json:"alarms"`
	Calibration string `json:"calibration"`
}

func (h *history) captions() captions {
	c := captions{Volatility: "Forecast standard deviation of the next row, on a log scale.", Correlation: "Forecast for the next row."}
	if h.hasBands() {
		c.Volatility, c.Correlation = "Standard deviation of a row, with 90% credible bands, on a log scale.", "With 90% credible bands."
	}
	scored, raised := h.above(0), h.above(alarmPercentile)
	c.Alarms = fmt.Sprintf("%s beyond the forecast's %vth percentile; chance would give about %s.",
		spellCount(raised, "row"), alarmPercentile, spell(float64(scored)*(1-alarmPercentile/100), 2))
	if raised > len(h.alarms) {
		c.Alarms += fmt.Sprintf(" The worst %d are shown.", len(h.alarms))
	}
	share := func(percentile float64) string {
		return spell(100*float64(h.above(percentile))/float64(max(scored, 1)), 2)
	}
	c.Calibration = fmt.Sprintf("The bars should be even. %s%% of rows pass its 90th percentile, and %s%% its 99th.", share(90), share(99))
	return c
}

// above counts the rows at or over a percentile.
func (h *history) above(percentile float64) (rows int) {
	for _, count := range h.percentiles[int(math.Round(10*percentile)):] {
		rows += count
	}
	return rows
}

// calibration gives the percentage of rows in each twentieth of the percentiles.
func (h *history) calibration() (bars []float64) {
	for from := 0.0; from < 100; from += 5 {
		bars = append(bars, 100*float64(h.above(from)-h.above(from+5))/float64(max(h.above(0), 1)))
	}
	return bars
}

func (h *history) alarmTable() listing {
	table := listing{Columns: []string{"Time", "Percentile", "Most to blame, in standard deviations from what the others implied"}}
	for _, a := range h.alarms {
		var blamed []string
		for _, suspect := range a.suspects {
			blamed = append(blamed, fmt.Sprintf("%s %+.1f", h.names[suspect.Variable], suspect.Sigmas))
		}
		table.add(h.Time.Format(a.t), spellPercentile(a.percentile), strings.Join(blamed, ", "))
	}
	return table
}

// backtestTable also gives the row with the best log density.
func (h *history) backtestTable() (table listing, best int) {
	table.Columns = []string{"Method", "Log density", "Difference", "Least-risk volatility", "Losses past VaR", "Coverage p-value"}
	for i, e := range h.Backtest {
		if e.Rows == 0 {
			return listing{}, 0
		}
		if e.LogDensity > h.Backtest[best].LogDensity {
			best = i
		}
		against, least := "", "–"
		if i > 0 {
			against = fmt.Sprintf("%+.3f ± %s", e.Difference, spellFixed(e.StandardError, 3))
		}
		if finite(e.MinimumVariance) {
			least = strconv.FormatFloat(e.MinimumVariance, 'g', 4, 64)
		}
		table.add(e.Name, spellFixed(e.LogDensity, 3), against, least, spellFixed(100*e.ExceedanceRate, 2)+"%", spellFixed(e.CoverageP, 3))
	}
	return table, best
}
