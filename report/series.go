package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/table"
)

// Series is a report on a filter's run. Make it with NewSeries, and call Record after each row. It
// keeps evenly spaced rows, in bounded memory.
type Series struct {
	Title string
	// Time spells the times given to Record.
	Time table.TimeFormat
	// Variables and Pairs, by index, are those whose volatilities and correlations are drawn at
	// first: up to six of each. By default a few that span the range are chosen.
	Variables []int
	Pairs     [][2]int
	// Backtest may be left empty. Its value at risk is taken to be at 99%.
	Backtest []Entrant

	filter  *series.Filter
	network *series.Network
	band    series.Band
	links   []series.Link

	rows        int
	first, last float64
	volatility  thinned
	correlation thinned
	// percentiles counts the scored rows in each tenth of a percentile.
	percentiles [1000]int
	alarms      []alarm
}

// An Entrant is a method's row in the backtest.
type Entrant struct {
	Name string
	series.Performance
}

// bandLevel is the probability within the walk's credible bands.
const bandLevel = 0.9

// NewSeries starts a report on a filter that has seen no rows. The network, which gives the graph,
// is the filter's own or nil.
func NewSeries(filter *series.Filter, network *series.Network) *Series {
	filter.KeepForecasts()
	s := &Series{filter: filter, network: network}
	// These many moments keep a page under 3 MB.
	d := len(filter.Names())
	s.volatility = thinned{stride: 1, most: min(max(300_000/d, 300), 3000)}
	s.correlation = thinned{stride: 1, most: min(max(1_200_000/(d*(d+12)/2), 3), 1500)}
	if s.hasBands() { // each costs three numbers, and a pass over the particles
		s.volatility.most, s.correlation.most = min(s.volatility.most/3, 800), min(s.correlation.most/3, 800)
	}
	return s
}

func (s *Series) hasBands() bool { return s.filter.Options().Method == series.Walk }

// Record notes the filter's state after the row at time t, which gave result.
func (s *Series) Record(t float64, result series.Result) error {
	if s.rows++; s.rows == 1 {
		s.first = t
	}
	s.last = t
	if err := s.judge(t, result); err != nil || !s.filter.Ready() {
		return err
	}
	return errors.Join(s.volatility.offer(s.readVolatility), s.correlation.offer(s.readCorrelation))
}

// A moment has a number for each variable, or for each pair in the order of pairIndex.
type moment struct {
	t float64
	// lower and upper are the walk's credible band.
	values, lower, upper []float64
	// links counts those that are more likely than not, and edges has the strongest, weakest first.
	links int
	edges []series.Link
}

// pairIndex numbers the pairs of different variables, along the rows of the lower triangle.
func pairIndex(a, b int) int { return max(a, b)*(max(a, b)-1)/2 + min(a, b) }

// thinned keeps every stride-th moment, and doubles the stride whenever it has too many.
type thinned struct {
	moments               []moment
	offered, stride, most int
}

func (th *thinned) offer(read func() (moment, error)) error {
	if th.offered++; (th.offered-1)%th.stride != 0 {
		return nil
	}
	m, err := read()
	if th.moments = append(th.moments, m); len(th.moments) > th.most {
		for i := 0; i < len(th.moments); i += 2 {
			th.moments[i/2] = th.moments[i]
		}
		th.moments, th.stride = slices.Delete(th.moments, (len(th.moments)+1)/2, len(th.moments)), 2*th.stride
	}
	return err
}

// upToNow returns the moments, ending with the latest row.
func (th *thinned) upToNow(read func() (moment, error)) ([]moment, error) {
	if (th.offered-1)%th.stride == 0 {
		return th.moments, nil
	}
	m, err := read()
	return append(slices.Clip(th.moments), m), err
}

func (s *Series) read(q series.Quantity, pack func(*mat.SymDense) []float64) (moment, error) {
	if !s.hasBands() {
		if err := s.filter.Forecast(&s.band.Mean, q, 1); err != nil {
			return moment{}, err
		}
		return moment{t: s.last, values: pack(&s.band.Mean)}, nil
	}
	if err := s.filter.Filtered(&s.band, q, bandLevel); err != nil {
		return moment{}, err
	}
	return moment{t: s.last, values: pack(&s.band.Mean), lower: pack(&s.band.Lower), upper: pack(&s.band.Upper)}, nil
}

