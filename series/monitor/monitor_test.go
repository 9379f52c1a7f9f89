package monitor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/covary-go/covary/internal/series/record"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/table"
)

// In these tests the baseline is 600 rows, a fault runs from onset to repair, and times count rows.
const baselineRows, onset, repair, totalRows = 600, 700, 1000, 1150

// plant returns sensors of unit variance, of which the first two have a correlation of 0.9.
func plant(rows, sensors int, autocorrelation float64) [][]float64 {
	random := rand.New(rand.NewPCG(uint64(rows), uint64(sensors)))
	values, last := make([][]float64, rows), make([]float64, sensors)
	for n := range values {
		noise := make([]float64, sensors)
		for i := range noise {
			noise[i] = random.NormFloat64()
			if i == 1 {
				noise[1] = 0.9*noise[0] + math.Sqrt(0.19)*noise[1]
			}
			last[i] = autocorrelation*last[i] + math.Sqrt(1-autocorrelation*autocorrelation)*noise[i]
		}
		values[n] = slices.Clone(last)
	}
	return values
}

func newMonitor(sensors int, options Options) *Monitor {
	names := make([]string, sensors)
	for i := range names {
		names[i] = fmt.Sprint("s", i)
	}
	return testkit.Must(New(names, options))
}

// A watch is all that a monitor said of some rows.
type watch struct {
	*Monitor
	results  []Result
	episodes []Episode
	report   *Report
}

func (w *watch) take(rows [][]float64, step float64) *watch {
	for _, row := range rows {
		result := testkit.Must(w.Update(context.Background(), step*float64(len(w.results)), row))
		w.results, w.episodes = append(w.results, result), append(w.episodes, result.Ended...)
		if result.Learned != nil {
			w.report = result.Learned
		}
	}
	return w
}

func watchRows(rows [][]float64, baseline int) *watch {
	w := &watch{Monitor: newMonitor(len(rows[0]), Options{Baseline: Baseline{Rows: baseline}})}
	return w.take(rows, 1)
}

func (w *watch) alarms(first, end int) (share float64) {
	for _, result := range w.results[first:end] {
		if result.Alarm {
			share += 1 / float64(end-first)
		}
	}
	return share
}

func TestEachFaultIsHeldNamedDatedAndReleased(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		spoil     func(row []float64, age float64)
		kind      Kind
		variables []int
		size      float64
		late      float64 // how far off the start may be
	}{
		"shift":   {func(x []float64, _ float64) { x[1] -= 2 }, Level, []int{1}, -2, 3},
		"leap":    {func(x []float64, _ float64) { x[2] += 34 }, Level, []int{2}, 34, 0},
		"drift":   {func(x []float64, age float64) { x[2] += age / 50 }, Level, []int{2}, 3.3, 25},
		"noise":   {func(x []float64, _ float64) { x[1] *= 3 }, Spread, []int{1}, 3, 5},
		"broken":  {func(x []float64, _ float64) { x[1] = random.NormFloat64() }, Correlation, []int{0, 1}, -0.9, 5},
		"appears": {func(x []float64, _ float64) { x[3] = 0.95*x[2] + 0.31*x[3] }, Correlation, []int{2, 3}, 0.95, 15},
		"frozen":  {func(x []float64, _ float64) { x[1] = 0.5 }, Stuck, []int{1}, repair - onset, 1},
		"silent":  {func(x []float64, _ float64) { x[2], x[4] = math.NaN(), math.Inf(1) }, Stuck, []int{2, 4}, repair - onset, 0},
	} {
		rows := plant(totalRows, 5, 0)
		for n := onset; n < repair; n++ {
			c.spoil(rows[n], float64(n-onset))
		}
		w := watchRows(rows, baselineRows)
		before, during, after := w.alarms(0, onset), w.alarms(onset+120, repair), w.alarms(repair+50, totalRows)
		if before > 0 || during < 0.99 || after > 0 || len(w.episodes) != 1 {
			t.Errorf("%s: %v of rows alarm before, %v during and %v after, in %v", name, before, during, after, w.episodes)
			continue
		}
		e := w.episodes[0]
		if e.Kind != c.kind || !slices.Equal(e.Variables, c.variables) || !(math.Abs(e.Start-onset) <= c.late && math.Abs(e.Size/c.size-1) < 0.2) {
			t.Errorf("%s is taken for %+v", name, e)
		}
	}
}

