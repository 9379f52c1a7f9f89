package fit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/motion/scaling"
)

// A Request describes the fit to make.
type Request struct {
	Settings
	// The size, the Members, the Iterations and MaxGap are chosen where they are zero.
	model.Size
	Members                 int
	MaxGap                  float64
	Autoregressive, Student bool
	// Behavioural asks for states in place of fields.
	Behavioural bool
	// Covariates names those of the Design, and Zone is as for exogenous.ParseClock.
	Covariates []string
	Zone       string
	Seed       uint64
}

// Equal reports whether two ask for the same fit.
func (q Request) Equal(other Request) bool {
	same := slices.Equal(q.Covariates, other.Covariates)
	q.Covariates, other.Covariates = nil, nil
	return same && reflect.DeepEqual(q, other)
}

// A Remote is tracks that lie on other machines, which fit them and give back the model's file.
type Remote interface {
	Fit(context.Context, Request) (io.Reader, error)
}

// A Fitting is a fit whose size has been chosen and whose members have warmed up. It is plain data.
type Fitting struct {
	Sample *sampling.Sample
	Trials model.Trials
	*Driver
}

// A starter does the work on the sample.
type starter struct {
	Request
	scales  *model.Scales
	sample  *sampling.Sample
	threads int
}

// Begin does all the work whose cost does not grow with the tracks. It calls tried after each round
// of trying sizes.
func Begin(ctx context.Context, sample *sampling.Sample, q Request, threads int, tried func()) (*Fitting, error) {
	scales, err := scaling.Estimate(sample, q.MaxGap)
	if err != nil {
		return nil, err
	}
	s := &starter{q, scales, sample, threads}
	design, err := s.learnDesign()
	if err != nil {
		return nil, err
	}
	f := &Fitting{Sample: sample}
	if q.Behavioural {
		f.Driver, err = s.startStates(ctx, design, tried)
	} else {
		f.Driver, f.Trials, err = s.startFields(ctx, design, tried)
	}
	if err != nil {
		return nil, err
	}
	f.WarmStart(sample.Steps)
	return f, nil
}

// learnDesign is nil for fields with no covariates.
func (s *starter) learnDesign() (*exogenous.Design, error) {
	if len(s.Covariates) == 0 && !s.Behavioural {
		return nil, nil
	}
	if i := slices.IndexFunc(s.Covariates, func(name string) bool { return !exogenous.KindOf(name).IsColumn() }); i >= 0 && !s.scales.Frame.Dated {
		return nil, fmt.Errorf("the covariate %q comes from dates, and the tracks' times are plain numbers", s.Covariates[i])
	}
	clock, err := exogenous.ParseClock(s.Zone, s.scales.Frame.Geographic)
	if err != nil {
		return nil, err
	}
	steps := func(yield func(exogenous.Observation) bool) {
		for _, piece := range s.sample.Pieces {
			for step := range s.scales.ValidSteps(piece.Points) {
				from := piece.Points[step.Point-1]
				if !yield(exogenous.Observation{Columns: piece.Covariates, Setting: exogenous.Setting{Time: from.T, Longitude: from.X, LogInterval: step.LogInterval()}}) {
					return
				}
			}
		}
	}
	return exogenous.Learn(s.Covariates, s.Behavioural && s.scales.Uneven, clock, steps)
}

// startFields chooses their size and terms with no covariates, and returns the driver of the final fit.
func (s *starter) startFields(ctx context.Context, design *exogenous.Design, tried func()) (*Driver, model.Trials, error) {
	// Restarts differ less, and cost more, the more data there is.
	if s.sample.Steps > 1<<20 {
		s.Members = cmp.Or(s.Members, 1)
	}
	s.Members = cmp.Or(s.Members, 4)
	c := s.newChooser(tried)
	size, trials, err := c.chooseSize(ctx)
	if err != nil {
		return nil, trials, err
	}
	// Either kind of start can stick in a local optimum, so a single member is the better of both.
	chosen, err := c.chooseTerms(ctx, size, max(s.Members, 2))
	if err != nil {
		return nil, trials, err
	}
	chosen.spec.Design = design
	d, err := s.start(ctx, chosen)
	return d, trials, err
}

