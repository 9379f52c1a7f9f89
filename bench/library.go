//go:build unix

package main

import (
	"bytes"
	"context"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
	"github.com/covary-go/covary/series/session"
	"github.com/covary-go/covary/spd"
	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
	"github.com/covary-go/covary/track/spool"
)

var ctx = context.Background()

// A library case is named for its function. Its time leaves out the setting up of its inputs, and
// its peak memory does not.
func libraryCases() []benchCase {
	return slices.Concat(readingCalls(), motionCalls(), arrivalCalls(), seriesCalls(), spdCalls())
}

func (s shape) library(name, inputs string, call func(inputs []string) func() error) benchCase {
	c := s.command(name, inputs)
	c.call = call
	return c
}

func failure[T any](_ T, err error) error { return err }

func drain[T any](results iter.Seq2[T, error]) error {
	return seq.Each(results, func(T) error { return nil })
}

func readingCalls() []benchCase {
	onFile := func(s shape, name string, call func(paths []string) error) benchCase {
		return s.library(name, "@", func(paths []string) func() error { return func() error { return call(paths) } })
	}
	numbers := func(r *table.Reader) error { return drain(r.Batches(table.NumberField(3), table.NumberField(4))) }
	return []benchCase{
		onFile(manyTracks, "table.Open", func(paths []string) error { return numbers(must(table.Open(ctx, paths[0], table.Options{}))) }),
		onFile(manyTracks, "table.NewReader", func(paths []string) error {
			return numbers(must(table.NewReader(ctx, paths[0], must(os.Open(paths[0])), table.Options{})))
		}),
		onFile(manyTracks, "track.Open", func(paths []string) error { return drain(must(track.Open(ctx, paths, track.ReadOptions{})).All()) }),
		onFile(manyTracks, "track.Read", func(paths []string) error {
			_, _, err := track.Read(ctx, paths, track.ReadOptions{})
			return err
		}),
		manyTracks.library("track.ReadChanges", "@", func(paths []string) func() error {
			options := track.ReadOptions{Keep: []string{"class"}}
			_, report, err := track.Read(ctx, paths, options)
			check(err)
			return func() error { return failure(track.ReadChanges(ctx, paths, options, report)) }
		}),
		onFile(manyTracks, "spool.Read", func(paths []string) error {
			_, _, err := spool.Read(ctx, paths, track.ReadOptions{}, spool.Options{Dir: "."})
			return err
		}),
		onFile(market, "panel.Open", func(paths []string) error { return drain(must(panel.Open(ctx, paths, panel.Options{})).Rows()) }),
	}
}