func TestASpikeAlarmsOnceAndBlamesNoNeighbour(t *testing.T) {
	for _, size := range []float64{4, 1e300} {
		rows := plant(totalRows, 5, 0.9)
		rows[100][1] += 1e6 // which must not blunt the baseline
		rows[onset][1] += size
		w := watchRows(rows, baselineRows)
		if len(w.episodes) != 1 {
			t.Fatalf("a spike of %v gives %v", size, w.episodes)
		}
		if e := w.episodes[0]; e.Kind != Spike || e.Start != onset || e.End != onset || !slices.Equal(e.Variables, []int{1}) || !w.results[onset].Began {
			t.Errorf("a spike of %v is taken for %+v", size, e)
		}
	}
}

func TestAStuckSensorHidesNoOtherFault(t *testing.T) {
	rows := plant(repair, 5, 0)
	for n := onset; n < repair; n++ {
		rows[n][1] = rows[onset-1][1]
		if n >= onset+100 {
			rows[n][3] += 3
		}
	}
	got := watchRows(rows, baselineRows).Ongoing()
	if len(got) != 2 || got[0].Kind != Stuck || got[1].Kind != Level || got[1].Variables[0] != 3 {
		t.Errorf("the ongoing episodes are %+v", got)
	}
}

// Each plant is quiet until its last sensor shifts.
func TestAwkwardPlants(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	common := 0.0
	for name, c := range map[string]struct {
		sensors, baseline int
		shift             float64
		alter             func(row []float64, n int)
	}{
		"one sensor":     {1, 600, 4, func([]float64, int) {}},
		"more than rows": {120, 100, 10, func([]float64, int) {}},
		"holes": {20, 200, 5, func(x []float64, _ int) {
			for range 4 {
				x[random.IntN(20)] = math.NaN()
			}
		}},
		"every fifth row": {4, 600, 5, func(x []float64, n int) {
			if n%5 > 0 {
				x[3] = math.NaN()
			}
		}},
		"a sum":       {4, 600, 0.3, func(x []float64, _ int) { x[3] = x[0] + x[2] }},
		"a constant":  {4, 600, 1e-9, func(x []float64, _ int) { x[2], x[3] = math.NaN(), 7 }},
		"other units": {4, 600, 4e200, func(x []float64, _ int) { x[1], x[2], x[3] = x[1]*1e-200, x[2]+1e12, x[3]*1e200 }},
		"twins that wander": {4, 600, 5, func(x []float64, _ int) {
			common += random.NormFloat64()
			x[2], x[3] = common+x[2]/4, common+x[3]/4
		}},
	} {
		rows := plant(onset+100, c.sensors, 0.5)
		for n, row := range rows {
			c.alter(row, n)
			if n >= onset {
				row[c.sensors-1] += c.shift
			}
		}
		w := watchRows(rows, c.baseline)
		last := w.results[len(rows)-1]
		if before, during := w.alarms(c.baseline, onset), w.alarms(onset+40, len(rows)); before > 0.03 || during < 0.99 || last.Kind != Level || !slices.Contains(last.Blame, c.sensors-1) {
			t.Errorf("%s: %v of rows alarm before and %v during, the last as %+v", name, before, during, last)
		}
	}
}