func (s *Series) readVolatility() (moment, error) {
	return s.read(series.VolatilityQuantity, func(m *mat.SymDense) []float64 {
		diagonal := make([]float64, m.SymmetricDim())
		for i := range diagonal {
			diagonal[i] = m.At(i, i)
		}
		return diagonal
	})
}

func (s *Series) readCorrelation() (moment, error) {
	m, err := s.read(series.CorrelationQuantity, func(m *mat.SymDense) []float64 {
		pairs := make([]float64, 0, pairIndex(m.SymmetricDim(), 0))
		for a := range m.SymmetricDim() {
			for b := range a {
				pairs = append(pairs, m.At(a, b))
			}
		}
		return pairs
	})
	if err != nil || s.network == nil {
		return m, err
	}
	s.links, err = s.network.Links(s.links[:0])
	for _, link := range s.links {
		if link.Probability >= 0.5 {
			m.edges = append(m.edges, link)
		}
	}
	slices.SortStableFunc(m.edges, func(a, b series.Link) int {
		return cmp.Compare(math.Abs(a.PartialCorrelation), math.Abs(b.PartialCorrelation))
	})
	readable := 20 + len(s.filter.Names())*3/2
	m.links, m.edges = len(m.edges), slices.Clone(m.edges[max(0, len(m.edges)-readable):])
	return m, err
}

// A row whose percentile reaches alarmPercentile is an alarm. The worst mostAlarms are kept.
const alarmPercentile, mostAlarms = 99.9, 200

type alarm struct {
	t, percentile float64
	suspects      []series.Suspect
}

// sigmas is how far out the variable most to blame lay.
func (a alarm) sigmas() float64 {
	if len(a.suspects) == 0 {
		return 0
	}
	return math.Abs(a.suspects[0].Sigmas)
}

func worseFirst(a, b alarm) int {
	return cmp.Or(cmp.Compare(b.percentile, a.percentile), cmp.Compare(b.sigmas(), a.sigmas()))
}

func (s *Series) judge(t float64, result series.Result) error {
	p := result.Percentile
	if math.IsNaN(p) {
		return nil
	}
	s.percentiles[int(clamp(10*p, 0, 999))]++
	if p < alarmPercentile || len(s.alarms) == mostAlarms && p < s.alarms[mostAlarms-1].percentile {
		return nil
	}
	suspects, err := s.filter.Blame(3)
	found := alarm{t, p, slices.Clone(suspects)}
	at, _ := slices.BinarySearchFunc(s.alarms, found, worseFirst)
	s.alarms = slices.Insert(s.alarms, at, found)
	s.alarms = s.alarms[:min(len(s.alarms), mostAlarms)]
	return err
}

// Write writes the report on the rows so far.
func (s *Series) Write(w io.Writer, format Format) error {
	if err := s.checkChoices(); err != nil {
		return err
	}
	h, err := newHistory(s)
	if err != nil {
		return err
	}
	if format == HTML {
		return h.writePage(w)
	}
	return h.writeFigure(w, format)
}

// MostLines is the most variables, and the most pairs, that are drawn at once.
const MostLines = 6

func (s *Series) checkChoices() error {
	if max(len(s.Variables), len(s.Pairs)) > MostLines {
		return fmt.Errorf("at most %d variables and %[1]d pairs can be told apart in a chart", MostLines)
	}
	unknown := func(i int) bool { return i < 0 || i >= len(s.filter.Names()) }
	if slices.ContainsFunc(s.Variables, unknown) || slices.ContainsFunc(s.Pairs, func(p [2]int) bool { return p[0] == p[1] || slices.ContainsFunc(p[:], unknown) }) {
		return errors.New("a chosen variable is not the filter's, or is paired with itself")
	}
	return nil
}
