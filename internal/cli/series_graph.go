package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/series/session"
	"github.com/covary-go/covary/table"
)

func init() { register(seriesGroup, newSeriesGraph) }

// graphOutput is a table's destination, or a Graphviz file.
type graphOutput struct {
	tableOutput
	dot bool
}

func (o *graphOutput) Set(path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".dot" || extension == ".gv" {
		o.path, o.dot = path, true
		return nil
	}
	if err := o.tableOutput.Set(path); err != nil {
		return fmt.Errorf("%w (or .dot)", err)
	}
	return nil
}

type seriesGraph struct {
	model seriesModel
	out   graphOutput
	every int // zero for the last row alone
	last  bool
	least float64
}

func newSeriesGraph() *cobra.Command {
	var c seriesGraph
	cmd := &cobra.Command{
		Use:   "graph FILE...",
		Short: "Follow which variables depend on each other directly",
		Long: `Follow which variables depend on each other directly, that is, given all the others.
After each row, every pair gets the probability of an edge and its partial correlation.`,
		Example: `  covary series graph prices.csv --input prices --every 20 --min-probability 0.5
  covary series graph prices.csv --input prices --dot | dot -Tsvg > network.svg`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.VarP(&c.out, "out", "o", "write to `FILE` (.csv, .tsv, .jsonl, .json, .parquet or .dot)")
	flags.BoolVar(&c.out.dot, "dot", false, "write Graphviz's DOT; implies --last --min-probability 0.5")
	flags.IntVar(&c.every, "every", 1, "give the graph after every `N` rows, and after the last")
	flags.BoolVar(&c.last, "last", false, "give only the graph after the last row")
	flags.Float64Var(&c.least, "min-probability", 0, "leave out pairs under this `PROBABILITY`")
	cmd.MarkFlagsMutuallyExclusive("every", "last")
	choiceFlag(cmd, &c.model.options.Method, "method", "`adaptive|walk`; the walk serves a handful of variables, and is the same as --learn-graph")
	seedFlag(cmd, &c.model.options.Seed)
	c.model.walk = addWalkFlags(cmd, &c.model.options.Walk)
	c.model.seriesInput.addFlags(cmd)
	return cmd
}

// resolveFlags checks the flags, and fills in those that others imply.
func (c *seriesGraph) resolveFlags(cmd *cobra.Command) error {
	changed, o := cmd.Flags().Changed, &c.model.options
	if o.Walk.LearnGraph && !changed("method") {
		o.Method = series.Walk
	}
	if o.Method == series.Walk {
		o.Walk.LearnGraph = true
	}
	switch {
	case o.Method != series.Adaptive && o.Method != series.Walk:
		return usagef("--method is adaptive or walk")
	case c.every < 1:
		return usagef("--every must be at least 1")
	case !(c.least >= 0 && c.least <= 1):
		return usagef("--min-probability must be from 0 to 1")
	}
	if c.out.dot && !changed("min-probability") {
		c.least = series.EdgeThreshold
	}
	if c.last || c.out.dot && !changed("every") {
		c.every = 0
	}
	return nil
}

func (c *seriesGraph) run(cmd *cobra.Command, paths []string) error {
	if err := c.resolveFlags(cmd); err != nil {
		return err
	}
	run, err := c.model.start(cmd, paths, c.out.path)
	if err != nil {
		return err
	}
	defer run.Close()
	names := run.Filter().Names()
	if c.out.dot {
		return writeOutput(cmd, c.out.path, func(out io.Writer) error {
			w := bufio.NewWriter(out)
			return c.follow(cmd.Context(), run, func(t float64, links []series.Link) error {
				writeDOT(w, run.Reader().TimeFormat().Format(t), names, links)
				return w.Flush()
			})
		})
	}
	columns := []table.Column{seriesTimeColumn(run), table.Text("a"), table.Text("b"), table.Number("probability"), table.Number("partial_correlation")}
	return c.out.write(cmd, columns, func(w *table.Writer) error {
		return c.follow(cmd.Context(), run, func(t float64, links []series.Link) error {
			for _, link := range links {
				w.Time(t)
				w.Text(names[link.A])
				w.Text(names[link.B])
				w.Numbers(link.Probability, link.PartialCorrelation)
				if err := w.EndRow(); err != nil {
					return err
				}
			}
			if run.Reader().Live() {
				return w.Flush()
			}
			return nil
		})
	})
}

// follow runs the network over the rows, and shows it at the times that the flags ask for.
func (c *seriesGraph) follow(ctx context.Context, run *session.Session, show func(t float64, links []series.Link) error) error {
	network, err := series.NewNetwork(run.Filter())
	if err != nil {
		return err
	}
	var (
		links  []series.Link
		rows   int
		latest float64
		shown  bool
	)
	report := func() error {
		links, err = network.Links(links[:0])
		if err != nil || len(links) == 0 {
			return err
		}
		shown = true
		return show(latest, slices.DeleteFunc(links, func(link series.Link) bool { return link.Probability < c.least }))
	}
	due := func() bool { return c.every > 0 && rows%c.every == 0 }
	err = withAdvice(run.Run(ctx, session.Hooks{Network: network, After: func(row panel.Row, _ series.Result) error {
		rows++
		latest = row.Time
		if !due() {
			return nil
		}
		return report()
	}}))
	if err == nil && !due() {
		err = report()
	}
	if err == nil && !shown {
		err = errNoGraph
	}
	return err
}

var errNoGraph = fmt.Errorf("there is no graph: it takes two variables that vary on their own for over %d rows", series.WarmUp)

// dotText escapes a label, in which Graphviz reads backslashes and HTML entities.
var dotText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`, "\r", "")

// writeDOT writes one graph. A stronger link is thicker and shorter, and a negative one red and dashed.
func writeDOT(w io.Writer, title string, names []string, links []series.Link) {
	fmt.Fprintf(w, "graph {\n\tlabel=\"%s\"\n\tfontname=Helvetica\n\tlayout=neato\n\toverlap=false\n\tsplines=true\n", dotText.Replace(title))
	fmt.Fprintf(w, "\tnode [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica, height=0.3, width=0]\n")
	for i, name := range names {
		fmt.Fprintf(w, "\t%d [label=\"%s\"]\n", i+1, dotText.Replace(name))
	}
	for _, link := range links {
		strength, look := math.Abs(link.PartialCorrelation), `color="#2166ac"`
		if link.PartialCorrelation < 0 {
			look = `color="#b2182b", style=dashed`
		}
		fmt.Fprintf(w, "\t%d -- %d [probability=\"%v\", partial_correlation=\"%v\", penwidth=%.2f, len=%.2f, %s]\n",
			link.A+1, link.B+1, link.Probability, link.PartialCorrelation, 0.3+8*strength, 0.6+1/(1+8*strength), look)
	}
	fmt.Fprintln(w, "}")
}