func TestSeasonsAreNoFault(t *testing.T) {
	const day, week = 24, 7 * 24
	rows := plant(6*week, 3, 0.5)
	for n, row := range rows {
		row[0] += 10 * math.Sin(2*math.Pi*float64(n)/day)
		if n%day >= 8 && n%day < 18 && n%week < 5*day {
			row[1] += 20
		}
		if n >= 5*week {
			row[0] += 4 // well within the day's range
		}
	}
	w := &watch{Monitor: newMonitor(3, Options{Baseline: Baseline{Duration: 3 * week * 3600}, Times: table.ISOTime()})}
	w.take(rows, 3600)
	if r := w.report; r.Rows != 3*week || !slices.Equal(r.Daily, []int{0, 1}) || !slices.Equal(r.Weekly, []int{1}) {
		t.Errorf("the report is %+v", r)
	}
	if before, during := w.alarms(0, 5*week), w.alarms(5*week+day, 6*week); before > 0 || during < 0.99 {
		t.Errorf("%v of rows alarm before the shift, and %v after", before, during)
	}
}

func TestAFaultInTheBaselineIsNamedAndLeftOut(t *testing.T) {
	for kind, spoil := range map[Kind]func(float64) float64{
		Level:  func(x float64) float64 { return x + 5 },
		Spread: func(x float64) float64 { return 6 * x },
		Stuck:  func(float64) float64 { return 1 },
	} {
		rows := plant(repair, 4, 0)
		for n, row := range rows {
			if n >= 200 && n < 320 || n >= onset {
				row[2] = spoil(row[2])
			}
		}
		w := watchRows(rows, baselineRows)
		faults := w.report.Faults
		if len(faults) != 1 || faults[0].Kind != kind || !slices.Equal(faults[0].Variables, []int{2}) || faults[0].Start > 201 || faults[0].End < 319 {
			t.Errorf("%v in the baseline is reported as %+v", kind, faults)
		}
		if share := w.alarms(onset+30, repair); share < 0.99 {
			t.Errorf("%v: only %v of the rows of its like alarm", kind, share)
		}
	}
}

func TestALowerThresholdAlarmsSooner(t *testing.T) {
	rows := plant(repair, 4, 0)
	for n := onset; n < repair; n++ {
		rows[n][2] += float64(n-onset) / 100
	}
	var delays []int
	for _, threshold := range []float64{0.8, 1, 2} {
		w := &watch{Monitor: newMonitor(4, Options{Baseline: Baseline{Until: new(float64(baselineRows))}, Threshold: threshold})}
		delays = append(delays, slices.IndexFunc(w.take(rows, 1).results[onset:], func(r Result) bool { return r.Alarm }))
	}
	if delays[0] <= 0 || delays[1] <= delays[0] || delays[2] <= delays[1] {
		t.Errorf("the delays are %v", delays)
	}
}

func TestAcceptMakesThePresentHealthy(t *testing.T) {
	for _, lasted := range []int{100, 300} {
		rows := plant(totalRows, 4, 0)
		for n := 400; n < 1000; n++ {
			rows[n][2] += 10
		}
		w := watchRows(rows[:400+lasted], 200)
		ended, learned, err := w.Accept(t.Context())
		if err != nil || len(ended) != 1 || (learned != nil) != (lasted >= 200) {
			t.Fatalf("after %d rows, Accept gives %v, %v, %v", lasted, ended, learned, err)
		}
		w.take(rows[400+lasted:], 1)
		if !w.results[max(600, 400+lasted)].Judged || w.alarms(400+lasted, 1000) > 0 || w.alarms(1000, totalRows) < 0.99 {
			t.Errorf("after %d rows, the new level is not the healthy one", lasted)
		}
	}
}

