package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/series/session"
	"github.com/covary-go/covary/table"
)

// seriesModel holds the flags of a command that runs one filter over a series.
type seriesModel struct {
	seriesInput
	walk      *walkFlags // nil if the command has no flags for the method
	graphPath string
	statePath string
	force     bool
}

func (m *seriesModel) addFlags(cmd *cobra.Command) {
	choiceFlag(cmd, &m.options.Method, "method", "`adaptive|walk|ewma|ledoit-wolf`")
	cmd.Flags().Float64Var(&m.options.HalfLife, "half-life", 0, "ewma: `ROWS` in which a row's weight halves (default: 30, or twice the variables)")
	cmd.Flags().StringVar(&m.graphPath, "graph", "", "`EDGES`: a file of the only pairs that depend on each other directly")
	seedFlag(cmd, &m.options.Seed)
	m.walk = addWalkFlags(cmd, &m.options.Walk)
	m.seriesInput.addFlags(cmd)
}

func (m *seriesModel) addStateFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&m.statePath, "state", "", "resume from `FILE` if it exists, and save to it; recent rows may come late or be revised")
	cmd.Flags().BoolVar(&m.force, "force", false, "give the state a row that it refused as a mistake in the date or the kind of numbers")
}

// start returns a session that is ready to run, for the caller to close. The output goes to outPath.
func (m *seriesModel) start(cmd *cobra.Command, paths []string, outPath string) (*session.Session, error) {
	if err := checkStateFlags(m.statePath, outPath, m.force); err != nil {
		return nil, err
	}
	note := func(note string) { notef(cmd, "%s", note) }
	s, err := session.Open(cmd.Context(), m.statePath, session.Options{Force: m.force, Note: note, Threads: m.options.Threads})
	if err != nil {
		return nil, err
	}
	if s.Resumed() {
		err = m.adopt(cmd, s.Filter().Options())
	}
	if err == nil && m.walk != nil {
		err = m.check(cmd)
	}
	if err == nil {
		source := m.source(cmd, paths)
		source.Edges = m.graphPath
		err = s.Start(cmd.Context(), source)
	}
	if errors.Is(err, panel.ErrNoTimes) && !s.Resumed() {
		err = fmt.Errorf("--state: %w", err)
	}
	if err != nil {
		s.Close()
		return nil, withAdvice(err)
	}
	return s, nil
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
	case m.graphPath != "" && o.Method != series.Adaptive && o.Method != series.Walk:
		return usagef("--graph needs --method adaptive or walk")
	}
	return m.walk.check(cmd, m.options.Method)
}

// adopt lets a state's settings stand in for flags that were left out, and refuses a flag that contradicts them.
func (m *seriesModel) adopt(cmd *cobra.Command, options series.Options) (err error) {
	given := map[*pflag.Flag]string{}
	cmd.Flags().Visit(func(flag *pflag.Flag) { given[flag] = flag.Value.String() })
	m.options = options
	if options.Method != series.Walk {
		// Put back what walkFlags.check expects, and will clear.
		m.options.Walk = series.WalkOptions{Particles: series.DefaultParticles, ESS: series.DefaultESS}
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if saved := flag.Value.String(); saved != given[flag] && err == nil {
			err = fmt.Errorf("%s was made with --%s %s, not %s: leave the flag out, or start another state", m.statePath, flag.Name, saved, given[flag])
		}
	})
	return err
}

func seriesTimeColumn(s *session.Session) table.Column {
	return table.Time("t", s.Reader().TimeFormat())
}
