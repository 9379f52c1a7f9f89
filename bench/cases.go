//go:build unix

package main

import (
	"slices"
	"strconv"
	"strings"
)

// A benchCase is a command or a library call, at two sizes.
type benchCase struct {
	name string
	// args are the command's arguments, or the call's inputs. In them and in unit, # is the size.
	args, unit string
	// A size of zero is not run.
	small, large int
	// power is that of the size in the job's work, if over one.
	power int
	// plain marks a case whose large input is run in plain Go too.
	plain bool
	// call sets a library case up, and returns the part to time.
	call func(inputs []string) func() error
}

func (c benchCase) describe(size int) string {
	return strings.ReplaceAll(c.unit, "#", strconv.Itoa(size))
}

func (c benchCase) alsoPlain() benchCase {
	c.plain = true
	return c
}

// A shape is a kind of input, and the sizes that it usually has.
type shape struct {
	file, unit          string
	small, large, power int
}

var (
	manyTracks   = shape{"tracks-#-100.csv", "# x 100 points", 20, 10_000, 1}
	squareTracks = shape{"square-#-100.csv", "# x 100 points", 20, 10_000, 1}
	shortTracks  = shape{"tracks-#-4.csv", "# x 4 points", 0, 1_000_000, 1}
	oneTrack     = shape{"tracks-1-#.csv", "1 x # points", 0, 10_000_000, 1}
	oneSeries    = shape{"returns-#-1.csv", "# rows x 1", 500, 200_000, 1}
	fewSeries    = shape{"returns-#-4.csv", "# rows x 4", 250, 2000, 1}
	market       = shape{"returns-#-12.csv", "# rows x 12", 250, 30_000, 1}
	wideMarket   = shape{"returns-#-500.csv", "# rows x 500", 0, 600, 1}
	byVariables  = shape{"returns-1000-#.csv", "1000 rows x #", 0, 300, 3}
	matrices     = shape{"matrix-#-1.csv", "d = #", 10, 500, 3}
	noInput      = shape{"", "fixed", 1, 0, 1}
)

func (s shape) sized(small, large int) shape {
	s.small, s.large = small, large
	return s
}

// command makes a case of the arguments, in which @ is the shape's file.
func (s shape) command(name, args string) benchCase {
	return benchCase{name: name, args: strings.ReplaceAll(args, "@", s.file), unit: s.unit, small: s.small, large: s.large, power: s.power}
}

func allCases() []benchCase {
	return slices.Concat(motionCases(), stateCases(), journeyCases(), arrivalCases(), seriesCases(), spdCases(), libraryCases())
}

