package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/spd"
	"github.com/covary-go/covary/table"
)

// endHeadings are the names that edge lists give to their two columns, as table.Key writes them.
var endHeadings = [][2]string{
	{"a", "b"}, {"source", "target"}, {"from", "to"}, {"u", "v"}, {"i", "j"}, {"v1", "v2"},
	{"node1", "node2"}, {"var1", "var2"}, {"variable1", "variable2"},
}

// An edgeList turns the lines of a file into edges.
type edgeList struct {
	variables table.Layout // which finds names as --select does
	edges     []spd.Edge

	started           bool
	ends              [2]int
	width             int
	time, probability int // columns, or -1
	onlyTime          string
}

// readEdges reads a graph over the named variables: two names a line, under an optional header.
// With a header there may be other columns, so one time's output of series graph is a list too.
func readEdges(cmd *cobra.Command, path string, names []string) (*spd.Graph, error) {
	r, err := table.Open(cmd.Context(), path, table.Options{NoHeader: true, Stdin: cmd.InOrStdin()})
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	list := edgeList{variables: table.Layout{Named: true}, ends: [2]int{0, 1}, width: 2, time: -1, probability: -1}
	for _, name := range names {
		list.variables.Columns = append(list.variables.Columns, table.Heading{Name: name})
	}
	if layout := r.Layout(); layout.Named { // the format has a place for names
		if list.started = list.readHeader(layout.Names()); !list.started && len(layout.Columns) != 2 {
			return nil, fmt.Errorf("%s: no columns are named a and b, or source and target (%s)", r.Name(), layout.Describe())
		}
	}
	cells := make([]string, len(r.Layout().Columns))
	fields := make([]table.Field, len(cells))
	for i := range fields {
		fields[i] = table.TextField(i)
	}
	for batch, err := range r.Batches(fields...) {
		if err != nil {
			return nil, err
		}
		for row, line := range batch.Lines {
			for i := range cells {
				cells[i] = batch.Texts[i][row]
			}
			if err := list.add(cells); err != nil {
				return nil, r.ErrorAt(line, -1, err)
			}
		}
	}
	return spd.NewGraph(len(names), list.edges)
}

// readHeader reports whether the cells are a header, and learns the columns from one.
func (l *edgeList) readHeader(cells []string) bool {
	keys := make([]string, len(cells))
	for i, cell := range cells {
		keys[i] = table.Key(cell)
	}
	for _, headings := range endHeadings {
		if a, b := slices.Index(keys, headings[0]), slices.Index(keys, headings[1]); a >= 0 && b >= 0 {
			l.ends, l.width = [2]int{a, b}, len(cells)
			l.time, l.probability = slices.Index(keys, "t"), slices.Index(keys, "probability")
			return true
		}
	}
	return false
}

func (l *edgeList) add(cells []string) error {
	if cells[0] != "" && cells[0][0] == '#' && !slices.Contains(l.variables.Names(), cells[0]) {
		return nil
	}
	edge, err := l.parse(cells)
	if first := !l.started; first {
		// Variables may well be called a and b, so a first line that is an edge is no header.
		if l.started = true; err != nil && !l.namesAVariable(cells) && l.readHeader(cells) {
			return nil
		}
	}
	if err != nil {
		return err
	}
	if l.time >= 0 {
		if l.onlyTime != "" && cells[l.time] != l.onlyTime {
			return errors.New("the list has edges for more than one time (series graph --last gives one)")
		}
		l.onlyTime = cells[l.time]
	}
	if l.probability >= 0 {
		probability, err := strconv.ParseFloat(strings.Replace(cells[l.probability], ",", ".", 1), 64)
		if err != nil || !(probability >= 0 && probability <= 1) {
			return fmt.Errorf("%q is not a probability", cells[l.probability])
		}
		if probability < edgeThreshold {
			return nil
		}
	}
	l.edges = append(l.edges, edge)
	return nil
}

// namesAVariable reports whether a line of two cells has a variable in it, and so is a faulty edge
// rather than a header.
func (l *edgeList) namesAVariable(cells []string) bool {
	return len(cells) == 2 && slices.ContainsFunc(l.variables.Names(), func(name string) bool { return slices.Contains(cells, name) })
}

// edgeThreshold is the probability from which a pair is called an edge.
const edgeThreshold = 0.5

func (l *edgeList) parse(cells []string) (spd.Edge, error) {
	if len(cells) < 2 || cells[l.ends[0]] == "" || cells[l.ends[1]] == "" || strings.Join(cells[l.width:], "") != "" {
		return spd.Edge{}, fmt.Errorf("an edge is two names, not %q", strings.Trim(strings.Join(cells, ","), ","))
	}
	var ends [2]int
	for i, column := range l.ends {
		var err error
		if ends[i], err = l.variables.Find(cells[column]); err != nil {
			return spd.Edge{}, err
		}
	}
	if ends[0] == ends[1] {
		return spd.Edge{}, fmt.Errorf("%q is joined to itself", cells[l.ends[0]])
	}
	return spd.Edge{A: ends[0], B: ends[1]}, nil
}
