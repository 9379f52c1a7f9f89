package series_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/series"
)

// schedule is the mean of a building's load: a daily wave, and a step in office hours.
func schedule(at time.Time) float64 {
	load := 5 * math.Sin(2*math.Pi*float64(at.Hour())/24)
	if day := at.Weekday(); at.Hour() >= 8 && at.Hour() < 18 && day != time.Saturday && day != time.Sunday {
		load += 8
	}
	return load
}

func hourAt(n int) time.Time { return time.Date(2024, 1, 1, n, 0, 0, 0, time.UTC) }

// building returns hourly rows of the schedule plus unit noise, of which the second has half of the first's last.
func building(rows int) [][]float64 {
	columns := noise(rand.New(rand.NewPCG(3, 23)), rows, 3, 0)
	for n := rows - 1; n > 0; n-- {
		columns[1][n] += columns[0][n-1] / 2
	}
	return edited(columns.rows(), func(n int, row []float64) []float64 {
		apply(row, func(x float64) float64 { return x + schedule(hourAt(n)) })
		return row
	})
}

func TestSeasonsAreLearnedThroughFaults(t *testing.T) {
	const rows, judged, entropy = 5000, 3500, 1.419 // that of a standard normal
	faults := map[string]func(n int, row []float64) (kept bool){
		"none":          func(int, []float64) bool { return true },
		"skipped rows":  func(n int, _ []float64) bool { return n%37 != 0 && (n < 2000 || n > 2500) },
		"weekdays only": func(n int, _ []float64) bool { return n/24%7 < 5 },
		"holes and a late start": func(n int, row []float64) bool {
			if n%11 == 0 || n < 700 {
				row[2] = math.NaN()
			}
			return true
		},
		"stuck, and a glitch": func(n int, row []float64) bool {
			if n > 1000 && n < 1200 {
				row[2] = 3
			}
			if n == 3000 {
				row[0] = 1e9
			}
			return true
		},
	}
	for name, fault := range faults {
		f := filterFor(3, series.Options{})
		loss, cells := 0.0, 0.0
		for n, row := range building(rows) {
			if !fault(n, row) {
				continue
			}
			result := testkit.Must(f.UpdateAt(hourAt(n), row))
			if n >= judged {
				loss -= result.LogDensity
				cells += float64(len(slices.DeleteFunc(row, math.IsNaN)))
			}
		}
		if excess := loss/cells - entropy; !(excess < 0.07) {
			t.Errorf("%s: %.3f nats a cell behind the truth", name, excess)
		}
	}
}

func TestForecastsCarryTheSeasons(t *testing.T) {
	const rows = 30*168 - 48 // to a Friday's end
	for _, weekends := range []bool{true, false} {
		f := filterFor(3, series.Options{})
		for n, row := range building(rows) {
			if weekends || n/24%7 < 5 {
				testkit.Must(f.UpdateAt(hourAt(n), row))
			}
		}
		next, want := rows, 0.0
		if !weekends {
			next += 48
		}
		for horizon := 1; horizon <= 72; horizon++ {
			want += schedule(hourAt(next + horizon - 1))
			if horizon%12 == 0 {
				got, variance := f.Mean(nil, horizon)[2], covarianceOf(f, horizon).At(2, 2)/float64(horizon)
				// The variance also has that of the profiles, which learn the noise.
				if !(math.Abs(got-want) < 0.3*float64(horizon) && variance > 0.6 && variance < 2.2) {
					t.Errorf("weekends %v, %d rows: the sum is %.1f with %.2f of variance a row, want %.1f and 1", weekends, horizon, got, variance, want)
				}
			}
		}
	}
}

