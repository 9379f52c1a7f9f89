package monitor

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/series/season"
	"github.com/covary-go/covary/internal/stats"
	"github.com/covary-go/covary/table"
)

const (
	// folds is the number of blocks of consecutive rows that are held out in turn.
	folds = 5
	// noFold holds nothing out.
	noFold = -1
	// minValues is how many values a sensor needs in the baseline.
	minValues = 20
)

// A Report says what was found in a baseline. Its lists index the sensors.
type Report struct {
	// Rows counts the baseline's, which run from the time First to Last. With under Advised of them,
	// limits are wide or unsure.
	Rows, Advised int
	First, Last   float64
	// Faults are the stretches that were left out, since they differ from all the rest. They have no Size.
	Faults []Episode
	// Absent sensors have too few values, and are not watched. Constant ones alarm if they move.
	Absent, Constant []int
	// Wandering sensors move too slowly for the baseline to show their range. Their changes are
	// watched as closely as any, and their levels only against wide limits.
	Wandering []int
	// Daily and Weekly sensors have that cycle in their mean.
	Daily, Weekly []int
}

func advisedRows(sensors int) int { return max(200, 5*sensors) }

// learn fits a baseline, and starts to watch from its end.
func (m *Monitor) learn(ctx context.Context, rows []row) (*Report, error) {
	if err := m.checkLength(len(rows)); err != nil {
		return nil, err
	}
	report := &Report{Rows: len(rows), Advised: advisedRows(len(m.names)), First: rows[0].time, Last: rows[len(rows)-1].time}
	healthy := slices.Clone(rows)
	for n := range healthy {
		healthy[n].values = slices.Clone(rows[n].values)
	}
	runs := learnRuns(healthy, report)
	dropGlitches(healthy)
	fitted, err := fitScreened(ctx, healthy, m.options.Times, report)
	if err != nil {
		return nil, err
	}
	detector, err := calibrate(ctx, fitted)
	if err != nil {
		return nil, err
	}
	for _, r := range rows[max(0, len(rows)-historyRows):] {
		detector.observe(r)
	}
	fitted.describe(report)
	runs.start(fitted.sample, rows[len(rows)-1])
	m.length, m.runs = len(rows), runs
	m.detector, m.episode = detector, newEpisode(detector)
	return report, nil
}

// dropGlitches makes holes of the lone values that lie much further from both of their neighbours than
// 99% do, since one of them could outweigh all other rows.
func dropGlitches(rows []row) {
	const glitchRatio = 5
	for i := range rows[0].values {
		at, values := present(columnOf(rows, i))
		if len(values) < minValues {
			continue
		}
		jumps := make([]float64, len(values))
		for k, x := range values {
			// The first and last values take two neighbours from one side.
			first := min(max(k-1, 0), len(values)-3)
			three := [3]float64(values[first:])
			slices.Sort(three[:])
			jumps[k] = math.Abs(x - three[1])
		}
		usual := stats.LowerQuantile(slices.Clone(jumps), 0.99)
		for k, jump := range jumps {
			if usual > 0 && jump > glitchRatio*usual {
				rows[at[k]].values[i] = math.NaN()
			}
		}
	}
}

func columnOf(rows []row, i int) []float64 {
	column := make([]float64, len(rows))
	for n, r := range rows {
		column[n] = r.values[i]
	}
	return column
}

// present returns the values that are not missing, with their indices.
func present(column []float64) (at []int, values []float64) {
	for n, x := range column {
		if !math.IsNaN(x) {
			at, values = append(at, n), append(values, x)
		}
	}
	return at, values
}

func median(values []float64) float64 { return stats.LowerQuantile(slices.Clone(values), 0.5) }

// A sample is the healthy rows of a baseline, and which of its sensors vary.
type sample struct {
	rows                      []row
	varying, constant, absent []int
	calendar                  calendar
	seasons                   []seasonalSample
}

func newSample(rows []row, times table.TimeFormat) (*sample, error) {
	s := &sample{rows: rows, calendar: calendar{times: times}}
	for i := range rows[0].values {
		_, values := present(columnOf(rows, i))
		switch {
		case len(values) < minValues:
			s.absent = append(s.absent, i)
		case slices.Min(values) == slices.Max(values):
			s.constant = append(s.constant, i)
		default:
			s.varying = append(s.varying, i)
		}
	}
	if s.varying == nil {
		return nil, errors.New("no sensor varies in the baseline: give a longer one, or one in which the plant runs")
	}
	if times.Dated() {
		s.findSeasons()
	}
	return s, nil
}

func (s *sample) findSeasons() {
	steps := make([]float64, len(s.rows)-1)
	for n := range steps {
		steps[n] = s.rows[n+1].time - s.rows[n].time
	}
	step := median(steps)
	for _, cycle := range season.Supported(step, s.rows[len(steps)].time-s.rows[0].time) {
		s.calendar.offset = math.Mod(season.WallClock(s.calendar.times.Local(s.rows[0].time)), step)
		s.seasons = append(s.seasons, newSeasonalSample(s, cycle, step))
	}
}

// bounds returns the rows of a fold, or none for noFold.
func (s *sample) bounds(fold int) (first, end int) {
	if fold == noFold {
		return 0, 0
	}
	return fold * len(s.rows) / folds, (fold + 1) * len(s.rows) / folds
}
