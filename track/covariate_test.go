package track_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

func TestCovariateColumns(t *testing.T) {
	heat := track.ReadOptions{Covariates: []string{"Heat"}}
	with := func(o track.ReadOptions) track.ReadOptions {
		o.Covariates = heat.Covariates
		return o
	}
	column := func(separator string, cells ...string) []string {
		header := strings.ReplaceAll("id,t,x,y,heat\n", ",", separator)
		return one(header + rowsOf(len(cells), func(i int) string {
			return strings.ReplaceAll(fmt.Sprintf("a,%d,%d,0,", i, i), ",", separator) + cells[i]
		}))
	}
	skip := table.Options{BadRow: func(*table.RowError) error { return nil }}
	for name, r := range map[string]reading{
		"repeats and gaps": {column(",", "NA", "1.5", "1.50", "", "2"), heat, "[{Heat [{1 1.5 } {3 NaN } {4 2 }]}]"},
		"levels":           {column(",", "wood", " wood ", "7", "open field"), heat, "[{Heat [{0 NaN wood} {2 7 } {3 NaN open field}]}]"},
		"decimal commas":   {column(";", "1,5", "1.234,5", "-0"), heat, "[{Heat [{0 1.5 } {1 1234.5 } {2 0 }]}]"},
		"a code":           {column(",", "1", "2", "-9999", "2"), heat, "[{Heat [{0 1 } {1 2 } {2 NaN } {3 2 }]}]"},
		"a named code":     {column(",", "1", "dry", "2", "5"), with(track.ReadOptions{Table: table.Options{Missing: []string{"dry", "5"}}}), "[{Heat [{0 1 } {1 NaN } {2 2 } {3 NaN }]}]"},
		"thinned":          {column(",", "1", "2", "2", "3", "2"), with(track.ReadOptions{Thin: track.Span{Value: 2}}), "[{Heat [{0 1 } {2 2 }]}]"},
		"another mark":     {column(";", "1.5", "2.5", "3,5", "4.5"), heat, `"3,5" is not a number with a decimal point`},
		"passed over":      {column(";", "1.5", "2.5", "3,5", "4.5"), with(track.ReadOptions{Table: skip}), "[{Heat [{0 1.5 } {1 2.5 } {3 4.5 }]}]"},
		"joined logs":      {[]string{"t,x,y,heat\n2,2,0,1\n3,3,0,4", "t,x,y,heat\n0,0,0,1\n1,1,0,1"}, heat, "[{Heat [{0 1 } {3 4 }]}]"},
		"no such column":   {one("id,t,x,y,warmth\na,0,0,0,1"), heat, "id, t, x, y, warmth"},
	} {
		set, _, err := track.Read(t.Context(), files(t, r.contents...), r.options)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(set.Tracks[0].Covariates)
		}
		if !strings.Contains(got, r.want) {
			t.Errorf("%s: got %s, want %s", name, got, r.want)
		}
	}
}

func TestCovariatesFollowTheirPointsInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows []string
	for i := range 9000 {
		id, time := i%3, i/3
		rows = append(rows, fmt.Sprintf("%d,%d,%d,0,%d,k%d", id, time, time, id+time/7, time/700))
		if i%5 == 0 { // a greater value, and a missing one, yield
			rows = append(rows, fmt.Sprintf("%d,%d,%d,0,%d,", id, time, time, 1+id+time/7))
		}
	}
	options := track.ReadOptions{Covariates: []string{"heat", "kind"}, Keep: []string{"kind"}}
	for range 2 {
		paths := files(t, "id,t,x,y,heat,kind\n"+strings.Join(rows, "\n"))
		set, report, err := track.Read(t.Context(), paths, options)
		testkit.Check(t, err)
		changes := testkit.Must(track.ReadChanges(t.Context(), paths, options, report))
		for name, source := range map[string]track.Source{"whole": set, "subsample": set.Subsample(4000), "split": changes.Split(set)} {
			tracks := testkit.Must(seq.Collect(source.All(t.Context())))
			if len(tracks) < 3 {
				t.Fatalf("%s: %d tracks", name, len(tracks))
			}
			for _, each := range tracks {
				heat, kind := each.Covariates[0], each.Covariates[1]
				if len(heat.Readings) > len(each.Points)/7+2 {
					t.Errorf("%s: %d readings for %d points", name, len(heat.Readings), len(each.Points))
				}
				for _, p := range each.Points {
					if heat.At(p.T).Number != float64(each.ID[0]-'0')+math.Floor(p.T/7) || kind.At(p.T+0.5).Level != fmt.Sprint("k", int(p.T)/700) {
						t.Fatalf("%s: track %s has %v and %v at %v", name, each.ID, heat.At(p.T), kind.At(p.T), p.T)
					}
				}
			}
		}
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
}

func TestBetweenKeepsEveryValueWithin(t *testing.T) {
	c := track.Covariate{Readings: []track.Reading{{T: 1, Number: 5}, {T: 3, Number: 6}, {T: 4, Number: 7}}}
	if !c.At(0.5).Missing() || c.At(1).Missing() {
		t.Error("only the time before the first reading should have no value")
	}
	for from := 0.0; from < 6; from++ {
		for to := from; to < 6; to++ {
			for at := from; at <= to; at += 0.5 {
				if got, want := fmt.Sprint(c.Between(from, to).At(at)), fmt.Sprint(c.At(at)); got != want {
					t.Errorf("between %v and %v, at %v: got %s, want %s", from, to, at, got, want)
				}
			}
		}
	}
}
