package session

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/covary-go/covary/internal/testkit"
)

// A late row makes the session learn its log again, which must be at the rows' own times.
func TestDatesReachTheFilterAndItsReplay(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 3))
	var lines []string
	for hour := range 40*24 + 18 {
		load := 0.1 * random.NormFloat64()
		if hour%24 == 18 {
			load += 5
		}
		lines = append(lines, fmt.Sprintf("%s,%.3f\n", time.Date(2024, 1, 1, hour, 0, 0, 0, time.UTC).Format(time.DateTime), load))
	}
	nextMean := func(state string, parts ...[]string) float64 {
		text := "t,load\n"
		for _, part := range parts {
			text += strings.Join(part, "")
		}
		testkit.Check(t, os.WriteFile("rows.csv", []byte(text), 0o600))
		s := testkit.Must(Open(t.Context(), state, Options{}))
		defer s.Close()
		testkit.Check(t, s.Start(t.Context(), Source{Paths: []string{"rows.csv"}, Stated: true}))
		testkit.Check(t, s.Run(t.Context(), Hooks{}))
		testkit.Check(t, s.Save())
		return s.Filter().Mean(nil, 1)[0]
	}
	want := nextMean("whole", lines)
	nextMean("resumed", lines[:800], lines[801:900])
	if got := nextMean("resumed", lines); got != want || !(math.Abs(want-5) < 0.5) {
		t.Errorf("the evening's load is %v when resumed and %v otherwise, want both the same and about 5", got, want)
	}
}
