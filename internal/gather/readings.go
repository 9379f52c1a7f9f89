package gather

import "strings"

// A cell is a reading without its time, and without a pointer for the garbage collector to follow.
type cell struct {
	number float64
	level  uint32
}

// A levelTable holds each level of the covariates once. Index 0 is no level.
type levelTable struct {
	index  map[string]uint32
	levels []string
	bytes  int
}

func (t *levelTable) find(level string) uint32 {
	if level == "" {
		return 0
	}
	at, known := t.index[level]
	if !known {
		if t.index == nil {
			t.index = map[string]uint32{}
		}
		const anEntry = 96
		level = strings.Clone(level)
		t.levels = append(t.levels, level)
		at = uint32(len(t.levels))
		t.index[level] = at
		t.bytes += anEntry + len(level)
	}
	return at
}

func (t *levelTable) at(index uint32) string {
	if index == 0 {
		return ""
	}
	return t.levels[index-1]
}

// addReadings stores those of the fixes that Add has just taken.
func (g *Gatherer[P, R, C]) addReadings(readings [][]R, rows int) {
	for row := range rows {
		page := g.pages[(g.count-rows+row)/pageFixes]
		if page.cells == nil {
			page.cells = make([]cell, 0, pageFixes*len(readings))
		}
		for _, column := range readings {
			r := plainReading(column[row])
			page.cells = append(page.cells, cell{r.Number, g.levels.find(r.Level)})
		}
	}
}

// covariates returns those of each track, by its index, with a reading for each fix as it came.
func (g *Gatherer[P, R, C]) covariates() [][]C {
	all := make([][]C, len(g.tracks))
	readings := make([][]R, len(g.tracks))
	for c, name := range g.Covariates {
		// Each track has its own memory, so that tidying can free what it drops.
		for at, t := range g.tracks {
			readings[at] = make([]R, 0, t.points)
		}
		for _, page := range g.pages {
			for j := range len(page.cells) / len(g.Covariates) {
				at, cell := page.tracks[j], page.cells[j*len(g.Covariates)+c]
				readings[at] = append(readings[at], R{T: plainPoint(page.points[j]).T, Number: cell.number, Level: g.levels.at(cell.level)})
			}
		}
		for at := range all {
			all[at] = append(all[at], C{Name: name, Readings: readings[at]})
		}
	}
	return all
}

// JoinCovariates adds a copy of the readings of more to those of joined, which may be nil.
func JoinCovariates[C covariate[R], R reading](joined, more []C) []C {
	if joined == nil && len(more) > 0 {
		joined = make([]C, len(more))
	}
	for c := range more {
		own, other := plainCovariate[R](joined[c]), plainCovariate[R](more[c])
		joined[c] = C{Name: other.Name, Readings: append(own.Readings, other.Readings...)}
	}
	return joined
}
