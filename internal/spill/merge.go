package spill

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/covary-go/covary/internal/gather"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/track"
)

// A Merge joins the parts in some runs into tracks.
type Merge struct {
	Limits
	Runs []Run
	// Range chooses the tracks.
	Range Range
	// SharedID, if set, makes one track of them all.
	SharedID string
}

// Parts yields each track's parts joined, in the order of the ids. The caller may keep them.
func (m *Merge) Parts(ctx context.Context) iter.Seq2[track.Track, error] {
	return seq.Generate(func(emit func(track.Track) error) error {
		var joined trackPart
		err := m.eachPart(ctx, func(part *trackPart) error {
			part.ID = cmp.Or(m.SharedID, part.ID)
			if len(joined.Points) > 0 && part.ID != joined.ID {
				if err := emit(track.Track(joined.Whole())); err != nil {
					return err
				}
				joined = trackPart{}
			}
			joined.Join(part)
			if longest := m.longestTrack(len(joined.Covariates)); len(joined.Points) > longest {
				return &LongTrackError{joined.ID, longest, m.Limits}
			}
			return nil
		})
		if err != nil || len(joined.Points) == 0 {
			return err
		}
		return emit(track.Track(joined.Whole()))
	})
}

// A LongTrackError occurs when one track alone outgrows the memory limit.
type LongTrackError struct {
	id     string
	points int
	limits Limits
}

func (e *LongTrackError) Error() string {
	return fmt.Sprintf("track %q has over %d points, the most that one track may have in %s of memory",
		e.id, e.points, humanize.Bytes(uint64(e.limits.Bytes())))
}

// eachPart gives use the runs' parts, in the order of their ids. Each lasts until the next.
func (m *Merge) eachPart(ctx context.Context, use func(*trackPart) error) error {
	runs, scratch, err := m.reduceRuns(ctx)
	defer scratch.Close()
	// waiting has the least id last.
	var waiting []*cursor
	advance := func(c *cursor) error {
		ok, err := c.next()
		if ok {
			at, _ := slices.BinarySearchFunc(waiting, c, func(a, b *cursor) int { return gather.CompareIDs(b.part.ID, a.part.ID) })
			waiting = slices.Insert(waiting, at, c)
		}
		return err
	}
	for i := 0; i < len(runs) && err == nil; i++ {
		err = advance(&cursor{Run: runs[i]})
	}
	for len(waiting) > 0 && err == nil {
		c := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		if m.Range.holds(c.part.ID) {
			err = use(&c.part)
		}
		err = cmp.Or(err, ctx.Err(), advance(c))
	}
	return err
}

// reduceRuns merges runs, a group at a time, until a page of each fits in memory.
func (m *Merge) reduceRuns(ctx context.Context) (runs []Run, scratch *File, err error) {
	width := int(max(m.share(mergeShare)/pageBytes, 16))
	if len(m.Runs) <= width {
		return m.Runs, nil, nil
	}
	var w runWriter
	scratch, w.Writer, err = m.newScratch()
	if err != nil {
		return nil, nil, err
	}
	for runs = slices.Clone(m.Runs); len(runs) > width; {
		group := Merge{Limits: m.Limits, Runs: runs[:min(width, len(runs)-width+1)], Range: m.Range}
		if err := group.eachPart(ctx, w.add); err != nil {
			return nil, scratch, err
		}
		pages, err := w.finish()
		if err != nil {
			return nil, scratch, err
		}
		runs = append(runs[len(group.Runs):], Run{scratch, pages})
	}
	return runs, scratch, nil
}

// Tidied is a run of whole tracks, and what tidying did to them.
type Tidied struct {
	Pages   []Page
	Tracks  int
	Dropped track.Dropped
}

// Tidy writes the merged tracks as one run, tidied.
func (m *Merge) Tidy(ctx context.Context, tidier track.Tidier, out *Writer) (result Tidied, err error) {
	const batchPoints, pointsATrack = 1 << 17, 8
	w := runWriter{Writer: out}
	size := func(t track.Track) int { return (len(t.Points) + pointsATrack) * (1 + len(t.Covariates)) }
	err = seq.EachBatch(m.Parts(ctx), batchPoints, size, func(batch []track.Track) error {
		kept, err := tidier.TidyAll(ctx, batch, &result.Dropped)
		for i := 0; i < len(kept) && err == nil; i++ {
			err = w.add(&trackPart{Track: gatheredTrack(kept[i]), KeptAt: make([]float64, len(kept[i].Kept))})
		}
		result.Tracks += len(kept)
		return err
	})
	if err == nil {
		result.Pages, err = w.finish()
	}
	return result, err
}

// Tracks is a track.Source on disk: a run that Tidy wrote.
type Tracks struct {
	Limits
	Run
	Units track.Frame
}

// Frame implements track.Source.
func (t *Tracks) Frame() track.Frame { return t.Units }

// All implements track.Source.
func (t *Tracks) All(ctx context.Context) iter.Seq2[track.Track, error] { return t.merge().Parts(ctx) }

func (t *Tracks) merge() *Merge { return &Merge{Limits: t.Limits, Runs: []Run{t.Run}} }
