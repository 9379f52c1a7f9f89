package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/table"
)

// seriesModel holds the flags of a command that runs one filter over a series.
type seriesModel struct {
	seriesInput
	walk      *walkFlags
	graphPath string
	statePath string
}

func (m *seriesModel) addFlags(cmd *cobra.Command) {
	choiceFlag(cmd, &m.options.Method, "method", "`adaptive|walk|ewma`")
	cmd.Flags().Float64Var(&m.options.HalfLife, "half-life", 0, "ewma: `ROWS` in which a row's weight halves (default: 30, or twice the variables)")
	cmd.Flags().StringVar(&m.graphPath, "graph", "", "`EDGES`: a file of the only pairs that depend on each other directly")
	seedFlag(cmd, &m.options.Seed)
	m.walk = addWalkFlags(cmd, &m.options.Walk)
	m.seriesInput.addFlags(cmd)
}

func (m *seriesModel) addStateFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&m.statePath, "state", "", "resume from `FILE` if it exists, and save to it; rows that it has seen are skipped")
}

// A seriesRun is a filter and the rows that it is to see.
type seriesRun struct {
	cmd     *cobra.Command
	model   *seriesModel
	reader  *panel.Reader
	filter  *series.Filter
	notes   *seriesNotes
	resumed bool
}

// start opens the files, and makes or resumes the filter. The output goes to outPath. The caller
// closes the run.
func (m *seriesModel) start(cmd *cobra.Command, paths []string, outPath string) (_ *seriesRun, err error) {
	run := &seriesRun{cmd: cmd, model: m}
	if m.statePath != "" {
		if isStandardStream(m.statePath) || sameFile(m.statePath, outPath) {
			return nil, usagef("--state needs a file of its own")
		}
		if run.filter, err = m.resume(cmd); err != nil {
			return nil, err
		}
		run.resumed = run.filter != nil
	}
	if err := m.check(cmd); err != nil {
		return nil, err
	}
	if run.reader, err = m.open(cmd, paths); errors.Is(err, panel.ErrOtherColumns) {
		return nil, fmt.Errorf("%s: %w", m.statePath, err)
	} else if err != nil {
		return nil, err
	}
	if err := run.makeFilter(); err != nil {
		run.close()
		return nil, err
	}
	run.notes = newSeriesNotes(run.filter, run.reader, func(note string) { notef(cmd, "%s", note) })
	return run, nil
}

func sameFile(a, b string) bool {
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

func (m *seriesModel) check(cmd *cobra.Command) error {
	switch o := m.options; {
	case cmd.Flags().Changed("half-life") && o.Method != series.EWMA:
		return usagef("--half-life needs --method ewma")
	case cmd.Flags().Changed("half-life") && !(o.HalfLife >= 1):
		return usagef("--half-life must be at least 1")
	case m.graphPath != "" && o.Method == series.EWMA:
		return usagef("--graph needs --method adaptive or walk")
	}
	return m.walk.check(cmd, m.options.Method)
}

// resume loads the state, if there is one. Its settings stand in for flags that were left out, and
// a flag that contradicts them is refused.
func (m *seriesModel) resume(cmd *cobra.Command) (*series.Filter, error) {
	state, err := loadSeriesState(m.statePath, m.options.Threads)
	if err != nil || state == nil {
		return nil, err
	}
	m.reading.Resume, m.stated = state.Reading, state.Stated
	given := map[*pflag.Flag]string{}
	cmd.Flags().Visit(func(flag *pflag.Flag) { given[flag] = flag.Value.String() })
	if m.options = state.filter.Options(); m.options.Method != series.Walk {
		// Put back what walkFlags.check expects, and will clear.
		m.options.Walk = series.WalkOptions{Particles: series.DefaultParticles, ESS: series.DefaultESS}
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if saved := flag.Value.String(); saved != given[flag] && err == nil {
			err = fmt.Errorf("%s was made with --%s %s, not %s: leave the flag out, or start another state", m.statePath, flag.Name, saved, given[flag])
		}
	})
	return state.filter, err
}

func (r *seriesRun) makeFilter() (err error) {
	m := r.model
	if m.statePath != "" {
		if _, err := r.reader.Bookmark(); err != nil {
			return fmt.Errorf("--state: %w", err)
		}
	}
	if m.graphPath != "" {
		if m.options.Graph, err = readPairs(r.cmd, m.graphPath, r.reader.Names()); err != nil {
			return err
		}
	}
	if !r.resumed {
		r.filter, err = series.NewFilter(r.reader.Names(), m.options)
	} else if !reflect.DeepEqual(m.options.Graph, r.filter.Options().Graph) {
		err = fmt.Errorf("%s was not made with the graph in %s", m.statePath, m.graphPath)
	}
	return err
}

func (r *seriesRun) close() { _ = r.reader.Close() } // it was only read

func (r *seriesRun) timeColumn() table.Column { return table.Time("t", r.reader.TimeFormat()) }

// update gives the filter a row, and tells the user what that reveals.
func (r *seriesRun) update(row panel.Row) (series.Result, error) {
	result, err := r.filter.Update(row.Values)
	return result, r.notes.take(row.Time, result, err)
}

// each calls visit on every row.
func (r *seriesRun) each(visit func(panel.Row) error) error {
	first := true
	return eachRow(r.cmd.Context(), r.reader, func(row panel.Row) error {
		if joint := r.reader.Joint(); first && joint != nil {
			r.revise(joint)
		}
		first = false
		return visit(row)
	})
}

// revise carries on from the state's last row as the input now has it.
func (r *seriesRun) revise(joint []float64) {
	var names []string
	for _, i := range r.filter.Revise(joint) {
		names = append(names, r.filter.Names()[i])
	}
	if names != nil {
		notef(r.cmd, "the state's last row has since been revised, so the next change is measured from the new value: %s", someOf(names))
	}
}

func eachRow(ctx context.Context, reader *panel.Reader, visit func(panel.Row) error) error {
	for row, err := range reader.Rows() {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			err = visit(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// save replaces the state, if one was asked for. Call it only once the rows' output is written.
func (r *seriesRun) save() error {
	if r.model.statePath == "" {
		return nil
	}
	mark, err := r.reader.Bookmark()
	if err != nil {
		return err
	}
	return (&seriesState{Reading: mark, Stated: r.model.stated, filter: r.filter}).save(r.model.statePath)
}