func motionCases() []benchCase {
	const fixedFit = "motion fit @ -o out.json --members 1 --iterations 10 "
	return []benchCase{
		noInput.command("help", "--help"),
		noInput.command("demo", "demo -o demo"),
		manyTracks.command("motion inspect", "motion inspect @"),
		manyTracks.sized(20, 2000).command("motion fit", "motion fit @ -o out.json"),
		manyTracks.sized(0, 2000).command("motion fit, 8 fields", fixedFit+"--fields 8 --grid 13").alsoPlain(),
		manyTracks.sized(0, 2000).command("motion fit, 1 field", fixedFit+"--fields 1 --grid 13"),
		manyTracks.sized(0, 200).command("motion fit, 64 fields", fixedFit+"--fields 64 --grid 8"),
		squareTracks.sized(0, 500).command("motion fit, 128 x 128 grid", "motion fit @ -o out.json --members 1 --iterations 3 --fields 4 --grid 128"),
		shortTracks.command("motion fit, short tracks", fixedFit+"--fields 4 --grid 13"),
		oneTrack.command("motion fit, one track", fixedFit+"--fields 4 --grid 13"),
		manyTracks.sized(20, 1500).command("motion update", "motion update model-0-0.json later-#-100.csv -o out.json"),
		manyTracks.sized(20, 3000).command("motion score", "motion score model-0-0.json @").alsoPlain(),
		manyTracks.sized(20, 2000).command("motion score, 64 fields", "motion score model-64-8.json @"),
		squareTracks.command("motion score, 128 x 128 grid", "motion score squaremodel-4-128.json @"),
		shortTracks.command("motion score, short tracks", "motion score model-4-13.json @"),
		oneTrack.command("motion score, one track", "motion score model-4-13.json @"),
		manyTracks.sized(20, 3000).command("motion label", "motion label model-0-0.json @"),
		manyTracks.sized(20, 3000).command("motion label, Viterbi", "motion label model-0-0.json @ --method viterbi"),
		manyTracks.sized(0, 1000).command("motion label, Viterbi, 64 fields", "motion label model-64-8.json @ --method viterbi"),
		oneTrack.command("motion label, one track", "motion label model-4-13.json @"),
		manyTracks.command("motion classify", "motion classify classes-4-13.json @"),
		manyTracks.sized(20, 2000).command("motion forecast", "motion forecast model-0-0.json @").alsoPlain(),
		oneTrack.command("motion forecast, one track", "motion forecast model-4-13.json @"),
		manyTracks.sized(5, 1000).command("motion evaluate", "motion evaluate model-0-0.json @"),
		manyTracks.sized(20, 1000).command("motion follow", "motion follow model-0-0.json @"),
		manyTracks.command("motion diffusivity", "motion diffusivity model-0-0.json @"),
		oneTrack.sized(0, 1_000_000).command("motion diffusivity, one track", "motion diffusivity model-4-13.json @"),
		manyTracks.command("motion simulate", "motion simulate model-0-0.json --tracks # --steps 99"),
		noInput.command("motion export", "motion export model-0-0.json"),
		noInput.sized(0, 1).command("motion export, 128 x 128 grid", "motion export squaremodel-4-128.json"),
		noInput.command("motion compare", "motion compare model-0-0.json model-4-13.json"),
		noInput.sized(0, 1).command("motion compare, 128 x 128 grid", "motion compare squaremodel-4-128.json squaremodel-4-128.json"),
		manyTracks.sized(20, 3000).command("motion report", "motion report model-0-0.json @ -o out.html"),
	}
}

func seriesCases() []benchCase {
	return []benchCase{
		market.command("series inspect", "series inspect @"),
		market.command("series filter", "series filter @").alsoPlain(),
		market.command("series filter, to Parquet", "series filter @ -o out.parquet"),
		oneSeries.command("series filter, d = 1", "series filter @"),
		wideMarket.command("series filter, d = 500", "series filter @ --output vol").alsoPlain(),
		byVariables.command("series filter, by variables", "series filter @ --output none"),
		market.command("series filter, ewma", "series filter @ --method ewma"),
		wideMarket.command("series filter, ewma, d = 500", "series filter @ --method ewma --output vol"),
		fewSeries.command("series filter, walk", "series filter @ --method walk").alsoPlain(),
		market.command("series forecast", "series forecast @ --horizon 10 --weights equal --min-variance"),
		market.command("series forecast, scenarios", "series forecast @ --horizon 21 --samples 10000"),
		market.command("series filter, monthly risk", "series filter @ --horizon 21 --every 21 --weights equal --output none"),
		market.command("series backtest", "series backtest @"),
		wideMarket.sized(0, 400).command("series backtest, d = 500", "series backtest @ --skip 0"),
		market.command("series monitor", "series monitor @ --baseline 200"),
		wideMarket.command("series monitor, d = 500", "series monitor @ --baseline 300"),
		market.sized(250, 10_000).command("series graph", "series graph @"),
		wideMarket.sized(0, 400).command("series graph, d = 500", "series graph @ --last"),
		fewSeries.command("series bands", "series bands @ -o out.svg"),
		market.sized(250, 10_000).command("series report", "series report @ -o out.html"),
		market.command("series simulate", "series simulate --rows # --variables 12"),
	}
}

func spdCases() []benchCase {
	return []benchCase{
		matrices.command("spd convert", "spd convert @ --to partial"),
		matrices.command("spd distance", "spd distance @ matrix-#-2.csv").alsoPlain(),
		matrices.command("spd geodesic", "spd geodesic @ matrix-#-2.csv"),
		matrices.command("spd log", "spd log @ matrix-#-2.csv"),
		matrices.command("spd exp", "spd exp @ matrix-#-2.csv"),
		matrices.command("spd transport", "spd transport @ matrix-#-2.csv matrix-#-3.csv"),
		matrices.command("spd mean", "spd mean @ matrix-#-2.csv matrix-#-3.csv"),
		matrices.command("spd nearest", "spd nearest @ --floor 0.5"),
		matrices.command("spd select", "spd select @ --graph chain-#-0.csv"),
	}
}
