package cli

import (
	"bufio"
	"errors"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

func init() { register(motionGroup, newMotionFollow) }

// A followJob answers the points of one input.
type followJob struct {
	in      trackInput
	options motion.FollowOptions
	horizon track.Span

	maxGap   float64
	follower *motion.Follower
	tidier   track.Tidier
	report   *track.Report
	// noted holds the counts of dropped rows that the user has been told of.
	noted track.Dropped
	// points counts those answered. The feed is reviewed when they reach nextReview.
	points, nextReview int
	// Each of these is told once.
	toldUnits, toldGaps, toldOutside, toldCrowded bool
}

func newMotionFollow() *cobra.Command {
	f := followJob{nextReview: firstReview}
	cmd := &cobra.Command{
		Use:   "follow MODEL [POINTS]",
		Short: "Score and forecast live points, a JSON line for each",
		Long: "Read points of many tracks, as CSV or JSON lines, from standard input or a file, and answer each\n" +
			"with a JSON line. A malformed or out-of-order line is reported, and the stream goes on.",
		Example: "  tail -n +1 -f points.csv | covary motion follow model.json --steps 12",
		Args:    cobra.RangeArgs(1, 2),
		RunE:    f.run,
	}
	cmd.Flags().IntVar(&f.options.Forecast.Steps, "steps", 0, "forecast this many points from each point")
	spanFlag(cmd, &f.horizon, "horizon", "forecast this `SPAN` of time from each point")
	cmd.Flags().IntVar(&f.options.Forecast.Alternatives, "alternatives", 0, "add this many distinct paths, with their probabilities, to each forecast (of 12 steps by default)")
	cmd.Flags().BoolVar(&f.options.Arrival, "arrival", false, "add where and when each point's trip will end")
	cmd.Flags().IntVar(&f.options.MaxTracks, "max-tracks", motion.DefaultMaxTracks, "most tracks to hold; past it, the overdue and then the newest are forgotten")
	seedFlag(cmd, &f.options.Forecast.Seed)
	f.in.addFlags(cmd)
	return cmd
}

func (f *followJob) run(cmd *cobra.Command, args []string) error {
	path := append(args, "-")[1]
	switch {
	case f.in.options.MinSpeed > 0 || f.in.options.AutoThin:
		return usagef("--min-speed and --thin auto look ahead, which a live stream cannot: use --where, or give --thin a span")
	case f.options.Forecast.Steps < 0 || f.options.MaxTracks < 1:
		return usagef("--steps and --max-tracks must be positive")
	case args[0] == "-" && path == "-":
		return usagef("the model and the points cannot both come from standard input")
	}
	if err := checkAlternatives(cmd, f.options.Forecast.Alternatives); err != nil {
		return err
	}
	model, err := LoadModel(cmd, args[0])
	if err != nil {
		return err
	}
	options := model.ReadOptions(f.in.readOptions(cmd))
	options.Table.Live = true
	options.Table.BadRow = func(fault *table.RowError) error {
		notef(cmd, "skipped %v", fault)
		return nil
	}
	rows, err := track.Open(cmd.Context(), []string{path}, options)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // it was only read
	if err := f.start(model, rows); err != nil {
		return err
	}
	out := bufio.NewWriterSize(dataOutput(cmd), 1<<16)
	if err := seq.Each(rows.All(), func(fixes *track.Fixes) error { return f.answer(cmd, out, fixes) }); err != nil {
		return err
	}
	f.review(cmd)
	noteReading(cmd, rows.Report())
	if rows.Report().Rows == 0 {
		return nil
	}
	return rows.Verdict()
}

func (f *followJob) start(model *motion.Model, rows *track.Rows) (err error) {
	f.report = rows.Report()
	maxGap, gapErr := f.report.Duration(f.in.maxGap)
	horizon, horizonErr := f.report.Duration(f.horizon)
	f.tidier, err = rows.Tidier()
	if err := errors.Join(model.Accepts(f.report.Frame), gapErr, horizonErr, err); err != nil {
		return err
	}
	model = model.WithMaxGap(maxGap)
	f.maxGap = model.Summary().MaxGap
	f.options.Forecast.Horizon = horizon
	f.follower, err = model.Follow(f.options)
	return err
}

// answer flushes once it has answered every point that has arrived, so no line waits for input.
func (f *followJob) answer(cmd *cobra.Command, out *bufio.Writer, fixes *track.Fixes) error {
	for _, reason := range [...]track.Reason{track.NoID, track.NoTime, track.NoPosition, track.OffTheGlobe, track.OverHorizon} {
		if fresh := f.report.Dropped[reason] - f.noted[reason]; fresh > 0 {
			notef(cmd, "skipped %s: %v", counted(fresh, "line"), reason)
			f.noted[reason] += fresh
		}
	}
	readings := make([]track.Reading, len(fixes.Readings))
	for i, p := range fixes.Points {
		id := fixes.IDs[i]
		if f.tidier.Thin > 0 {
			if last, held := f.follower.Last(id); held && p.T > last && !f.tidier.Due(last, p.T) {
				f.report.Dropped[track.Thinned]++
				continue
			}
		}
		for c := range readings {
			readings[c] = fixes.Readings[c][i]
		}
		sighting, err := f.follower.Add(id, p, readings...)
		if err != nil {
			notef(cmd, "skipped the point at %s of %v", f.report.Time.Format(p.T), err)
			continue
		}
		if _, err := out.Write(sighting.AppendJSON(out.AvailableBuffer(), id, f.report)); err != nil {
			return err
		}
		f.points++
		if f.points == f.nextReview {
			f.review(cmd)
			f.nextReview += min(f.points, reviewPoints)
		}
	}
	if f.follower.Evicted() > 0 && !f.toldCrowded {
		notef(cmd, "there are more tracks than --max-tracks: some are forgotten, and their next points get no score")
		f.toldCrowded = true
	}
	return out.Flush()
}

// Reviews come as the points double from firstReview, and then every reviewPoints.
const firstReview, reviewPoints = 32, 1 << 13

// review says if the feed does not suit the model. It goes on, since the feed may mend.
func (f *followJob) review(cmd *cobra.Command) {
	suit := f.follower.Suitability()
	if err := suit.Err(); err != nil && !f.toldUnits {
		notef(cmd, "%v; until then the scores mean nothing", err)
		f.toldUnits = true
	}
	if f.toldUnits {
		return
	}
	if suit.Interval > f.maxGap && !f.toldGaps {
		notef(cmd, "these points are %v apart, and those over %v apart get no score: check the unit of time, or give --max-gap",
			f.report.Span(suit.Interval), f.report.Span(f.maxGap))
		f.toldGaps = true
	}
	if 2*suit.Outside > suit.Tracks && !f.toldOutside {
		notef(cmd, "most tracks lie outside the model's grid, where its edge applies")
		f.toldOutside = true
	}
}
