//go:build unix

package main

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series/monitor"
	"github.com/covary-go/covary/series/session"
)

var (
	pump  = shape{"returns-#-8.csv", "# rows x 8", 1200, 200_000, 1}
	plant = shape{"returns-#-52.csv", "# rows x 52", 1200, 20_000, 1}
)

func monitorCalls() []benchCase {
	// judged returns a monitor with its baseline, and a call that judges the other rows.
	judged := func(paths []string) (*monitor.Monitor, func() error) {
		reader := must(panel.Open(ctx, paths, panel.Options{}))
		m := must(monitor.New(reader.Names(), monitor.Options{Baseline: monitor.Baseline{Rows: 1000}}))
		var rest []panel.Row
		for row, err := range reader.Rows() {
			if m.Ready() {
				rest = append(rest, panel.Row{Time: row.Time, Values: slices.Clone(must(row, err).Values)})
			} else {
				must(m.Update(ctx, row.Time, must(row, err).Values))
			}
		}
		return m, func() error {
			for _, row := range rest {
				must(m.Update(ctx, row.Time, row.Values))
			}
			return nil
		}
	}
	update := func(paths []string) func() error {
		_, judge := judged(paths)
		return judge
	}
	start := func(state string, paths []string) *session.MonitorSession {
		s := must(session.OpenMonitor(ctx, state, session.Options{}))
		check(s.Start(ctx, session.MonitorSource{Paths: paths, Baseline: "1000"}))
		return s
	}
	return []benchCase{
		pump.library("monitor.Monitor.Update", "@", update),
		plant.library("monitor.Monitor.Update, d = 52", "@", update),
		plant.library("monitor.Monitor.Accept", "@", func(paths []string) func() error {
			m, _ := judged(paths)
			return func() error {
				_, _, err := m.Accept(ctx)
				return err
			}
		}),
		plant.library("session.OpenMonitor", "@", func(paths []string) func() error {
			state := filepath.Join(must(os.MkdirTemp(".", "monitor")), "state")
			s := start(state, paths)
			defer s.Close()
			check(s.Run(ctx, session.MonitorHooks{}))
			check(s.Save())
			return func() error {
				must(session.OpenMonitor(ctx, state, session.Options{})).Close()
				return nil
			}
		}),
		pump.library("session.MonitorSession.Start", "@", func(paths []string) func() error {
			return func() error {
				start("", paths).Close()
				return nil
			}
		}),
		pump.library("session.MonitorSession.Run", "@", func(paths []string) func() error {
			s := start("", paths)
			return func() error { return s.Run(ctx, session.MonitorHooks{}) }
		}),
	}
}
