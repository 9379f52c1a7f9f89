package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/internal/series/wording"
	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series/monitor"
	"github.com/covary-go/covary/series/session"
	"github.com/covary-go/covary/table"
)

func init() { register(seriesGroup, newSeriesMonitor) }

type seriesMonitor struct {
	input     seriesInput
	out       tableOutput
	source    session.MonitorSource
	statePath string
	force     bool
	events    bool
}

func newSeriesMonitor() *cobra.Command {
	var c seriesMonitor
	cmd := &cobra.Command{
		Use:   "monitor FILE...",
		Short: "Learn a healthy baseline, then alarm on faults and name the sensors",
		Example: `  covary series monitor plant.csv --baseline 14d --events
  covary series monitor - --baseline 1000 --state plant.state`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.source.Baseline, "baseline", "", "the healthy start of the input, `ROWS|TIME`: a number of rows, a duration such as 14d, or the time at which it ends")
	flags.BoolVar(&c.events, "events", false, "give a row for each episode, with its estimated start")
	flags.Float64Var(&c.source.Threshold, "threshold", 0, "alarm over this `SCORE`: lower is sooner, with more false alarms (default: 1, or the state's)")
	flags.StringVar(&c.statePath, "state", "", "resume from `FILE` if it exists, and save to it")
	flags.BoolVar(&c.source.Accept, "accept", false, "take the state's latest rows as the new baseline, and end its alarms")
	flags.BoolVar(&c.force, "force", false, "give the state a row that it refused as a mistake in the date")
	c.out.addFlags(cmd)
	c.input.addReadingFlags(cmd)
	return cmd
}

func (c *seriesMonitor) run(cmd *cobra.Command, paths []string) error {
	if cmd.Flags().Changed("threshold") && !(c.source.Threshold > 0) {
		return usagef("--threshold must be over 0")
	}
	if err := checkStateFlags(c.statePath, c.out.path, c.force); err != nil {
		return err
	}
	note := func(note string) { notef(cmd, "%s", note) }
	run, err := session.OpenMonitor(cmd.Context(), c.statePath, session.Options{Force: c.force, Note: note})
	if err != nil {
		return err
	}
	defer run.Close()
	c.source.Paths, c.source.Reading = paths, c.input.source(cmd, paths).Reading
	err = run.Start(cmd.Context(), c.source)
	switch {
	case errors.Is(err, session.ErrNoBaseline):
		return usagef("say which rows are healthy with --baseline: a number of rows, a duration such as 14d, or the time at which they end")
	case errors.Is(err, panel.ErrNoTimes):
		return fmt.Errorf("--state: %w", err)
	case err != nil:
		return err
	case c.events:
		return c.writeEvents(cmd, run)
	}
	return c.writeRows(cmd, run)
}

func (c *seriesMonitor) writeRows(cmd *cobra.Command, run *session.MonitorSession) error {
	columns := []table.Column{table.Time("t", run.Reader().TimeFormat()), table.Integer("alarm"), table.Number("score"), table.Text("kind")}
	for n := range monitor.MaxBlame {
		columns = append(columns, table.Text(fmt.Sprint("blame", n+1)))
	}
	return writeAndSave(cmd, c.out, run, columns, func(w *table.Writer, rowDone func() error) error {
		after := func(row panel.Row, result monitor.Result) error {
			if result.Judged {
				if err := writeJudgement(w, row.Time, result, run.Monitor().Names()); err != nil {
					return err
				}
			}
			return rowDone()
		}
		if err := run.Run(cmd.Context(), session.MonitorHooks{After: after}); err != nil {
			return err
		}
		return checkSomethingNew(run, c.out.path)
	})
}

func writeJudgement(w *table.Writer, t float64, result monitor.Result, names []string) error {
	w.Time(t)
	if result.Alarm {
		w.Integer(1)
		w.Number(result.Score)
		w.Text(result.Kind.String())
	} else {
		w.Integer(0)
		w.Number(result.Score)
		w.Empty()
	}
	for _, i := range result.Blame {
		w.Text(names[i])
	}
	for range monitor.MaxBlame - len(result.Blame) {
		w.Empty()
	}
	return w.EndRow()
}

// writeEvents gives each episode once it is over, and at the end those that are not.
func (c *seriesMonitor) writeEvents(cmd *cobra.Command, run *session.MonitorSession) error {
	times, names := run.Reader().TimeFormat(), run.Monitor().Names()
	columns := []table.Column{table.Time("start", times), table.Time("end", times), table.Text("kind"), table.Text("variables"), table.Number("size"), table.Integer("ongoing")}
	return writeAndSave(cmd, c.out, run, columns, func(w *table.Writer, rowDone func() error) error {
		write := func(e monitor.Episode, ongoing int) error {
			w.Time(e.Start)
			w.Time(e.End)
			w.Text(e.Kind.String())
			w.Text(strings.Join(wording.At(names, e.Variables), "; "))
			w.Number(e.Size)
			w.Integer(ongoing)
			return w.EndRow()
		}
		after := func(row panel.Row, result monitor.Result) error {
			// On a feed, an episode's row may be a long time coming.
			if result.Began && run.Reader().Live() {
				notef(cmd, "%s: alarm (%v: %s)", times.Format(row.Time), result.Kind, wording.SomeAt(names, result.Blame))
			}
			return rowDone()
		}
		err := run.Run(cmd.Context(), session.MonitorHooks{After: after, Ended: func(e monitor.Episode) error { return write(e, 0) }})
		if err != nil && !errors.Is(err, context.Canceled) {
			return err
		}
		for _, e := range run.Monitor().Ongoing() {
			err = cmp.Or(write(e, 1), err)
		}
		if err != nil || c.source.Accept {
			return err
		}
		return checkSomethingNew(run, c.out.path)
	})
}
