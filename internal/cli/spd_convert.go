package cli

import (
	"math"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/enum"
	"github.com/covary-go/covary/spd"
)

func init() {
	register(spdGroup, newSPDNearest)
	register(spdGroup, newSPDConvert)
	register(spdGroup, newSPDSelect)
}

func newSPDNearest() *cobra.Command {
	var options spd.NearestOptions
	cmd := &cobra.Command{
		Use:     "nearest A",
		Short:   "Repair a symmetric matrix: find the nearest positive definite one",
		Example: "  covary spd nearest pairwise.csv --floor 0.01",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().Float64Var(&options.Floor, "floor", 0, "the least eigenvalue (default: just positive)")
	cmd.Flags().BoolVar(&options.Correlation, "correlation", false, "have ones on the diagonal (default: if A has)")
	return matrixCommand(cmd, withinGraph, isSymmetric, func(job *matrixJob) error {
		if !cmd.Flags().Changed("correlation") && hasUnitDiagonal(job.matrices[0]) {
			options.Correlation = true
			notef(cmd, "Keeping the ones on the diagonal; --correlation=false lets them change.")
		}
		options.Graph = job.graph
		return job.answer(spd.Nearest(cmd.Context(), job.matrices[0], options))
	})
}

func hasUnitDiagonal(m mat.Matrix) bool {
	d, _ := m.Dims()
	for i := range d {
		if math.Abs(m.At(i, i)-1) > 1e-6 {
			return false
		}
	}
	return true
}

// A matrixForm is one of the ways to write a Gaussian's dependence.
type matrixForm int

const (
	covarianceForm matrixForm = iota
	correlationForm
	precisionForm
	partialForm
)

var matrixFormNames = enum.Names[matrixForm]{"cov", "corr", "precision", "partial"}

func (f matrixForm) MarshalText() ([]byte, error) { return matrixFormNames.Marshal(f) }

func (f *matrixForm) UnmarshalText(text []byte) error { return matrixFormNames.Unmarshal(f, text) }

func (f matrixForm) isInverse() bool { return f == precisionForm || f == partialForm }

func (f matrixForm) hasUnits() bool { return f == covarianceForm || f == precisionForm }

// of writes a covariance, or a precision if the form is an inverse one, in this form.
func (f matrixForm) of(m *mat.SymDense) (result *mat.SymDense, err error) {
	switch f {
	case correlationForm:
		result, _, err = spd.Correlation(m)
	case partialForm:
		result, _, err = spd.PartialCorrelation(m)
	default:
		result, err = m, spd.Check(m)
	}
	return result, err
}

func newSPDConvert() *cobra.Command {
	from, to := covarianceForm, correlationForm
	cmd := &cobra.Command{
		Use:     "convert A",
		Short:   "Convert between covariance, correlation, precision and partial correlation",
		Example: "  covary spd convert covariance.csv --to partial",
		Args:    cobra.ExactArgs(1),
		PreRunE: func(*cobra.Command, []string) error {
			if to.hasUnits() && !from.hasUnits() {
				return usagef("correlations have no units, so they convert only --to corr or --to partial")
			}
			return nil
		},
	}
	choiceFlag(cmd, &from, "from", "what A is, `cov|corr|precision|partial`")
	choiceFlag(cmd, &to, "to", "what to give, `cov|corr|precision|partial`")
	check := func(job *matrixJob, i int) error {
		if from == partialForm {
			return isSymmetric(job, i)
		}
		return isPoint(job, i)
	}
	return matrixCommand(cmd, "", check, func(job *matrixJob) (err error) {
		d := len(job.names)
		m := mat.NewSymDense(d, mat.DenseCopyOf(job.matrices[0]).RawMatrix().Data)
		if from == partialForm {
			m, err = spd.Precision(m, slices.Repeat([]float64{1}, d))
		}
		if err == nil && from.isInverse() != to.isInverse() {
			m, err = spd.Inverse(m)
		}
		if err != nil {
			return err
		}
		return job.answer(to.of(m))
	})
}

func newSPDSelect() *cobra.Command {
	var to matrixForm
	cmd := &cobra.Command{
		Use:     "select COVARIANCE --graph EDGES",
		Short:   "Fit a covariance to a graph: keep it on the edges, and zero its inverse elsewhere",
		Example: "  covary spd select sample.csv --graph edges.csv --to precision",
		Args:    cobra.ExactArgs(1),
	}
	choiceFlag(cmd, &to, "to", "what to give, `cov|corr|precision|partial`")
	check := func(job *matrixJob, i int) error { return spd.Check(job.matrices[i]) }
	matrixCommand(cmd, "the file `EDGES` of pairs that depend on each other directly", check, func(job *matrixJob) error {
		covariance, precision, err := job.graph.Select(job.matrices[0])
		if err != nil {
			return err
		}
		if to.isInverse() {
			return job.answer(to.of(precision))
		}
		return job.answer(to.of(covariance))
	})
	cobra.CheckErr(cmd.MarkFlagRequired("graph"))
	return cmd
}
