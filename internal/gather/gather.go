// Package gather groups fixes into tracks, for the readings in memory, on disk and on a cluster.
package gather

import (
	"runtime/debug"
	"slices"
	"strings"
)

// These stand for the types of package track, which imports this one.
type (
	plainPoint   = struct{ T, X, Y float64 }
	plainReading = struct {
		T, Number float64
		Level     string
	}
	plainCovariate[R reading] = struct {
		Name     string
		Readings []R
	}

	point                interface{ ~plainPoint }
	reading              interface{ ~plainReading }
	covariate[R reading] interface{ ~plainCovariate[R] }

	track[P point, R reading, C covariate[R]] interface {
		~struct {
			ID         string
			Points     []P
			Kept       []string
			Covariates []C
		}
	}
)

// A Gatherer groups fixes by id. It holds 28 bytes a fix, and 52 while Tracks runs. The zero value is ready.
type Gatherer[P point, R reading, C covariate[R]] struct {
	// Covariates names the readings that come with each fix. Each takes 16 bytes more, and 48 while Tracks runs.
	Covariates []string

	levels levelTable
	index  map[string]uint32
	tracks []gathered
	// The fixes wait in pages, which never move, in the order in which they came.
	pages []*page[P]
	count int
}

type gathered struct {
	id     string
	points int
	kept   []label
	// next is the track whose fix last followed one of this track.
	next uint32
}

// A label is a track's value in one kept column, and the time of the row that gave it.
type label struct {
	value string
	time  float64
}

const pageFixes = 1 << 13

type page[P point] struct {
	// cells holds the readings of each fix in turn. It is first, so that the garbage collector scans no further.
	cells  []cell
	points [pageFixes]P
	tracks [pageFixes]uint32
}

// Add takes a run of fixes, in any order, as track.Fixes holds them.
func (g *Gatherer[P, R, C]) Add(ids []string, points []P, kept [][]string, readings [][]R) {
	if g.index == nil {
		g.index = map[string]uint32{}
	}
	var at uint32
	for row, id := range ids {
		at = g.find(id, at, len(kept))
		if g.count%pageFixes == 0 {
			g.pages = append(g.pages, new(page[P]))
		}
		last, time := g.pages[len(g.pages)-1], plainPoint(points[row]).T
		last.points[g.count%pageFixes], last.tracks[g.count%pageFixes] = points[row], at
		g.count++
		t := &g.tracks[at]
		t.points++
		for c, cells := range kept {
			if value, old := cells[row], t.kept[c]; old.yieldsTo(label{value, time}) {
				t.kept[c].time = time
				if value != old.value {
					t.kept[c].value = strings.Clone(value)
				}
			}
		}
	}
	if len(readings) > 0 {
		g.addReadings(readings, len(ids))
	}
}

// find returns the index of a track, which it adds if it is new. Ids tend to come in the order in which
// they came before, whether a file runs by track or by frame, so the map is seldom needed.
func (g *Gatherer[P, R, C]) find(id string, previous uint32, kept int) uint32 {
	if len(g.tracks) > 0 {
		if guess := g.tracks[previous].next; g.tracks[guess].id == id {
			return guess
		}
	}
	at, known := g.index[id]
	if !known {
		at, id = uint32(len(g.tracks)), strings.Clone(id)
		g.index[id], g.tracks = at, append(g.tracks, gathered{id: id, kept: make([]label, kept)})
	}
	g.tracks[previous].next = at
	return at
}

// manyFixes is the size from which it pays to hand garbage back before and after the copy.
const manyFixes = 2 << 20

// Tracks empties the gatherer into tracks, in the order of CompareIDs. Their points and readings are
// still as they came, and need tidying.
func Tracks[T track[P, R, C], P point, R reading, C covariate[R]](g *Gatherer[P, R, C]) []T {
	g.index = nil
	if g.count >= manyFixes {
		debug.FreeOSMemory()
		defer debug.FreeOSMemory()
	}
	order := make([]uint32, len(g.tracks))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(a, b uint32) int { return CompareIDs(g.tracks[a].id, g.tracks[b].id) })
	points := make([]P, g.count)
	tracks, next := make([]T, len(order)), make([]int, len(order))
	var covariates [][]C
	if len(g.Covariates) > 0 {
		covariates = g.covariates()
	}
	start := 0
	for i, at := range order {
		t := g.tracks[at]
		var kept []string
		for _, label := range t.kept {
			kept = append(kept, CanonicalID(label.value))
		}
		var own []C
		if covariates != nil {
			own = covariates[at]
		}
		tracks[i] = T{ID: t.id, Points: points[start : start+t.points : start+t.points], Kept: kept, Covariates: own}
		next[at] = start
		start += t.points
	}
	for i, page := range g.pages {
		for j, at := range page.tracks[:min(pageFixes, g.count-i*pageFixes)] {
			points[next[at]] = page.points[j]
			next[at]++
		}
	}
	*g = Gatherer[P, R, C]{Covariates: g.Covariates}
	return tracks
}
