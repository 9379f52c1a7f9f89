package track

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"unique"

	"github.com/covary-go/covary/internal/gather"
	"github.com/covary-go/covary/table"
)

// Changes lists, for each id whose value in a column is not constant, the values that it takes in turn.
type Changes map[string][]change

// A change is a value, and the time from which it holds.
type change struct {
	time  float64
	value unique.Handle[string]
}

// ReadChanges finds where the first column of options.Keep changes within the tracks of an earlier
// reading, whose report it takes. An empty cell is no change. It reads the files again, so they cannot
// be pipes; and if there is a change once more, holding 16 bytes for each row of the tracks that have one.
func ReadChanges(ctx context.Context, paths []string, options ReadOptions, report *Report) (Changes, error) {
	if len(options.Keep) == 0 {
		return nil, errors.New("there is no kept column to find changes in")
	}
	if options.Table.BadRow != nil {
		options.Table.BadRow = func(*table.RowError) error { return nil } // reading the tracks tells of them
	}
	// Files without ids may have been joined into one track.
	joined := report.Tracks == 1 && report.idsAreFiles(&options)
	first, rows := map[string]unique.Handle[string]{}, map[string]*[]change{}
	err := eachKept(ctx, paths, options, joined, func(id string, c change) {
		value, seen := first[id]
		if !seen {
			first[strings.Clone(id)] = c.value
		} else if value != c.value && rows[id] == nil {
			rows[strings.Clone(id)] = new([]change)
		}
	})
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	err = eachKept(ctx, paths, options, joined, func(id string, c change) {
		if own := rows[id]; own != nil {
			*own = append(*own, c)
		}
	})
	changes := Changes{}
	for id, own := range rows {
		changes[id] = runsOf(*own)
	}
	return changes, err
}

// runsOf keeps the row at which each run of a value starts. Of several values at one time the least
// holds, as in Track.Kept.
func runsOf(rows []change) []change {
	slices.SortFunc(rows, func(a, b change) int {
		return cmp.Or(cmp.Compare(a.time, b.time), strings.Compare(a.value.Value(), b.value.Value()))
	})
	rows = slices.CompactFunc(rows, func(a, b change) bool { return a.time == b.time })
	return slices.Clone(slices.CompactFunc(rows, func(a, b change) bool { return a.value == b.value }))
}

// eachKept visits each row that has a value in the first kept column.
func eachKept(ctx context.Context, paths []string, options ReadOptions, joined bool, visit func(id string, c change)) error {
	rows, err := Open(ctx, paths, options)
	if err != nil {
		return err
	}
	defer rows.Close() //nolint:errcheck // the files were only read
	for fixes, err := range rows.All() {
		if err != nil {
			return err
		}
		for row, cell := range fixes.Kept[0] {
			id := fixes.IDs[row]
			if joined {
				id = soleID
			}
			if cell != "" {
				visit(id, change{fixes.Points[row].T, unique.Make(gather.CanonicalID(cell))})
			}
		}
	}
	return nil
}

// Split cuts the tracks that were read from the same files where their value changes. The pieces keep
// their track's id, and each has its own value first in Kept.
func (c Changes) Split(tracks Source) Source { return splitTracks{tracks, c} }

type splitTracks struct {
	Source
	changes Changes
}

func (s splitTracks) All(ctx context.Context) iter.Seq2[Track, error] {
	return func(yield func(Track, error) bool) {
		for t, err := range s.Source.All(ctx) {
			for _, piece := range splitAt(t, s.changes[t.ID]) {
				if !yield(piece, err) {
					return
				}
			}
		}
	}
}

func splitAt(t Track, changes []change) (pieces []Track) {
	if len(changes) == 0 {
		return []Track{t}
	}
	first := 0
	for i, c := range changes {
		end := len(t.Points)
		if i+1 < len(changes) {
			end, _ = slices.BinarySearchFunc(t.Points, Point{T: changes[i+1].time}, byTime)
		}
		if end > first {
			piece := t.Slice(first, end)
			piece.Kept = slices.Clone(t.Kept)
			piece.Kept[0] = c.value.Value()
			pieces = append(pieces, piece)
		}
		first = end
	}
	return pieces
}
