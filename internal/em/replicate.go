package em

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/plane"
)

// Redundancy says how many steps at a node tell as much as one independent step would. Steps along
// a track resemble each other, so it is mostly over one.
type Redundancy struct {
	// Map is for the mean of all traffic on the map. With covariance C and support s, that has the
	// sampling covariance C^1/2 Map C^1/2 / s.
	Map plane.Sym
	// Mean and Spread are for the moments of the census in the node's window.
	Mean, Spread float64
}

func (r Redundancy) toward(other Redundancy, share float64) Redundancy {
	return Redundancy{r.Map.Toward(other.Map, share), r.Mean + share*(other.Mean-r.Mean), r.Spread + share*(other.Spread-r.Spread)}
}

// MeanError is the sampling covariance of the mean of all traffic. No mean is less sure than one step.
func (r Redundancy) MeanError(all Moments) plane.Sym {
	return all.Spread.Root().Around(r.Map).Scale(1 / max(all.Count, r.Map.Trace()/2))
}

// A replicate is what some of a sample's steps say of each node.
type replicate struct{ mapped, windows []Moments }

// replicates is the number of groups in the jackknife.
const replicates = 12

// Replicate sets a result's Redundancy by a jackknife: it deals the sample's tracks into groups,
// and refits the map without each group in turn. Whole tracks go in or out together, so it holds for
// any autocorrelation along them.
func Replicate(ctx context.Context, scene *Scene, sample *Sample, r *Result, threads int) error {
	var groups [replicates][]Piece
	var all []Piece
	_, steps := leading(sample.Pieces, math.MaxInt)
	for _, piece := range sample.Pieces {
		// Where tracks are few, their stretches stand in for them.
		for stretch := range Pieces(piece, max(steps/(2*replicates), 8)) {
			groups[len(all)%replicates], all = append(groups[len(all)%replicates], stretch), append(all, stretch)
		}
	}
	data := &Memory[float32]{Summer: Summer[float32]{Threads: threads}}
	var ends [replicates + 1]int
	for g, pieces := range groups {
		laid, err := Load[float32](ctx, scene, r.Grid, asTracks(pieces), threads)
		if err != nil {
			return err
		}
		data.Chunks = append(data.Chunks, laid.Chunks...)
		ends[g+1] = len(data.Chunks)
	}
	chunks, passes := data.Chunks, []*Pass{{Member: &r.Member, Flow: r.Memory, Census: true}}
	whole, err := data.Sum(ctx, passes)
	if err != nil {
		return err
	}
	// The sample stands for all the data, against which the prior is that much weaker.
	weight := max(float64(sample.Steps)/float64(max(steps, 1)), 1)
	var left []replicate
	for g := range groups {
		data.Chunks = chunks[ends[g]:ends[g+1]]
		part, err := data.Sum(ctx, passes)
		if err != nil {
			return err
		}
		left = append(left, r.without(scene, whole[0], part[0], weight, threads))
	}
	r.Redundancy = r.redundancy(scene, left)
	return nil
}

// without refits the means of the map to whole less part, under the same labels. It uses part up.
func (r *Result) without(scene *Scene, whole, part *Totals, weight float64, threads int) replicate {
	all, rest := whole.Law, part.Law
	if r.Memory {
		all, rest = whole.Flow, part.Flow
	}
	floats.Scale(weight, floats.SubTo(rest.Node, all.Node, rest.Node))
	sums, run := rest.byField(), &Run{Scene: scene, Member: &r.Member}
	law := run.eachField(r.Map(), sums, newFieldPriors(scene, r.Map(), all.byField()), threads, func(s *fieldStep, _ int, scratch *systems) {
		s.fitMean(scratch, false)
	})
	mapped := make([]Moments, r.Grid.Nodes())
	for k, field := range law {
		for n, mean := range field.Mean {
			mapped[n].Add(Moments{Count: sums[k].node[n].support() / weight, Mean: mean})
		}
	}
	return replicate{mapped, newCensus(floats.SubTo(part.Census, whole.Census, part.Census)).windows(&r.Grid)}
}

// scatter returns what the replicates of one node agree on, the jackknife's covariance of its mean,
// and its degrees of freedom: about how many groups share the node's steps, less one.
func scatter(left []Moments) (whole Moments, meanError plane.Sym, freedom float64) {
	var means Moments
	for _, m := range left {
		whole.Add(m)
		if m.Count > 1e-3 {
			means.Add(Moments{Count: 1, Mean: m.Mean})
		}
	}
	if whole.Count /= replicates - 1; whole.Count < 1 {
		return whole, meanError, 0
	}
	squares := 0.0
	for _, m := range left {
		squares += math.Pow(1-m.Count/whole.Count, 2)
	}
	return whole, means.Spread.Scale(replicates - 1), max(1/squares-1, 0)
}

func (r *Result) redundancy(scene *Scene, left []replicate) []Redundancy {
	nodes, floor := r.Grid.Nodes(), plane.Diagonal(scene.Floor)
	own, mapFreedom, windowFreedom := make([]Redundancy, nodes), make([]float64, nodes), make([]float64, nodes)
	for n := range own {
		var mapped, windows [replicates]Moments
		for g := range left {
			mapped[g], windows[g] = left[g].mapped[n], left[g].windows[n]
		}
		var all Moments
		for k := range r.Fields {
			all.Add(r.Flux(scene, k, n))
		}
		if whole, meanError, freedom := scatter(mapped[:]); freedom > 0 && all.Count > 0 {
			own[n].Map, mapFreedom[n] = all.Spread.Root().Inverse().Around(meanError).Scale(whole.Count), freedom
		}
		if whole, meanError, freedom := scatter(windows[:]); freedom > 0 {
			spread := whole.Spread.Add(floor)
			own[n].Mean, windowFreedom[n] = spread.Inverse().Dot(meanError)/2*whole.Count, freedom
			// Over s independent Gaussian steps, the squared distance to the truth averages 6/s.
			for _, m := range windows {
				own[n].Spread += math.Pow(spread.Distance(m.Spread.Add(floor)), 2) * (replicates - 1) / replicates * whole.Count / 6
			}
		}
	}
	result, ofWindows := steady(&r.Grid, own, mapFreedom), steady(&r.Grid, own, windowFreedom)
	for n := range result {
		// One stray track can set a window's spread, which its neighbours would not show.
		result[n].Mean, result[n].Spread = max(ofWindows[n].Mean, 1), max(ofWindows[n].Spread, own[n].Spread, 1)
	}
	return result
}

// steady averages each node's estimate with its neighbours' and the scene's, by their freedom.
func steady(g *grid.Grid, own []Redundancy, freedom []float64) []Redundancy {
	const neighbourWeight, sceneWeight = 0.25, 3.0
	scene, total := Redundancy{plane.Diagonal(1), 1, 1}, 1e-3
	for n, weight := range freedom {
		total += weight
		scene = scene.toward(own[n], weight/total)
	}
	result := make([]Redundancy, len(own))
	for n := range result {
		result[n], total = scene, sceneWeight
		for m := range g.Around(n) {
			weight := freedom[m]
			if m != n {
				weight *= neighbourWeight
			}
			total += weight
			result[n] = result[n].toward(own[m], weight/total)
		}
	}
	return result
}
