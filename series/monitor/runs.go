package monitor

import (
	"cmp"
	"math"
	"slices"
)

const (
	// A sensor is stuck after stuckRatio times its longest healthy run without a new value, and at least minStuckRows.
	stuckRatio   = 3
	minStuckRows = 10
	// A sensor with under minMoves new values in the baseline, such as a switch, may stand still for ever.
	minMoves = 10
	// A run in the baseline that is faultyRunRatio times the limit that the others set is a fault.
	faultyRunRatio = 3
	// movedRows is the limit for a constant sensor, which alarms with its first other value.
	movedRows = 0.5
)

// runs counts, for each column of the input, the rows in a row that are suspect without any model:
// those that bring no new value or, from a sensor that was constant, another value.
type runs struct {
	sensors []run
	// last is the time of the last row.
	last float64
}

type run struct {
	constant bool
	// value is the last one, or the constant.
	value float64
	limit float64
	// rows is the length of the run, which began at the time start.
	rows    int
	start   float64
	alarmed bool
}

func (r *run) kind() Kind {
	if r.constant {
		return Level
	}
	return Stuck
}

// continues takes a value, and reports whether it is suspect.
func (r *run) continues(x float64) bool {
	switch {
	case r.constant && math.IsNaN(x):
		return r.rows > 0
	case r.constant:
		return x != r.value
	case math.IsNaN(x) || x == r.value:
		return true
	}
	r.value = x
	return false
}

// learnRuns sets each sensor's limit. It reports a run that is far longer than the others, and makes holes of it.
func learnRuns(rows []row, report *Report) *runs {
	all := &runs{sensors: make([]run, len(rows[0].values))}
	for i := range all.sensors {
		r := &all.sensors[i]
		r.value, r.limit = math.NaN(), math.Inf(1)
		var longest, second, end, moves, length int
		for n, row := range rows {
			length++
			if !r.continues(row.values[i]) {
				length = 0
				moves++
			}
			switch {
			case length > longest && end == n:
				longest, end = length, n+1
			case length > longest:
				second = longest
				longest, end = length, n+1
			default:
				second = max(second, length)
			}
		}
		if moves < minMoves {
			continue
		}
		r.limit = max(minStuckRows, stuckRatio*float64(second))
		if float64(longest) <= faultyRunRatio*r.limit {
			r.limit = max(minStuckRows, stuckRatio*float64(longest))
			continue
		}
		report.Faults = append(report.Faults, Episode{Start: rows[end-longest].time, End: rows[end-1].time, Kind: Stuck, Variables: []int{i}, Size: math.NaN()})
		for _, row := range rows[end-longest : end] {
			row.values[i] = math.NaN()
		}
	}
	return all
}

// start readies the runs for the row after last.
func (all *runs) start(s *sample, last row) {
	all.last = last.time
	for _, i := range s.absent {
		all.sensors[i].limit = math.Inf(1)
	}
	for _, i := range s.constant {
		_, values := present(columnOf(s.rows, i))
		all.sensors[i] = run{constant: true, value: values[0], limit: movedRows}
	}
}

// runNews is what a row shows of the runs.
type runNews struct {
	score float64
	// began says that a run alarms for the first time, and stuckRows is the longest such of a stuck sensor.
	began     bool
	stuckRows int
	ended     []Episode
}

// update takes a row, and makes holes of the values of stuck sensors.
func (all *runs) update(t float64, values []float64, threshold float64) (news runNews) {
	for i, x := range values {
		r := &all.sensors[i]
		if !r.continues(x) {
			if r.alarmed {
				news.ended = all.appendEpisode(news.ended, i)
			}
			r.rows, r.alarmed = 0, false
			continue
		}
		if r.rows == 0 {
			r.start = t
		}
		r.rows++
		score := float64(r.rows) / r.limit
		news.score = max(news.score, score)
		begins := score > threshold && !r.alarmed
		news.began = news.began || begins
		if begins && !r.constant {
			news.stuckRows = max(news.stuckRows, r.rows)
		}
		r.alarmed = score > threshold
		if r.alarmed {
			values[i] = math.NaN()
		}
	}
	all.last = t
	return news
}

// appendEpisode adds a sensor's run, to an episode of the same start if there is one.
func (all *runs) appendEpisode(episodes []Episode, i int) []Episode {
	r := &all.sensors[i]
	at := slices.IndexFunc(episodes, func(e Episode) bool { return e.Start == r.start && e.Kind == r.kind() })
	if at >= 0 {
		episodes[at].Variables = append(episodes[at].Variables, i)
		return episodes
	}
	size := float64(r.rows)
	if r.constant {
		size = math.NaN()
	}
	return append(episodes, Episode{Start: r.start, End: all.last, Kind: r.kind(), Variables: []int{i}, Size: size})
}

func (all *runs) ongoing() (episodes []Episode) {
	for i := range all.sensors {
		if all.sensors[i].alarmed {
			episodes = all.appendEpisode(episodes, i)
		}
	}
	return episodes
}

// blame returns the kind of the newest run that alarms, and the newest sensors with that kind.
func (all *runs) blame() (kind Kind, sensors []int) {
	for i := range all.sensors {
		if all.sensors[i].alarmed {
			sensors = append(sensors, i)
		}
	}
	if sensors == nil {
		return Healthy, nil
	}
	slices.SortStableFunc(sensors, func(a, b int) int { return cmp.Compare(all.sensors[a].rows, all.sensors[b].rows) })
	kind = all.sensors[sensors[0]].kind()
	sensors = slices.DeleteFunc(sensors, func(i int) bool { return all.sensors[i].kind() != kind })
	return kind, sensors[:min(len(sensors), MaxBlame)]
}