func motionCalls() []benchCase {
	on := func(large int, name string, call func(m *motion.Model, tracks *track.Set) error) benchCase {
		return manyTracks.sized(20, large).library("motion."+name, "classes-4-13.json @", func(inputs []string) func() error {
			model := must(motion.Load(must(os.Open(inputs[0]))))
			tracks, _, err := track.Read(ctx, inputs[1:], track.ReadOptions{Keep: []string{"class"}})
			check(err)
			return func() error { return call(model, tracks) }
		})
	}
	type (
		model  = *motion.Model
		tracks = *track.Set
	)
	fixed := motion.Options{Fields: 4, Grid: 13, Members: 1}
	classOf := func(t track.Track) string { return t.Kept[0] }
	return []benchCase{
		on(2000, "Fit", func(_ model, t tracks) error { return failure(motion.Fit(ctx, t, fixed)) }),
		on(2000, "Model.WithClasses", func(m model, t tracks) error { return failure(m.WithClasses(ctx, t, classOf, fixed)) }),
		on(2000, "Model.Update", func(m model, t tracks) error { return failure(m.Update(ctx, t, motion.UpdateOptions{})) }),
		on(10_000, "Model.Score", func(m model, t tracks) error { return drain(m.Score(ctx, t, motion.ScoreOptions{})) }),
		on(10_000, "Model.Oddest", func(m model, t tracks) error { return failure(m.Oddest(ctx, t, 20, motion.ScoreOptions{})) }),
		on(10_000, "Model.Trips", func(m model, t tracks) error { return drain(m.Trips(ctx, t, motion.JourneyOptions{})) }),
		on(10_000, "Model.Stops", func(m model, t tracks) error { return drain(m.Stops(ctx, t, motion.JourneyOptions{})) }),
		on(10_000, "Model.ForecastOddest", func(m model, t tracks) error { return failure(m.ForecastOddest(ctx, t, 20, motion.ScoreOptions{})) }),
		on(10_000, "Model.Label", func(m model, t tracks) error { return drain(m.Label(ctx, t, motion.LabelOptions{})) }),
		on(10_000, "Model.Classify", func(m model, t tracks) error { return drain(m.Classify(ctx, t, motion.ClassifyOptions{})) }),
		on(2000, "Model.Forecast", func(m model, t tracks) error { return drain(m.Forecast(ctx, t, motion.ForecastOptions{Steps: 12})) }),
		on(2000, "Model.Sample", func(m model, t tracks) error {
			return drain(m.Sample(ctx, t, motion.ForecastOptions{Steps: 12, Paths: 20}))
		}),
		on(500, "Model.Alternatives", func(m model, t tracks) error {
			return drain(m.Alternatives(ctx, t, motion.ForecastOptions{Steps: 12, Alternatives: 20}))
		}),
		on(500, "Model.Evaluate", func(m model, t tracks) error { return failure(m.Evaluate(ctx, t, motion.EvaluateOptions{})) }),
		on(10_000, "Model.Diffusivity", func(m model, t tracks) error { return failure(m.Diffusivity(ctx, t, motion.DiffusivityOptions{})) }),
		on(10_000, "Model.DiffusivityMap", func(m model, t tracks) error {
			return failure(m.DiffusivityMap(ctx, t, motion.DiffusivityMapOptions{}))
		}),
		on(10_000, "Model.SuitabilityOf", func(m model, t tracks) error { return failure(m.SuitabilityOf(ctx, t)) }),
		on(10_000, "Model.Strays", func(m model, t tracks) error { return drain(m.Strays(ctx, t)) }),
		on(10_000, "Model.Simulate", func(m model, t tracks) error {
			return drain(m.Simulate(motion.SimulateOptions{Tracks: len(t.Tracks), Steps: 99}).All(ctx))
		}),
		on(3000, "Follower.Add", func(m model, tracks tracks) error {
			follower := must(m.Follow(motion.FollowOptions{}))
			for _, t := range tracks.Tracks {
				for _, p := range t.Points {
					must(follower.Add(t.ID, p))
				}
			}
			return nil
		}),
		on(0, "Compare", func(m model, _ tracks) error { return failure(motion.Compare(m, m)) }),
		on(0, "Model.Map", func(m model, _ tracks) error { m.Map(); return nil }),
		on(0, "Model.Save", func(m model, _ tracks) error { return m.Save(io.Discard) }),
		noInput.sized(0, 1).library("motion.Load", "squaremodel-4-128.json", func(inputs []string) func() error {
			saved := must(os.ReadFile(inputs[0]))
			return func() error { return failure(motion.Load(bytes.NewReader(saved))) }
		}),
	}
}

func seriesCalls() []benchCase {
	type update = func([]float64) (series.Result, error)
	on := func(s shape, name string, start func(names []string) update) benchCase {
		return s.library("series."+name, "@", func(paths []string) func() error {
			reader := must(panel.Open(ctx, paths, panel.Options{}))
			var rows [][]float64
			for row, err := range reader.Rows() {
				rows = append(rows, slices.Clone(must(row, err).Values))
			}
			return func() error {
				take := start(reader.Names())
				for _, row := range rows {
					must(take(row))
				}
				return nil
			}
		})
	}
	filter := func(names []string) *series.Filter { return must(series.NewFilter(names, series.Options{})) }
	tenth := market.sized(250, 3000)
	return append(monitorCalls(), []benchCase{
		on(market, "Filter.Update", func(names []string) update { return filter(names).Update }),
		on(tenth, "Network.Update", func(names []string) update { return must(series.NewNetwork(filter(names))).Update }),
		on(tenth, "Backtest.Update", func(names []string) update {
			return must(series.NewBacktest(names, []series.Options{{}, {Method: series.EWMA}}, series.BacktestOptions{})).Update
		}),
		on(tenth, "Restore", func(names []string) update {
			f := filter(names)
			return func(row []float64) (series.Result, error) {
				f = must(series.Restore(must(f.MarshalBinary()), 0))
				return f.Update(row)
			}
		}),
		market.library("session.Session.Run", "@", func(paths []string) func() error {
			s := must(session.Open(ctx, "", session.Options{}))
			check(s.Start(ctx, session.Source{Paths: paths}))
			return func() error { return s.Run(ctx, session.Hooks{}) }
		}),
	}...)
}

