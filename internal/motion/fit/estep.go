// Package fit estimates the motion model by generalised expectation-maximisation (Baum-Welch), to the
// mode of its posterior.
//
// A fit is a sequence of passes. A Pass is the E step, which folds the batches of some Data into Totals,
// the sufficient statistics. A Run's M step turns Totals into its next Pass, and a Driver holds the Runs
// of a fit. All are plain data, so they can be saved or sent elsewhere.
package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/simd"
)

// A Pass asks for the sufficient statistics of some data under a member.
type Pass struct {
	Member *model.Member
	// ScoreOnly asks for the likelihood alone.
	ScoreOnly bool
	// Flow asks for the statistics of the member's Flow too, Curvature for the second derivatives by the
	// noise, and Binned for the moments of the velocities in the grid's bins.
	Flow, Curvature, Binned bool
	// Start, if set, labels the steps in place of the member.
	Start *KMeans
	// Stride, if over one, asks for only the chunks whose numbers are its multiples.
	Stride int
}

// Totals are the sufficient statistics of a Pass. Those of two sets of steps add.
type Totals struct {
	Steps int
	// LogLikelihood is of the velocities, in the model's units.
	LogLikelihood  float64
	Emission, Flow kernel.Statistics
	// Transitions is indexed as the member's. Times those, it is the expected number of each.
	Transitions []float64
	Switching   kernel.SwitchingStatistics
	// Curvature is indexed by field, node and stencil entry.
	Curvature []kernel.Curvature
	// Binned holds binSums for each bin.
	Binned []float64
}

// NewTotals returns the totals of no steps.
func NewTotals(p *Pass) *Totals {
	if p.ScoreOnly {
		return new(Totals)
	}
	t := &Totals{Emission: kernel.NewStatistics(&p.Member.Spec), Transitions: make([]float64, len(p.Member.Transition))}
	if p.Flow {
		t.Flow = kernel.NewStatistics(&model.Spec{Grid: p.Member.Grid, Fields: p.Member.Fields})
	}
	t.Switching = kernel.NewSwitchingStatistics(p.Member)
	t.Curvature, t.Binned = p.newExtras()
	return t
}

// newExtras returns zeros for those of the statistics that are summed in double precision from the start.
func (p *Pass) newExtras() (curvature []kernel.Curvature, binned []float64) {
	if p.Curvature {
		curvature = make([]kernel.Curvature, p.Member.Fields*p.Member.Grid.Nodes()*kernel.StencilEntries)
	}
	if p.Binned {
		binned = make([]float64, model.BinsOf(&p.Member.Grid).Len()*binSums)
	}
	return curvature, binned
}

// Add adds other totals of the same pass to t.
func (t *Totals) Add(other *Totals) {
	t.Steps += other.Steps
	t.LogLikelihood += other.LogLikelihood
	t.Emission.Add(other.Emission)
	t.Flow.Add(other.Flow)
	floats.Add(t.Transitions, other.Transitions)
	t.Switching.Add(other.Switching)
	t.addExtras(other.Curvature, other.Binned)
}

func (t *Totals) addExtras(curvature []kernel.Curvature, binned []float64) {
	for i := range t.Curvature {
		t.Curvature[i].Add(&curvature[i], 1)
	}
	floats.Add(t.Binned, binned)
}

// A packedPass is ready for the kernels. Threads share it.
type packedPass[F simd.Float] struct {
	*Pass
	member *kernel.Packed[F]
	flow   *kernel.Emission[F]
}

func packPass[F simd.Float](pass *Pass) *packedPass[F] {
	p := &packedPass[F]{Pass: pass, member: kernel.Pack[F](pass.Member)}
	if pass.Flow {
		p.flow = p.member.PackEmission(flowToSum(pass.Member), model.Spec{})
	}
	return p
}

// A worker sums chunks on one thread.
type worker[F simd.Float] struct {
	chain          kernel.Chain[F]
	emission, flow kernel.Sums[F]
	transitions    kernel.Counts[F]
	binned         []float64
	steps          int
	logLikelihood  float64
}

// sum is the E step on a chunk. The result stays in w until drain.
func (w *worker[F]) sum(p *packedPass[F], chunk kernel.Chunk[F]) {
	w.steps, w.logLikelihood = 0, 0
	w.emission.Curvature, w.binned = p.newExtras()
	simd.WithoutDenormals(func() {
		for i := range chunk {
			w.sumBatch(p, &chunk[i])
		}
	})
}

func (w *worker[F]) sumBatch(p *packedPass[F], b *kernel.Batch[F]) {
	c, g := &w.chain, &p.Member.Grid
	c.Emit(p.member, b)
	if p.Start != nil {
		holdLabels(c, b, g, p.Start)
	}
	c.Forward()
	total := -math.Log(2*math.Pi) * float64(b.Len())
	for _, logDensity := range c.LogDensities() {
		total += float64(logDensity)
	}
	w.steps += b.Len()
	w.logLikelihood += total
	if p.ScoreOnly {
		return
	}
	c.Backward()
	c.Count(&w.transitions)
	c.Sum(&w.emission)
	if p.Binned {
		addToBins(w.binned, b, g)
	}
	if p.Flow {
		if p.Member.Timed {
			weighByDuration(c, b)
		}
		c.SumUnder(&w.flow, p.flow, 0)
	}
}

// drain moves the worker's sums to the totals.
func (w *worker[F]) drain(p *Pass, t *Totals) {
	t.Steps += w.steps
	t.LogLikelihood += w.logLikelihood
	if p.ScoreOnly || w.steps == 0 {
		return
	}
	w.emission.Drain(t.Emission)
	if p.Flow {
		w.flow.Drain(t.Flow)
	}
	w.transitions.Drain(t.Transitions, t.Switching)
	t.addExtras(w.emission.Curvature, w.binned)
}
