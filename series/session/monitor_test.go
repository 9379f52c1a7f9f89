package session

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series/monitor"
)

// hourlyLines are a header and 400 rows from 1 March 2021, with a gap. Sensor b shifts at row 250.
func hourlyLines() []string {
	random, lines := rand.New(rand.NewPCG(1, 2)), []string{"time,a,b\n"}
	for n := range 400 {
		at := time.Date(2021, 3, 1, n+100*(n/300), 0, 0, 0, time.UTC).Format(time.DateTime)
		lines = append(lines, fmt.Sprintf("%s,%.3f,%.3f\n", at, random.NormFloat64(), random.NormFloat64()+float64(9*(n/250))))
	}
	return lines
}

// monitorLines returns what a session says of each row that it judges, and of each episode that ends.
func monitorLines(ctx context.Context, state string, source MonitorSource, lines []string) (said []string, err error) {
	s, err := OpenMonitor(ctx, state, Options{})
	if err != nil {
		return nil, err
	}
	defer s.Close()
	source.Paths, source.Reading.Table.Stdin = []string{"-"}, strings.NewReader(strings.Join(lines, ""))
	if err := s.Start(ctx, source); err != nil {
		return nil, err
	}
	err = s.Run(ctx, MonitorHooks{
		After: func(row panel.Row, r monitor.Result) error {
			if r.Judged {
				said = append(said, fmt.Sprint(r.Kind, row.Time, r.Score, r.Blame))
			}
			return nil
		},
		Ended: func(e monitor.Episode) error {
			said = append(said, fmt.Sprint("ended ", e))
			return nil
		},
	})
	return said, errors.Join(err, s.Save())
}

func TestAMonitorResumesAsOneRun(t *testing.T) {
	t.Chdir(t.TempDir())
	lines := hourlyLines()
	whole := testkit.Must(monitorLines(t.Context(), "", MonitorSource{Baseline: "120"}, lines))
	for _, baseline := range []string{"120", "5d", "2021-03-06"} {
		parts := testkit.Must(monitorLines(t.Context(), baseline, MonitorSource{Baseline: baseline}, lines[:2]))
		for _, input := range [][]string{lines[:121], lines[:301], slices.Concat(lines[:1], lines[301:])} {
			parts = append(parts, testkit.Must(monitorLines(t.Context(), baseline, MonitorSource{}, input))...)
		}
		if len(whole) != 280 || !slices.Equal(parts, whole) {
			t.Errorf("with a baseline of %s, the %d resumed rows are not the %d of one run", baseline, len(parts), len(whole))
		}
	}

	mistyped := []string{lines[0], "2031-03-22 00:00:00,0,9\n"}
	if _, err := monitorLines(t.Context(), "120", MonitorSource{}, mistyped); !errors.As(err, new(*SuspectRowError)) {
		t.Errorf("a mistyped year gives %v", err)
	}
	said := testkit.Must(monitorLines(t.Context(), "120", MonitorSource{Accept: true}, []string{lines[0], "2021-03-21 20:00:00,0,9\n"}))
	if len(said) != 2 || !strings.HasPrefix(said[0], "ended") || !strings.HasPrefix(said[1], "healthy") {
		t.Errorf("accepting the shift gives %q", said)
	}
}