func spdCalls() []benchCase {
	type batch = []mat.Matrix
	draw := func(n, d int) (points batch) {
		rng := rand.New(rand.NewPCG(1, 2))
		for range n {
			points = append(points, sampleCovariance(rng, d))
		}
		return points
	}
	onBatch := func(large, power int, name string, call func(ps, qs batch) error) benchCase {
		return shape{"#", "# of d = 8", 100, large, power}.library("spd."+name, "@", func(size []string) func() error {
			points := draw(must(strconv.Atoi(size[0]))+1, 8)
			return func() error { return call(points[1:], points[:len(points)-1]) }
		})
	}
	onChain := func(name string, call func(g *spd.Graph, p, q mat.Matrix) error) benchCase {
		return shape{"#", "d = #", 7, 50, 3}.library("spd.Graph."+name, "@", func(size []string) func() error {
			d := must(strconv.Atoi(size[0]))
			var edges []spd.Edge
			for i := 1; i < d; i++ {
				edges = append(edges, spd.Edge{A: i - 1, B: i})
			}
			g, points := must(spd.NewGraph(d, edges)), draw(2, d)
			for i := range points {
				_, precision, err := g.Select(points[i])
				points[i] = must(precision, err)
			}
			return func() error { return call(g, points[0], points[1]) }
		})
	}
	return []benchCase{
		onBatch(50_000, 1, "Distances", func(ps, qs batch) error { return failure(spd.Distances(ctx, ps, qs, 0)) }),
		onBatch(50_000, 1, "Geodesics", func(ps, qs batch) error { return failure(spd.Geodesics(ctx, ps, qs, 0.5, 0)) }),
		onBatch(50_000, 1, "Exps", func(ps, qs batch) error { return failure(spd.Exps(ctx, ps, qs, 0)) }),
		onBatch(50_000, 1, "Logs", func(ps, qs batch) error { return failure(spd.Logs(ctx, ps, qs, 0)) }),
		onBatch(20_000, 1, "Mean", func(ps, _ batch) error { return failure(spd.Mean(ctx, ps, nil, 0)) }),
		onBatch(500, 2, "PairwiseDistances", func(ps, _ batch) error { return failure(spd.PairwiseDistances(ctx, ps, 0)) }),
		onChain("Exp", func(g *spd.Graph, p, q mat.Matrix) error { return failure(g.Exp(ctx, p, q)) }),
		onChain("Log", func(g *spd.Graph, p, q mat.Matrix) error { return failure(g.Log(ctx, p, q)) }),
		onChain("Distance", func(g *spd.Graph, p, q mat.Matrix) error { return failure(g.Distance(ctx, p, q)) }),
		onChain("Geodesic", func(g *spd.Graph, p, q mat.Matrix) error { return failure(g.Geodesic(ctx, p, q, 0.5)) }),
		onChain("Mean", func(g *spd.Graph, p, q mat.Matrix) error { return failure(g.Mean(ctx, batch{p, q}, nil, 0)) }),
		shape{"#", "d = #", 10, 300, 3}.library("spd.Nearest", "@", func(size []string) func() error {
			a := draw(1, must(strconv.Atoi(size[0])))[0]
			return func() error { return failure(spd.Nearest(ctx, a, spd.NearestOptions{Floor: 0.5, Correlation: true})) }
		}),
	}
}