// IterationsFor is the default limit on the final fit. Many fields, or many steps, make a pass dear,
// and past this many the held-out score has little left to gain.
func IterationsFor(fields, steps int) int {
	const fewest, most = 10, 40
	return min(max(min(320/fields, 40_000_000/steps), fewest), most)
}

// iterations is the limit on the final fit of a spec. The heading terms gain for longer, so with them a
// small scene, whose passes are cheap, gets more.
func (s *starter) iterations(spec *model.Spec) int {
	const cheapSteps, most = 1_000_000, 30
	limit := IterationsFor(spec.Fields, s.sample.Steps)
	if spec.Heading {
		limit = max(limit, min(cheapSteps/s.sample.Steps, most))
	}
	return cmp.Or(s.Iterations, limit)
}

// A candidate is a spec, and how each of its runs starts.
type candidate struct {
	spec   model.Spec
	starts []Clustering
}

// isotropic has no heading terms, and runs that start from routes and from velocities in turn.
func (s *starter) isotropic(size model.Size, runs int) candidate {
	c := candidate{spec: model.Spec{Grid: s.scales.Grid(size.Nodes), Fields: size.Fields, Autoregressive: s.Autoregressive, Timed: s.scales.Uneven, Student: s.Student}}
	for i := range runs {
		c.starts = append(c.starts, Clustering{Routes: i%2 == 0})
	}
	return c
}

// startSteps is about how many the members warm up on.
const startSteps = 25000

// start returns the driver of the final fit, with members that have warmed up on part of the sample.
func (s *starter) start(ctx context.Context, c candidate) (*Driver, error) {
	pieces := s.sample.Leading(max(startSteps, 16*c.spec.Grid.Nodes())).Pieces
	d, data, err := s.warmUp(ctx, c, pieces, s.Solver, warmUpdates+2)
	if err == nil && s.Members == 1 {
		err = d.keepLikeliest(ctx, data)
	}
	if err != nil {
		return nil, err
	}
	settings := s.Settings
	settings.Iterations = s.iterations(&c.spec)
	localFlow := wantsLocalFlow(s.scales, d.Runs[0].best(), s.sample)
	for _, r := range d.Runs {
		r.restart(settings)
		member := *r.Member
		member.LocalFlow = localFlow
		r.Member = &member
	}
	return d, nil
}

// warmUp iterates a candidate's runs.
func (s *starter) warmUp(ctx context.Context, c candidate, pieces []sampling.Piece, solver NoiseSolver, iterations int) (*Driver, Data, error) {
	data, err := Load[float32](ctx, s.scales, &c.spec, pieces, s.threads)
	if err != nil || len(data.Chunks) == 0 {
		return nil, nil, cmp.Or(err, model.ErrNoSteps)
	}
	settings := Settings{Global: s.Global, Solver: solver, NoiseWeight: s.NoiseWeight, Iterations: iterations}
	d := &Driver{Runs: make([]*Run, len(c.starts))}
	eachRun(d.Runs, s.threads, func(i, _ int) {
		start := newKMeans(data, s.scales, &c.spec, c.starts[i], rand.New(rand.NewPCG(s.Seed, uint64(i))))
		d.Runs[i] = newRun(s.scales, c.spec, settings, start)
	})
	return d, data, d.iterate(ctx, data, s.threads)
}

// keepLikeliest drops all runs but the one that gives the data the highest likelihood.
func (d *Driver) keepLikeliest(ctx context.Context, data Data) error {
	passes := make([]*Pass, len(d.Runs))
	for i, r := range d.Runs {
		passes[i] = &Pass{Member: r.best(), ScoreOnly: true}
	}
	totals, err := data.Sum(ctx, passes)
	if err != nil {
		return err
	}
	best := 0
	for i, t := range totals {
		if t.LogLikelihood > totals[best].LogLikelihood {
			best = i
		}
	}
	d.Runs = []*Run{d.Runs[best]}
	return nil
}