// eventfulRows have seasons, holes, a constant and faults, an hour apart.
func eventfulRows() ([][]float64, Options) {
	rows := plant(520, 5, 0.5)
	for n, row := range rows {
		row[0] += 5 * math.Sin(2*math.Pi*float64(n)/24)
		row[4] = float64(n / 500)
		if n%7 == 0 {
			row[n%4] = math.NaN()
		}
		if n >= 230 && n < 320 {
			row[2] *= 5
		}
		if n >= 400 && n < 450 {
			row[3] = 0
		}
	}
	return rows, Options{Baseline: Baseline{Duration: 200 * 3600}, Times: table.ISOTime()}
}

func TestARestoredMonitorCarriesOnExactly(t *testing.T) {
	rows, options := eventfulRows()
	whole, parts := &watch{Monitor: newMonitor(5, options)}, &watch{Monitor: newMonitor(5, options)}
	whole.take(rows, 3600)
	sizes := map[int]bool{}
	for part := range slices.Chunk(rows, 13) {
		saved := testkit.Must(parts.take(part, 3600).MarshalBinary())
		parts.Monitor = testkit.Must(Restore(saved))
		if parts.Ready() {
			sizes[len(saved)/100] = true // the checksum's digits vary
		}
	}
	describe := func(w *watch) string {
		w.results[200].Learned = nil
		return fmt.Sprint(w.results, w.Ongoing())
	}
	if len(whole.episodes) < 2 || describe(whole) != describe(parts) || !bytes.Equal(testkit.Must(whole.MarshalBinary()), testkit.Must(parts.MarshalBinary())) {
		t.Errorf("the episodes are %v in one run, and %v in parts", whole.episodes, parts.episodes)
	}
	if len(sizes) > 2 {
		t.Errorf("the state's size varies: %v", sizes)
	}
}

func TestADamagedStateIsRefusedOrHarmless(t *testing.T) {
	rows, options := eventfulRows()
	w := &watch{Monitor: newMonitor(5, options)}
	saved := testkit.Must(w.take(rows[:260], 3600).MarshalBinary())
	for _, damaged := range [][]byte{nil, saved[:len(saved)/2], append(slices.Clone(saved[:len(saved)-1]), ^saved[len(saved)-1])} {
		if _, err := Restore(damaged); !errors.Is(err, ErrCorruptState) {
			t.Errorf("damage gives %v", err)
		}
	}
	if _, err := Restore(bytes.Replace(saved, []byte(`"version":1`), []byte(`"version":2`), 1)); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("a newer state gives %v", err)
	}
	// These get past the checksum.
	for name := range record.Save(w.state) {
		for _, x := range []float64{-1, math.NaN()} {
			r, m := record.Save(w.state), newMonitor(5, options)
			r[name][0] = x
			if record.Load(r, m.state) {
				(&watch{Monitor: m}).take(rows[260:270], 3600).Ongoing()
			}
		}
	}
}

func TestMistakesAreRefused(t *testing.T) {
	for _, options := range []Options{
		{}, {Baseline: Baseline{Rows: MinRows - 1}}, {Baseline: Baseline{Rows: MaxCells + 1}}, {Baseline: Baseline{Rows: 100, Duration: 1}},
		{Baseline: Baseline{Duration: math.NaN()}}, {Baseline: Baseline{Rows: 100}, Threshold: math.NaN()},
	} {
		if _, err := New([]string{"a"}, options); err == nil {
			t.Errorf("%+v is taken", options)
		}
	}
	rows := plant(100, 2, 0)
	w := watchRows(rows[:99], 100)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, wrongLength := w.Update(t.Context(), 99, []float64{1})
	_, interrupted := w.Update(cancelled, 99, rows[99])
	if wrongLength == nil || !errors.Is(interrupted, context.Canceled) || w.take(rows[99:], 1).report.Rows != 100 {
		t.Errorf("a short row gives %v, and an interruption %v", wrongLength, interrupted)
	}
	still := watchRows(slices.Repeat([][]float64{{1}}, 99), 100)
	if _, err := still.Update(t.Context(), 99, []float64{1}); err == nil {
		t.Error("a baseline in which nothing varies is taken")
	}
}
