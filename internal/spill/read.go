package spill

import (
	"context"

	"github.com/covary-go/covary/internal/gather"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/track"
)

// A sorter gathers rows, and writes a run whenever memory is full.
type sorter struct {
	Limits
	gather.Gatherer[track.Point, track.Reading, track.Covariate]
	// If out has no writer when it is first needed, it writes to a new scratch.
	out     runWriter
	scratch *File
	runs    [][]Page
}

func (s *sorter) gather(rows *track.Rows) error {
	s.Covariates = rows.Covariates()
	return seq.Each(rows.All(), func(fixes *track.Fixes) error {
		s.Add(fixes.IDs, fixes.Points, fixes.Kept, fixes.Readings)
		if int64(s.Gatherer.Bytes()) > s.share(gatherShare) {
			return s.flush()
		}
		return nil
	})
}

func (s *sorter) flush() (err error) {
	if s.out.Writer == nil {
		s.scratch, s.out.Writer, err = s.newScratch()
		if err != nil {
			return err
		}
	}
	for part := range s.Parts() {
		if err := s.out.add(&part); err != nil {
			return err
		}
	}
	pages, err := s.out.finish()
	s.runs = append(s.runs, pages)
	return err
}

// Sort writes all the rows as runs, and returns the pages of each.
func Sort(rows *track.Rows, limits Limits, out *Writer) ([][]Page, error) {
	s := sorter{Limits: limits, out: runWriter{Writer: out}}
	if err := s.gather(rows); err != nil {
		return nil, err
	}
	err := s.flush()
	return s.runs, err
}

// Read is track.Read within limits. It returns a *track.Set if the tracks fit, and otherwise *Tracks,
// whose File the caller must close.
func Read(ctx context.Context, paths []string, options track.ReadOptions, limits Limits) (track.Source, *track.Report, error) {
	rows, err := track.Open(ctx, paths, options)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close() //nolint:errcheck // the files were only read
	if _, err := rows.Tidier(); err != nil {
		return nil, nil, err
	}
	s := sorter{Limits: limits}
	defer func() { s.scratch.Close() }()
	if err := s.gather(rows); err != nil {
		return nil, nil, err
	}
	report := rows.Report()
	if s.runs == nil {
		set, err := rows.Set(gather.Tracks[track.Track](&s.Gatherer))
		return set, report, err
	}
	if err := s.flush(); err != nil {
		return nil, nil, err
	}
	merge := &Merge{Limits: limits}
	for _, pages := range s.runs {
		merge.Runs = append(merge.Runs, Run{s.scratch, pages})
	}
	merge.SharedID, err = rows.SharedID(merge.Parts(ctx))
	if err != nil {
		return nil, nil, err
	}
	// Each tidying writes a new file in place of the one that it reads.
	tracks := &Tracks{Limits: limits, Units: report.Frame}
	tidy := func(tidier track.Tidier) error {
		file, out, err := limits.newScratch()
		if err != nil {
			return err
		}
		tidied, err := merge.Tidy(ctx, tidier, out)
		s.scratch.Close()
		s.scratch = file
		tracks.Run = Run{file, tidied.Pages}
		report.Tracks = tidied.Tracks
		report.Dropped.Add(tidied.Dropped)
		merge = tracks.merge()
		return err
	}
	if err := rows.Finish(tracks, tidy); err != nil {
		return nil, nil, err
	}
	s.scratch = nil
	return tracks, report, nil
}
