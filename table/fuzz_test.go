package table_test

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/covary-go/covary/table"
)

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		header + body, "Title\n# a;b\nm;s\n1,5;\"x\"\nTotal;2\n", "time x\n2024-01-30 10:00 1\n", ",a\na,1\n", "P,C,C\nT,a,b\nD,,\n1/2/24,1,2\n",
		"year,month,day\n2024,1,2\n", objects, "[" + movingLine + "]", gpx,
	} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, content string, live bool) {
		options := table.Options{Live: live, Threads: 1}
		if live {
			options.BadRow = func(*table.RowError) error { return nil }
		}
		r, err := table.NewReader(t.Context(), "in", strings.NewReader(content), options)
		if err != nil {
			return
		}
		_, _ = spell(r) // any error will do; a panic will not
		if _, err := json.Marshal(r.Layout()); err != nil {
			t.Errorf("the layout cannot be saved: %v", err)
		}
		_, _ = open(t, content, options).Matrix()
	})
}

func FuzzSavedLayout(f *testing.F) {
	f.Add(`{"format":"csv","separator":";","named":true,"columns":[{"name":"t","kind":"time","time":{"layout":"02/01/2006"}},{"name":"x","decimal":"comma","usual":{"low":0,"high":1}}]}`, "01/02/2024;1,5\n")
	f.Fuzz(func(t *testing.T, saved, content string) {
		options := table.Options{Threads: 1}
		if json.Unmarshal([]byte(saved), &options.Layout) == nil {
			_, _ = read(content, options)
		}
	})
}

// FuzzCell checks that numbers agree with strconv, and that a time that is printed reads back.
func FuzzCell(f *testing.F) {
	for _, seed := range []string{"-12.5", "9007199254740993", "4503599627370496.5", "4503599627370497.50", "0.00000009999999999999999999", "($1,234.50)", "2024-03-14T15:09:26.5+01:00", "3/14/63 3:09 pm", "Thu, 14 Mar 2024", "20240314"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) {
		got, err := table.TimeFormat{}.Parse(cell)
		if want, failure := strconv.ParseFloat(cell, 64); failure == nil && strings.Trim(cell, "0123456789+-.e") == "" && (got != want || err != nil) {
			t.Errorf("got %v (%v), want %v", got, err, want)
		}
		r, err := table.NewReader(t.Context(), "in", strings.NewReader("date\tx\n"+cell+"\t1\n"), table.Options{Format: table.TSV})
		if err != nil {
			return
		}
		field, err := r.TimeField(0)
		if must(t, r.Close()); err != nil {
			return
		}
		if first, err := field.Time.Parse(cell); err == nil && math.Abs(first) < 1e10 {
			if second, err := field.Time.Parse(field.Time.Format(first)); err != nil || math.Abs(second-first) > 1e-5 {
				t.Errorf("%v prints as %s and reads as %v (%v)", first, field.Time.Format(first), second, err)
			}
		}
	})
}
