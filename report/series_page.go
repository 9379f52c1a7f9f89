package report

import (
	"io"
	"math"
	"strconv"
)

// seriesPage is the data of assets/series.js.
type seriesPage struct {
	Subtitle  string   `json:"subtitle"`
	Captions  captions `json:"captions"`
	Names     []string `json:"names"`
	Order     []int    `json:"order"`
	Variables []int    `json:"variables"`
	Pairs     [][2]int `json:"pairs"`
	Dated     bool     `json:"dated"`
	// Offset is the zone in which dates are shown, in seconds east of UTC.
	Offset  int   `json:"offset"`
	Palette []ink `json:"palette"`
	Ramp    ramp  `json:"ramp"`
	// Volatility holds logarithms.
	Volatility  pageLines `json:"volatility"`
	Correlation pageLines `json:"correlation"`
	// Edges has for each of Correlation's times a run of four numbers an edge: its ends, then its
	// probability and partial correlation in hundredths.
	Edges [][]int `json:"edges"`
	// Links counts those at each time, drawn or not.
	Links       []int       `json:"links"`
	Alarms      []pageAlarm `json:"alarms"`
	AlarmTable  listing     `json:"alarmTable"`
	Calibration numbers     `json:"calibration"`
	Backtest    listing     `json:"backtest"`
	BestMethod  int         `json:"bestMethod"`
}

// pageLines has a line over time for each variable, or for each pair.
type pageLines struct {
	Times  []float64     `json:"times"`
	Labels []string      `json:"labels"`
	Values []thousandths `json:"values"`
	Lower  []thousandths `json:"lower"`
	Upper  []thousandths `json:"upper"`
	// Crowd is the two edges of the middle 80% of the lines, if they are many.
	Crowd []thousandths `json:"crowd"`
}

type pageAlarm struct {
	Time   float64 `json:"time"`
	Sigmas float64 `json:"sigmas"`
}

// thousandths are written as whole steps from the last number, which compress well, and null for NaN.
type thousandths []float64

func (th thousandths) MarshalJSON() ([]byte, error) {
	text, last := append(make([]byte, 0, 3*len(th)+2), '['), int64(0)
	for i, x := range th {
		if i > 0 {
			text = append(text, ',')
		}
		if !finite(x) {
			text = append(text, "null"...)
			continue
		}
		whole := int64(math.Round(1000 * x))
		text, last = strconv.AppendInt(text, whole-last, 10), whole
	}
	return append(text, ']'), nil
}

// Parts of a moment.
func valuesOf(m *moment) []float64 { return m.values }
func lowerOf(m *moment) []float64  { return m.lower }
func upperOf(m *moment) []float64  { return m.upper }

// overTime follows one number of a part through the moments. It is nil if they lack that part.
func overTime(moments []moment, part func(*moment) []float64, index int) []float64 {
	if len(part(&moments[0])) == 0 {
		return nil
	}
	values := make([]float64, len(moments))
	for i := range moments {
		values[i] = part(&moments[i])[index]
	}
	return values
}

func (h *history) pageLines(moments []moment, transform func(float64) float64) (lines pageLines) {
	for _, m := range moments {
		lines.Times, lines.Labels = append(lines.Times, m.t), append(lines.Labels, h.Time.Format(m.t))
	}
	transformed := func(values []float64) thousandths {
		for i, x := range values {
			values[i] = transform(x)
		}
		return values
	}
	all := func(part func(*moment) []float64) (each []thousandths) {
		for index := range part(&moments[0]) {
			each = append(each, transformed(overTime(moments, part, index)))
		}
		return each
	}
	lines.Values, lines.Lower, lines.Upper = all(valuesOf), all(lowerOf), all(upperOf)
	if low, high := crowdOf(moments); low != nil {
		lines.Crowd = []thousandths{transformed(low), transformed(high)}
	}
	return lines
}

func (h *history) writePage(w io.Writer) error {
	page := seriesPage{
		Subtitle: h.subtitle(), Captions: h.captions(), Names: h.names, Order: h.order, Variables: h.variables, Pairs: h.pairs,
		Dated: h.Time.Dated(), Offset: h.Time.Offset, Palette: palette, Ramp: signRamp,
		Volatility:  h.pageLines(h.volatilities, math.Log),
		Correlation: h.pageLines(h.correlations, func(x float64) float64 { return x }),
		Alarms:      []pageAlarm{}, AlarmTable: h.alarmTable(), Calibration: h.calibration(),
	}
	page.Backtest, page.BestMethod = h.backtestTable()
	for _, a := range h.alarms {
		page.Alarms = append(page.Alarms, pageAlarm{a.t, significant(a.sigmas(), 3)})
	}
	for _, m := range h.correlations {
		edges := []int{}
		for _, e := range m.edges {
			edges = append(edges, e.A, e.B, int(math.Round(100*e.Probability)), int(math.Round(100*e.PartialCorrelation)))
		}
		if h.network != nil {
			page.Edges, page.Links = append(page.Edges, edges), append(page.Links, m.links)
		}
	}
	return writePage(w, h.title, "series.html", []string{"series_charts.js", "series_pairs.js", "series.js"}, page)
}
