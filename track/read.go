package track

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/covary-go/covary/internal/enum"
	"github.com/covary-go/covary/internal/gather"
	"github.com/covary-go/covary/internal/option"
	"github.com/covary-go/covary/table"
)

// A Style is a convention for files that have no header.
type Style int

// The styles.
const (
	// ByName finds the columns by their names.
	ByName Style = iota
	// MOT is the layout of MOTChallenge. The position is the foot of the box.
	MOT
	// SDD is the layout of the Stanford Drone Dataset. The position is the centre of the box.
	SDD
)

var styleNames = enum.Names[Style]{"auto", "mot", "sdd"}

func (s Style) String() string { return styleNames.String(s) }

// MarshalText returns the style's name.
func (s Style) MarshalText() ([]byte, error) { return styleNames.Marshal(s) }

// UnmarshalText sets the style from its name.
func (s *Style) UnmarshalText(text []byte) error { return styleNames.Unmarshal(s, text) }

// ReadOptions are the settings of Read and Open. The zero value finds everything from the files, and
// keeps every usable row.
type ReadOptions struct {
	Table table.Options
	Style Style
	// ID, Time, X, Y, Lon and Lat name columns. ID and Time may list several, with commas between.
	ID, Time, X, Y, Lon, Lat string
	// FPS turns frame numbers into seconds.
	FPS float64
	// Homography, if set, takes positions from a camera's pixels to the ground, where Box and MinSpeed
	// then apply. Rows on or over the horizon are left out.
	Homography Homography
	// Separate keeps each file's ids apart, by putting the file's name before them.
	Separate bool
	// Keep names the columns of Track.Kept. A track's value is its earliest that is not empty.
	Keep []string
	// Covariates names the columns of Track.Covariates, which may hold numbers or the levels of a category.
	Covariates []string

	// Where lists conditions that a row must all meet.
	Where []Condition
	// Box, if set, keeps the rows inside it.
	Box *Box
	// From and To keep the rows with From <= time < To. They are written as the input's times, or as ISO dates.
	From, To string
	// MinSpeed drops the points that are both reached and left more slowly than this, in metres or
	// input units for each unit of T.
	MinSpeed float64
	// Thin is the least time between the points that are kept.
	Thin Span
	// AutoThin has Read choose Thin, for tracks that are sampled much faster than they change.
	AutoThin bool
}

func (o *ReadOptions) check() error {
	switch {
	case (o.X != "" || o.Y != "") && (o.Lon != "" || o.Lat != ""):
		return fmt.Errorf("give either %w and %w, or %w and %w", option.X, option.Y, option.Lon, option.Lat)
	case !(o.FPS >= 0) || math.IsInf(o.FPS, 0):
		return fmt.Errorf("%w must be a positive number", option.FPS)
	case !(o.MinSpeed >= 0):
		return fmt.Errorf("%w must not be negative", option.MinSpeed)
	case !o.Homography.IsZero():
		return o.Homography.Validate()
	}
	return nil
}

// Read gathers the tracks of some files in memory. "-" is standard input. The result does not depend
// on the order of the rows: tracks are sorted by id, with numbers in their natural order.
func Read(ctx context.Context, paths []string, options ReadOptions) (*Set, *Report, error) {
	rows, err := Open(ctx, paths, options)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close() //nolint:errcheck // the files were only read
	if _, err := rows.Tidier(); err != nil {
		return nil, nil, err
	}
	gatherer := gather.Gatherer[Point, Reading, Covariate]{Covariates: options.Covariates}
	for fixes, err := range rows.All() {
		if err != nil {
			return nil, nil, err
		}
		gatherer.Add(fixes.IDs, fixes.Points, fixes.Kept, fixes.Readings)
	}
	set, err := rows.Set(gather.Tracks[Track](&gatherer))
	return set, rows.Report(), err
}

// Set ends a reading whose rows are all in these tracks, in the order in which they came.
func (r *Rows) Set(tracks []Track) (*Set, error) {
	set := &Set{Units: r.report.Frame, Tracks: tracks}
	if err := r.refuseInterleaved(set.Tracks); err != nil {
		return set, err
	}
	if id, err := r.SharedID(set.All(r.ctx)); err != nil {
		return set, err
	} else if id != "" {
		set.Tracks = []Track{{ID: id, Kept: tracks[0].Kept}}
		for _, t := range tracks {
			set.Tracks[0].Points = append(set.Tracks[0].Points, t.Points...)
			set.Tracks[0].Covariates = gather.JoinCovariates(set.Tracks[0].Covariates, t.Covariates)
		}
	}
	return set, r.Finish(set, func(tidier Tidier) (err error) {
		set.Tracks, err = tidier.TidyAll(r.ctx, set.Tracks, &r.report.Dropped)
		r.report.Tracks = len(set.Tracks)
		return err
	})
}

// Finish ends a reading whose tracks are kept elsewhere, and returns the Verdict. Each call of tidy
// must apply the tidier to them all, so that tracks yields the result, and update the report.
func (r *Rows) Finish(tracks Source, tidy func(Tidier) error) error {
	tidier, err := r.Tidier()
	if err == nil {
		err = tidy(tidier)
	}
	if err != nil || !r.options.AutoThin {
		return cmp.Or(err, r.Verdict())
	}
	tidier.MinSpeed = 0
	tidier.Thin, err = suggestThinning(r.ctx, tracks)
	note := "the tracks need no thinning"
	if err == nil && tidier.Thin > 0 {
		note = fmt.Sprintf("thinned as by %v %s", option.Thin, r.report.Span(tidier.Thin))
		err = tidy(tidier)
	}
	r.report.Notes = append(r.report.Notes, note)
	return cmp.Or(err, r.Verdict())
}