// For x = A x' + B x(-7) + e with unit noise, the sum of h rows has the covariance Σ R R' over the cumulative responses R.
func TestForecastsCarryLongAndCrossLags(t *testing.T) {
	a, b := mat.NewDense(2, 2, []float64{0.3, 0, 0.8, 0.1}), mat.NewDense(2, 2, []float64{0.4, 0, 0, -0.5})
	recur := func(rows [][]float64, from int) {
		for n := from; n < len(rows); n++ {
			for i := range 2 {
				rows[n][i] += a.At(i, 0)*rows[n-1][0] + a.At(i, 1)*rows[n-1][1] + b.At(i, i)*rows[n-7][i]
			}
		}
	}
	const known, horizon = 8000, 15
	zeros := func(rows int) [][]float64 { return table{make([]float64, rows), make([]float64, rows)}.rows() }
	rows := noise(rand.New(rand.NewPCG(4, 23)), known, 2, 0).rows()
	recur(rows, 7)
	f := fed(rows, series.Options{})

	want := mat.NewSymDense(2, nil)
	for j := range 2 {
		response, sum := zeros(7+horizon), mat.NewVecDense(2, nil)
		response[7][j] = 1
		recur(response, 8)
		for _, row := range response[7:] {
			sum.AddVec(sum, mat.NewVecDense(2, row))
			want.SymRankOne(want, 1, sum)
		}
	}
	if change := relativeChange(covarianceOf(f, horizon), want); !(change < 0.2) {
		t.Errorf("the covariance is\n%.1f\nwant\n%.1f", mat.Formatted(covarianceOf(f, horizon)), mat.Formatted(want))
	}
	rows = append(rows, zeros(horizon)...)
	recur(rows, known)
	for i, got := range f.Mean(nil, horizon) {
		for _, row := range rows[known:] {
			got -= row[i]
		}
		testkit.Near(t, "the mean's error, in deviations", got/math.Sqrt(want.At(i, i)), 0, 0.2)
	}
	// Far ahead the responses have died away, so the variance grows in step with the rows.
	testkit.Near(t, "the growth", covarianceOf(f, 20000).At(1, 1)/covarianceOf(f, 5000).At(1, 1), 4, 0.05)
}

func TestReturnsStartNoLargerMean(t *testing.T) {
	f := filterFor(7, series.Options{})
	for n, row := range market(3000, 7, 1) {
		testkit.Must(f.UpdateAt(hourAt(24*n), row))
		if n%100 == 0 && bytes.Contains(testkit.Must(f.MarshalBinary()), []byte("regression.")) {
			t.Fatalf("there is a regression at row %d", n)
		}
	}
}

func TestALargerMeanIsDroppedOnceItStopsPaying(t *testing.T) {
	f := fed(building(1000), series.Options{})
	for _, want := range []bool{true, false} {
		if got := bytes.Contains(testkit.Must(f.MarshalBinary()), []byte("regression.")); got != want {
			t.Fatalf("there is a regression: %v, want %v", got, want)
		}
		feed(f, noise(rand.New(rand.NewPCG(5, 23)), 12000, 3, 0).rows())
	}
}

func TestSeasonsResumeExactly(t *testing.T) {
	whole, resumed := filterFor(3, series.Options{}), filterFor(3, series.Options{})
	for n, row := range building(900) {
		if n%53 == 0 {
			continue
		}
		if n%17 == 0 || n > 500 && n < 620 {
			row[2] = math.NaN()
		}
		if n%7 == 0 {
			resumed = testkit.Must(series.Restore(testkit.Must(resumed.MarshalBinary()), 0))
			if got, want := fmt.Sprint(resumed.Mean(nil, 30), covarianceOf(resumed, 3)), fmt.Sprint(whole.Mean(nil, 30), covarianceOf(whole, 3)); got != want {
				t.Fatalf("row %d: the forecast is %s, want %s", n, got, want)
			}
		}
		if got, want := fmt.Sprint(resumed.UpdateAt(hourAt(n), row)), fmt.Sprint(whole.UpdateAt(hourAt(n), row)); got != want {
			t.Fatalf("row %d gives %s, want %s", n, got, want)
		}
	}
}

// As FuzzRestore, for a state with every part of the mean.
func FuzzRestoreSeasons(f *testing.F) {
	rows, filter := building(305), filterFor(3, series.Options{})
	for n, row := range rows[:300] {
		testkit.Must(filter.UpdateAt(hourAt(n), row))
	}
	state := testkit.Must(filter.MarshalBinary())
	words := len(numbersOf(state, 2)) / 8
	f.Add(uint16(words/2), uint64(math.MaxUint64))
	f.Fuzz(func(_ *testing.T, at uint16, word uint64) {
		body := slices.Clone(state[:len(state)-4])
		binary.LittleEndian.PutUint64(body[len(body)-8-8*(int(at)%words):], word)
		filter, err := series.Restore(sealed(body), 0)
		for n := 300; err == nil && n < len(rows); n += 2 {
			filter.Covariance(&mat.SymDense{}, 3)
			_, err = filter.UpdateAt(hourAt(n), rows[n])
		}
	})
}
