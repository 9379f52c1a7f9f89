package fit

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
)

// Settings say how a Run iterates.
type Settings struct {
	// Global gives each field one noise matrix. Otherwise the Solver finds those at the nodes.
	Global bool
	Solver NoiseSolver
	// NoiseWeight is the prior's on the noise at each node, in steps.
	NoiseWeight float64
	// Iterations bounds the passes, and Tolerance is the gain a step that is too small to go on for.
	Iterations int
	Tolerance  float64
}

// The stages of a run, by the updates that it has had.
const (
	heldUpdates   = 3  // labels come from k-means
	globalUpdates = 6  // each field has one noise matrix, and nothing tilts the transitions
	warmUpdates   = 10 // the prior follows the data
	flowPeriod    = 4  // afterwards, the flow is refitted this often
)

// rounding is the fall in the objective that single precision can explain.
const rounding = 1e-6

// maxHalvings is how often a step is halved before it is given up.
const maxHalvings = 8

// A Run is the iterations of one member.
type Run struct {
	Scales *model.Scales
	Settings
	Start *KMeans
	Prior Prior
	// PowerPrior is set in an update.
	PowerPrior *PowerPrior
	// Member is the next to be tried, and Accepted the last that raised the objective.
	Member, Accepted *model.Member
	// Age counts updates, and Passes the passes over the present data.
	Age, Passes int
	// WarmUntil is the age at which the prior is fixed.
	WarmUntil int
	// Objective is the log posterior, a step, of each member accepted since then.
	Objective []float64
	// FlowMoved is whether Member has a new Flow. Once that has lowered the objective, FlowFixed is set.
	FlowMoved, FlowFixed bool
	Halvings             int
	Converged            bool
	// Order lists the run's fields as its estimate numbers them.
	Order []int
}

// newRun begins with fields that are all alike, for the start to tell apart.
func newRun(scales *model.Scales, spec model.Spec, settings Settings, start *KMeans) *Run {
	nodes := spec.Grid.Nodes()
	field := model.Field{Mean: make([]plane.Vec, nodes), Noise: slices.Repeat([]plane.Sym{plane.Diagonal(scales.Diffuse)}, nodes)}
	m := &model.Member{Spec: spec, Transition: slices.Repeat([]float64{1 / float64(spec.Fields)}, nodes*spec.States()*spec.Fields)}
	if spec.Design != nil {
		m.Effects = make([]float64, spec.NumEffects())
	}
	if spec.Autoregressive {
		m.Flow = slices.Repeat(model.Emission{field}, spec.Fields)
	}
	if spec.Student {
		field.InverseFreedom = usualInverseFreedom
	}
	m.Emission = slices.Repeat(model.Emission{field}, spec.Fields)
	return &Run{Scales: scales, Settings: settings, Start: start, Member: m, WarmUntil: warmUpdates}
}

// restart readies a run for other data, which get a short warm-up of their own.
func (r *Run) restart(settings Settings) {
	if r.Accepted != nil && r.Halvings > 0 {
		r.Member = r.Accepted
	}
	*r = Run{Scales: r.Scales, Settings: settings, Start: r.Start, Prior: r.Prior, Member: r.Member, Age: r.Age, WarmUntil: max(r.Age+2, warmUpdates)}
}

func (r *Run) isDone() bool { return r.Converged || r.Passes >= r.Iterations }

func (r *Run) isWarming() bool { return r.Age < r.WarmUntil }

func (r *Run) hasRegimes() bool { return r.Start != nil && r.Start.Clustering == byAcceleration }

func (r *Run) isGlobal() bool { return r.Global || r.Age < globalUpdates }

// best is the member to keep if the run ends now.
func (r *Run) best() *model.Member { return cmp.Or(r.Accepted, r.Member) }

// pass is what the run needs next.
func (r *Run) pass() *Pass {
	_, secondOrder := r.Solver.(Newton)
	// The flow of behavioural states emits no step, and waits for the closing passes.
	flowDue := (r.Age%flowPeriod == 0 || r.isWarming() && r.Age%2 == 1) && !r.Member.Behavioural
	p := &Pass{Member: r.Member, Curvature: secondOrder && !r.isGlobal(), Flow: r.Member.Autoregressive && !r.FlowFixed && flowDue}
	if r.Age < heldUpdates {
		p.Start = r.Start
	}
	return p
}

// logPrior is the rest of the objective, beside the log likelihood.
func (r *Run) logPrior(m *model.Member) float64 {
	return r.Prior.logDensity(m, &r.Settings) + r.PowerPrior.logDensity(m, &r.Prior, &r.Settings) + r.logPriorOfTilts(m)
}

// next takes the totals of pass, and moves on.
func (r *Run) next(t *Totals, threads int) {
	r.Passes++
	if !r.isWarming() {
		objective := (t.LogLikelihood + r.logPrior(r.Member)) / float64(t.Steps)
		earlier := len(r.Objective)
		if earlier > 0 && r.Halvings <= maxHalvings && !(objective > r.Objective[earlier-1]-min(rounding, cmp.Or(r.Tolerance, rounding))) {
			r.backtrack()
			return
		}
		r.Accepted, r.Halvings = r.Member, 0
		r.Objective = append(r.Objective, objective)
		// Two gains are averaged, since one may have been cut short by a halving.
		if r.Tolerance > 0 && earlier >= 2 {
			r.Converged = objective-r.Objective[earlier-2] < 2*r.Tolerance
		}
	}
	if !r.isDone() || r.isWarming() {
		r.Member = r.maximise(t, threads)
		r.FlowMoved = t.Flow.Node != nil
		r.Age++
	}
}

// backtrack answers a fall in the objective. The flow is not fitted to raise it, so that goes back
// first. The rest moved uphill, so a short enough step gains.
func (r *Run) backtrack() {
	tried, next := r.Member, *r.Member
	r.Member = &next
	r.Halvings++
	switch {
	case r.FlowMoved:
		next.Flow = r.Accepted.Flow
		r.FlowMoved, r.FlowFixed = false, true
	case r.Halvings > maxHalvings:
		r.Member = r.Accepted
		r.Converged = r.Tolerance > 0
	default:
		next.Emission = make(model.Emission, tried.Fields)
		for k := range next.Emission {
			next.Emission[k] = halfway(&r.Accepted.Emission[k], &tried.Emission[k])
		}
		next.Transition, next.Effects = slices.Clone(tried.Transition), slices.Clone(tried.Effects)
		average(next.Transition, r.Accepted.Transition)
		average(next.Effects, r.Accepted.Effects)
	}
}

func average(dst, other []float64) {
	floats.Add(dst, other)
	floats.Scale(0.5, dst)
}

// halfway returns the field between f and g, which share their covariates' means.
func halfway(f, g *model.Field) model.Field {
	h := f.Clone()
	for n := range h.Mean {
		h.Mean[n], h.Noise[n] = h.Mean[n].Toward(g.Mean[n], 0.5), h.Noise[n].Toward(g.Noise[n], 0.5)
	}
	for r, column := range g.Autoregression {
		h.Autoregression[r] = h.Autoregression[r].Toward(column, 0.5)
	}
	average(h.ScaleCoefficients[:], g.ScaleCoefficients[:])
	average(h.HeadingCoefficients[:], g.HeadingCoefficients[:])
	average(h.Elongation[:], g.Elongation[:])
	average(h.Switching[:], g.Switching[:])
	h.InverseFreedom = (h.InverseFreedom + g.InverseFreedom) / 2
	return h
}
