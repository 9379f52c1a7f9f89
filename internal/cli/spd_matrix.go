package cli

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/spd"
	"github.com/covary-go/covary/table"
)

// maxMatrixSize keeps one decomposition to seconds.
const maxMatrixSize = 2000

// matrixFlags are the flags that every spd command has.
type matrixFlags struct {
	reading   table.Options
	graphPath string
	tableOutput
}

// A matrixJob is a command's matrices, with their variables in one order.
type matrixJob struct {
	cmd      *cobra.Command
	flags    *matrixFlags
	paths    []string
	matrices []mat.Matrix
	names    []string
	graph    *spd.Graph // nil without --graph
}

// A matrixCheck says what is wrong with a command's i-th matrix.
type matrixCheck func(job *matrixJob, i int) error

func isPoint(job *matrixJob, i int) error {
	if job.graph != nil {
		return job.graph.Check(job.matrices[i])
	}
	return spd.Check(job.matrices[i])
}

func isSymmetric(job *matrixJob, i int) error { return spd.CheckSymmetric(job.matrices[i]) }

// matrixCommand completes cmd as one whose arguments are matrices. If graphUsage is not empty, it
// takes --graph.
func matrixCommand(cmd *cobra.Command, graphUsage string, check matrixCheck, run func(*matrixJob) error) *cobra.Command {
	flags := new(matrixFlags)
	flags.addFlags(cmd)
	choiceFlag(cmd, &flags.reading.Decimal, "decimal", "the decimal mark, `auto|point|comma`")
	cmd.Flags().StringVar(&flags.reading.Sheet, "sheet", "", "the sheet of a workbook (default: the first)")
	if graphUsage != "" {
		cmd.Flags().StringVar(&flags.graphPath, "graph", "", graphUsage)
	}
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		job := &matrixJob{cmd: cmd, flags: flags, paths: paths}
		if err := job.read(); err != nil {
			return err
		}
		for i, path := range paths {
			if err := check(job, i); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		return run(job)
	}
	return cmd
}

func (job *matrixJob) read() (err error) {
	namedBy := ""
	for _, path := range job.paths {
		m, names, err := readMatrix(job.cmd, path, job.flags.reading)
		if err != nil {
			return err
		}
		if len(job.matrices) > 0 && len(names) != len(job.names) {
			return fmt.Errorf("%s has %d variables, and %s has %d", job.paths[0], len(job.names), path, len(names))
		}
		switch order, missing := placesOf(job.names, names); {
		case order != nil:
			m = permuted(m, order, order)
		case areCounters(job.names):
			job.names, namedBy = names, path
		case !areCounters(names):
			return fmt.Errorf("%s has no variable named %q, which %s has", path, missing, namedBy)
		}
		job.matrices = append(job.matrices, m)
	}
	if job.cmd.Flags().Changed("graph") {
		job.graph, err = readEdges(job.cmd, job.flags.graphPath, job.names)
	}
	return err
}

// readMatrix reads a square matrix. Variables that have no names are numbered from one.
func readMatrix(cmd *cobra.Command, path string, options table.Options) (*mat.Dense, []string, error) {
	options.Stdin = cmd.InOrStdin()
	r, err := table.Open(cmd.Context(), path, options)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = r.Close() }()
	if len(r.Layout().Columns) > maxMatrixSize+1 {
		return nil, nil, fmt.Errorf("%s: the matrix has more than the limit of %d variables", r.Name(), maxMatrixSize)
	}
	read, err := r.Matrix()
	if err != nil {
		return nil, nil, err
	}
	for _, note := range r.Notes() {
		notef(cmd, "%s", note)
	}
	if read.Rows != read.Columns {
		return nil, nil, fmt.Errorf("%s: %w: it is %d by %d", r.Name(), spd.ErrNotSquare, read.Rows, read.Columns)
	}
	m, names := mat.NewDense(read.Rows, read.Columns, read.Values), read.ColumnNames
	if names == nil || areCounters(names) && read.RowNames != nil && !areCounters(read.RowNames) {
		names = read.RowNames
	}
	if names == nil {
		names = counters(1, read.Rows)
	}
	if _, err := strconv.ParseFloat(names[0], 64); err == nil && !areCounters(names) {
		notef(cmd, "%s: taking the numbers %s and so on as names, since the first cell is not a number", r.Name(), names[0])
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, nil, fmt.Errorf("%s: two variables are named %q", r.Name(), name)
		}
	}
	if rows, _ := placesOf(names, read.RowNames); rows != nil {
		columns, _ := placesOf(names, names)
		m = permuted(m, rows, columns)
	}
	return m, names, nil
}

func counters(first, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(first + i)
	}
	return names
}

// areCounters reports whether names only number the variables, and so say nothing of which is which.
func areCounters(names []string) bool {
	return slices.Equal(names, counters(0, len(names))) || slices.Equal(names, counters(1, len(names)))
}

// placesOf returns where each of the wanted names is, or else nil and one that is missing.
func placesOf(wanted, names []string) (places []int, missing string) {
	for _, name := range wanted {
		place := slices.Index(names, name)
		if place < 0 {
			return nil, name
		}
		places = append(places, place)
	}
	return places, ""
}

func permuted(m *mat.Dense, rows, columns []int) *mat.Dense {
	result := mat.NewDense(len(rows), len(columns), nil)
	for i, row := range rows {
		for j, column := range columns {
			result.Set(i, j, m.At(row, column))
		}
	}
	return result
}

// answer writes a result with its variables' names, unless there was an error.
func (job *matrixJob) answer(m *mat.SymDense, err error) error {
	if err != nil {
		return err
	}
	corner := "variable"
	for slices.Contains(job.names, corner) {
		corner += "_"
	}
	columns := append([]table.Column{table.Text(corner)}, table.Numbers(job.names...)...)
	return job.flags.write(job.cmd, columns, func(w *table.Writer) error {
		for i, name := range job.names {
			w.Text(name)
			w.Numbers(mat.Row(nil, i, m)...)
			if err := w.EndRow(); err != nil {
				return err
			}
		}
		return nil
	})
}
