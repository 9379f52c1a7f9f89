package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

func init() { register(motionGroup, newMotionDiffusivity) }

// A diffusivityJob holds the command's flags.
type diffusivityJob struct {
	modelJob
	origin      *track.Box
	maxLag, lag track.Span
	byNode      bool
	grid        int
}

func newMotionDiffusivity() *cobra.Command {
	var j diffusivityJob
	cmd := &cobra.Command{
		Use:   "diffusivity MODEL TRACKS...",
		Short: "Give the diffusivity tensor about the mean flow, against lag or by place",
		Example: "  covary motion diffusivity model.json drifters.csv --max-lag 30d\n" +
			"  covary motion diffusivity model.json drifters.csv --map -o mixing.geojson",
	}
	flags := cmd.Flags()
	spanFlag(cmd, &j.maxLag, "max-lag", "`SPAN` of the longest lag (default: what a quarter of the steps can be followed for)")
	flags.Func("origin", "count only steps that start within `WEST,SOUTH,EAST,NORTH`, but follow their tracks anywhere", func(text string) (err error) {
		j.origin, err = track.ParseBox(text)
		return err
	})
	flags.BoolVar(&j.byNode, "map", false, "give a row for each node, at one lag")
	spanFlag(cmd, &j.lag, "lag", "`SPAN` of the map's lag (default: where the diffusivity of all the tracks levels off)")
	flags.IntVar(&j.grid, "grid", 0, "the map's nodes along the scene's longer side (default: the model's)")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case j.byNode && (j.origin != nil || j.maxLag.Value != 0):
			return usagef("--map covers the whole scene at one lag: give --lag, and neither --origin nor --max-lag")
		case !j.byNode && (j.grid != 0 || j.lag.Value != 0):
			return usagef("--lag and --grid are for --map")
		}
		return nil
	}
	return j.command(cmd, func(model *motion.Model, data *trackData) error {
		if j.byNode {
			return j.writeMap(cmd, model, data)
		}
		return j.writeLags(cmd, model, data)
	})
}

func (j *diffusivityJob) writeLags(cmd *cobra.Command, model *motion.Model, data *trackData) error {
	maxLag, err := data.report.Duration(j.maxLag)
	if err != nil {
		return err
	}
	d, err := model.Diffusivity(cmd.Context(), data.source, motion.DiffusivityOptions{MaxLag: maxLag, Origin: j.origin, Threads: j.threads})
	if err != nil {
		return err
	}
	notePlateau(cmd, d, model, data.report)
	return writeAll(cmd, &j.out, slices.Concat(lagColumns, []table.Column{table.Integer("plateau")}, unitColumns), func(w *rowWriter) {
		for i := range d.Lags {
			w.lag(&d.Lags[i])
			w.bit(i == d.Plateau)
			w.end(model.Units())
		}
	})
}

func (j *diffusivityJob) writeMap(cmd *cobra.Command, model *motion.Model, data *trackData) error {
	lag, err := data.report.Duration(j.lag)
	if err != nil {
		return err
	}
	m, err := model.DiffusivityMap(cmd.Context(), data.source, motion.DiffusivityMapOptions{Lag: lag, Grid: j.grid, Threads: j.threads})
	if err != nil {
		return err
	}
	if lag == 0 {
		notePlateau(cmd, m.Overall, model, data.report)
		notef(cmd, "the map is at a lag of %v; --lag gives another", data.report.Span(m.Overall.Lags[m.Lag].Lag))
	}
	columns := slices.Concat(placeColumns(m.Frame), lagColumns, []table.Column{table.Number("tracks"), table.Integer("no_data")}, unitColumns)
	return writeAll(cmd, &j.out, columns, func(w *rowWriter) {
		for _, n := range m.Nodes {
			w.Numbers(n.X, n.Y)
			w.lag(&n.Lag)
			w.Numbers(n.Tracks)
			w.bit(!n.HasData())
			w.end(model.Units())
		}
	})
}

func notePlateau(cmd *cobra.Command, d *motion.Diffusivity, model *motion.Model, report *track.Report) {
	if d.Plateau < 0 {
		notef(cmd, "the diffusivity is not seen to level off by a lag of %v", report.Span(d.Lags[len(d.Lags)-1].Lag))
		return
	}
	l := d.Lags[d.Plateau]
	length, time := model.Units()
	notef(cmd, "the diffusivity is %.4g +- %.2g %s^2/%s where it levels off, at a lag of %v; the integral time scale is %v",
		l.Scalar(), l.ScalarError, length, time, report.Span(l.Lag), report.Span(l.TimeScale))
}

var lagColumns = append(table.Numbers("lag", "k", "kxx", "kxy", "kyy", "major", "minor", "angle", "se_k", "se_kxx", "se_kxy", "se_kyy", "time_scale"), table.Integer("steps"))

// lag writes the cells of lagColumns.
func (w *rowWriter) lag(l *motion.Lag) {
	w.Numbers(l.Lag, l.Scalar(), l.Tensor.XX, l.Tensor.XY, l.Tensor.YY)
	w.Numbers(l.Tensor.Principal())
	w.Numbers(l.ScalarError, l.Error.XX, l.Error.XY, l.Error.YY, l.TimeScale)
	w.Integer(l.Steps)
}
