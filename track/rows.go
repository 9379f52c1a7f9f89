package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"os"
	"path/filepath"

	"github.com/covary-go/covary/internal/gather"
	"github.com/covary-go/covary/internal/option"
	"github.com/covary-go/covary/table"
)

// Rows streams the fixes of some files in the files' own order, in bounded memory. It applies every
// rule that needs only the row itself; a Tidier has those that need a whole track.
type Rows struct {
	ctx     context.Context
	paths   []string
	options ReadOptions
	report  Report
	// stems counts the files that share each stem.
	stems map[string]int
	// current is the open file.
	current  *plan
	from, to float64
	// first is the file that set the frame.
	first plan
	share
}

type share struct{ gather.Share }

// Fixes is a run of rows. Rows uses its slices again; its strings may be kept, and are best cloned.
type Fixes struct {
	IDs    []string
	Points []Point
	// Kept[c] holds the cells of column c of ReadOptions.Keep.
	Kept [][]string
	// Readings[c] holds each row's reading of ReadOptions.Covariates[c].
	Readings [][]Reading
}

// Open starts on the first file, so that the report's Frame and Time are known. With
// options.Table.Live, the rows of a pipe come as they arrive.
func Open(ctx context.Context, paths []string, options ReadOptions) (*Rows, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return nil, errors.New("no file of tracks is given")
	}
	if options.Table.Names == nil {
		options.Table.Names = styleColumns[options.Style]
	}
	r := &Rows{ctx: ctx, paths: table.Expand(paths), options: options, stems: map[string]int{}, from: math.Inf(-1), to: math.Inf(1)}
	for _, path := range r.paths {
		r.stems[table.Stem(path)]++
	}
	var err error
	r.current, err = r.openFile(r.paths[0])
	reference := r.current
	if ambiguous := errors.Is(err, table.ErrAmbiguousDates); (ambiguous && r.paths[0] != "-") || (err == nil && r.current.isEmpty()) {
		if later := r.referenceFile(); later != nil && ambiguous {
			r.current, err = r.openFile(r.paths[0])
			reference = r.current
		} else if later != nil {
			reference = later
		}
	}
	if err != nil {
		return nil, err
	}
	r.report = Report{Time: reference.format, Frames: reference.frames, Frame: reference.frame()}
	r.report.Frame.Homography = reference.homography()
	r.first = *reference
	if err := r.parseBounds(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (p *plan) isEmpty() bool { return len(p.reader.Sample(0)) == 0 }

func (p *plan) frame() Frame {
	return Frame{Geographic: p.geographic, Dated: p.format.Dated()}
}

func (r *Rows) openFile(path string) (*plan, error) {
	reader, err := table.Open(r.ctx, path, r.options.Table)
	if err != nil {
		return nil, err
	}
	p, err := newPlan(reader, &r.options, r.first.used.ID)
	if err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	// Later files are read as this one, where they leave something open.
	if !p.isEmpty() {
		r.options.Table.Layout = new(reader.Layout())
	}
	return p, nil
}

// referenceFile looks into the later files for one that has rows and tells days from months, as that
// of the 13th does. It returns that file's plan, closed, or nil.
func (r *Rows) referenceFile() *plan {
	for _, path := range r.paths[1:] {
		if info, err := os.Stat(path); path == "-" || (err == nil && !info.Mode().IsRegular()) {
			continue // a pipe cannot be read twice
		}
		if p, err := r.openFile(path); err == nil && p.reader.Close() == nil && !p.isEmpty() {
			return p
		}
	}
	return nil
}

func (r *Rows) parseBounds() error {
	parse := func(name option.Name, text string, bound *float64) (err error) {
		if text != "" {
			*bound, err = r.report.Time.Parse(text)
		}
		if err != nil {
			return fmt.Errorf("%w: %w", name, err)
		}
		return nil
	}
	if err := cmp.Or(parse(option.From, r.options.From, &r.from), parse(option.To, r.options.To, &r.to)); err != nil {
		return err
	}
	if box := r.options.Box; box != nil && box.MinX > box.MaxX && !r.report.Frame.Geographic {
		return fmt.Errorf("%w is xmin,ymin,xmax,ymax, and its xmin is above its xmax", option.Box)
	}
	return nil
}

// Report returns the report, whose counts grow as rows are read.
func (r *Rows) Report() *Report { return &r.report }

// Covariates returns the names of Fixes.Readings.
func (r *Rows) Covariates() []string { return r.options.Covariates }

// Tidier returns the rules of the options that need a whole track.
func (r *Rows) Tidier() (Tidier, error) {
	thin, err := r.report.Duration(r.options.Thin)
	return Tidier{Frame: r.report.Frame, MinSpeed: r.options.MinSpeed, Thin: thin, Threads: r.options.Table.Threads}, err
}

// Close releases the open file.
func (r *Rows) Close() error { return r.current.reader.Close() }

// All reads the files, and can be called once. An error ends the sequence.
func (r *Rows) All() iter.Seq2[*Fixes, error] {
	return func(yield func(*Fixes, error) bool) {
		fixes := &Fixes{Kept: make([][]string, len(r.options.Keep)), Readings: make([][]Reading, len(r.options.Covariates))}
		var detector degreeDetector
		for i, path := range r.paths {
			if gather.Skips(r, i) {
				continue
			}
			if i > 0 {
				if err := r.advance(path); err != nil {
					yield(nil, err)
					return
				}
			}
			for fixes, err := range r.file(path, fixes) {
				if err == nil && !r.report.Frame.Geographic {
					detector.add(fixes)
				}
				if !yield(fixes, err) || err != nil {
					return
				}
			}
		}
		if r.current.crs.Kind == table.Undeclared {
			r.report.Notes = append(r.report.Notes, detector.notes(r.current.used, r.current.hasCamera())...)
		}
	}
}

// file reads the open file into fixes, a batch at a time, and adds it to the report.
func (r *Rows) file(path string, fixes *Fixes) iter.Seq2[*Fixes, error] {
	return func(yield func(*Fixes, error) bool) {
		p, prefix := r.current, r.idPrefix(path)
		r.report.Files = append(r.report.Files, FileReport{Name: p.reader.Name(), Format: p.layout.Format, Separator: p.layout.Separator, Columns: p.used})
		clock := newClockChangeDetector()
		for batch, err := range p.reader.Batches(p.fields...) {
			if err == nil {
				err = r.convert(fixes, batch, prefix)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if p.format.Dated() && !p.format.Zoned() {
				clock.split(fixes)
			}
			if len(fixes.Points) > 0 && !yield(fixes, nil) {
				return
			}
		}
		if err := p.refuseLateID(); err != nil {
			yield(nil, err)
			return
		}
		tally := p.reader.Tally()
		r.report.Files[len(r.report.Files)-1].Rows = tally.Rows + tally.Bad
		r.report.Rows += tally.Bad
		r.report.Dropped[Unreadable] += tally.Bad
		r.report.Breaks += clock.breaks
		if p.segments != nil {
			r.report.Breaks += p.segments.breaks
		}
		r.report.Notes = append(r.report.Notes, p.reader.Notes()...)
		r.report.Notes = append(r.report.Notes, clock.notes(p.reader.Name(), p.format)...)
	}
}

// advance moves on to the next file, which must be of the same kind as the first.
func (r *Rows) advance(path string) error {
	if err := r.Close(); err != nil {
		return err
	}
	p, err := r.openFile(path)
	if err != nil {
		return err
	}
	r.current = p
	describe := func(frame Frame) string {
		return map[bool]string{true: "degrees", false: "x and y"}[frame.Geographic] + " with " + map[bool]string{true: "dates", false: "plain numbers for times"}[frame.Dated]
	}
	frame := p.frame()
	frame.Homography = r.report.Frame.Homography
	if time := p.format; time.Layout == "" && r.report.Time.Layout == "" && time.PerSecond == r.report.Time.PerSecond && !time.Serial && !r.report.Time.Serial {
		frame.Dated = r.report.Frame.Dated // the same count of seconds, which only looked like Unix time in one file
	}
	if frame != r.report.Frame && !p.isEmpty() {
		return p.failf("it has %s, and %s has %s", describe(frame), r.first.reader.Name(), describe(r.report.Frame))
	}
	if own, first := p.crs.Name, r.first.crs.Name; !frame.Geographic && own != first && own != "" && first != "" {
		return p.failf("it is in %s, and %s is in %s: convert them to one system", own, r.first.reader.Name(), first)
	}
	return nil
}

// idPrefix returns what stands before a file's ids. The tracks of GPX and the lines of GeoJSON are
// only named within their file.
func (r *Rows) idPrefix(path string) string {
	p := r.current
	local := len(p.ids) == 0 || (p.layout.Format == table.GPX && p.used.ID == "track") || (p.layout.Format == table.GeoJSON && p.used.ID == "feature")
	if !r.options.Separate && (!local || len(r.paths) == 1) {
		return ""
	}
	if r.stems[table.Stem(path)] > 1 {
		return filepath.ToSlash(path)
	}
	return table.Stem(path)
}

// soleID is the id of the one track of a file without ids.
const soleID = "1"

// convert sets fixes to the usable rows of a batch, and counts the others.
func (r *Rows) convert(fixes *Fixes, batch *table.Batch, prefix string) error {
	p := r.current
	fixes.IDs, fixes.Points = fixes.IDs[:0], fixes.Points[:0]
	for c := range fixes.Kept {
		fixes.Kept[c] = fixes.Kept[c][:0]
	}
	for c, covariate := range p.covariates {
		fixes.Readings[c] = fixes.Readings[c][:0]
		covariate.parse(batch)
	}
	before := r.report.Rows
	r.report.Rows += len(batch.Lines)
	var lastCell, lastID string
	camera := p.hasCamera()
	codes := positionCodes{plan: p, batch: batch}
	for row := range batch.Lines {
		var t float64
		if p.time >= 0 {
			t = batch.Numbers[p.time][row]
		} else {
			t = float64(before+row+1) / cmp.Or(p.format.PerSecond, 1)
		}
		x, y, err := p.position(batch, row)
		var fault *table.RowError
		if err != nil {
			fault = p.reader.ErrorAt(batch.Lines[row], -1, err)
		} else if p.covariates != nil {
			fault = p.covariateFault(batch, row)
		}
		if fault != nil {
			if r.options.Table.BadRow == nil {
				return fault
			} else if err := r.options.Table.BadRow(fault); err != nil {
				return err
			}
		}
		if len(p.ids) != 1 || row == 0 || batch.Texts[p.ids[0]][row] != lastCell {
			lastID = p.idAt(batch, row, prefix)
			if len(p.ids) == 1 {
				lastCell = batch.Texts[p.ids[0]][row]
			}
		}
		point, onGround := Point{t, x, y}, true
		if camera {
			point.X, point.Y, onGround = r.report.Frame.Homography.Apply(x, y)
		}
		var reason Reason
		switch {
		case fault != nil:
			reason = Unreadable
		case fails(p.wheres, batch, row):
			reason = FailsWhere
		case p.quality != nil && p.isFlaggedBad(batch, row):
			reason = MarkedLost
		case lastID == "":
			reason = NoID
		case !(math.Abs(t) <= math.MaxFloat64):
			reason = NoTime
		case !(math.Abs(x)+math.Abs(y) <= math.MaxFloat64) || (p.geographic && codes.meanNoFix(x, y)):
			reason = NoPosition
		case p.geographic && (math.Abs(y) > 90 || math.Abs(x) > 720):
			reason = OffTheGlobe
		case !onGround:
			reason = OverHorizon
		case t < r.from || t >= r.to:
			reason = OutsideTimes
		case r.options.Box != nil && !r.options.Box.Holds(point, p.geographic):
			reason = OutsideBox
		default:
			id := lastID
			if p.segments != nil {
				id = p.segments.idAt(batch, row, id)
			}
			fixes.IDs, fixes.Points = append(fixes.IDs, id), append(fixes.Points, point)
			for c, f := range p.kept {
				fixes.Kept[c] = append(fixes.Kept[c], batch.Texts[f][row])
			}
			for c, covariate := range p.covariates {
				fixes.Readings[c] = append(fixes.Readings[c], Reading{t, covariate.numbers[row], covariate.levels[row]})
			}
			continue
		}
		r.report.Dropped[reason]++
	}
	return nil
}

// Verdict returns an error if what was dropped, by Rows and by a Tidier, shows that the files were
// misunderstood or that nothing is left. Call it after the last row.
func (r *Rows) Verdict() error {
	report := &r.report
	first := report.Files[0]
	name := first.Name
	if len(report.Files) > 1 {
		name += " and the other files"
	}
	usable := report.Points() + report.Dropped[Conflict] + report.Dropped[TooSlow] + report.Dropped[Thinned]
	switch conflicts := report.Dropped[Conflict]; {
	case report.Rows == 0:
		return fmt.Errorf("%s: the table is empty: it has a header and no rows", name)
	case report.Dropped[OffTheGlobe] > usable/4+report.Dropped[OutsideBox]+report.Dropped[OutsideTimes] && report.Dropped[OffTheGlobe] > 1:
		return fmt.Errorf("%s: %d rows have no place on the globe with %s as longitude and %s as latitude: if they are swapped give %w and %w, and if they are not degrees give %w and %w",
			name, report.Dropped[OffTheGlobe], first.Columns.X, first.Columns.Y, option.Lon, option.Lat, option.X, option.Y)
	case r.options.Homography.Side == 0 && report.Dropped[OverHorizon] > 1+(usable+report.Dropped[OutsideBox]+report.Dropped[OutsideTimes])/4:
		return fmt.Errorf("%s: the homography's horizon runs through the tracks, with %d of %d rows beyond it: check that the matrix goes from pixels to the ground, and is not its inverse or its transpose; or leave out what is in the sky with %w",
			name, report.Dropped[OverHorizon], report.Rows, option.Where)
	case report.Points() == 0:
		return fmt.Errorf("%s: no rows are left of %d: %s", name, report.Rows, report.Dropped)
	case conflicts < 3 || conflicts <= usable/3 || r.options.Thin.Value > 0 || r.options.AutoThin:
		return nil
	case first.Columns.ID == "":
		return fmt.Errorf("%s: %d of %d rows share their time with another place, and no column of ids was found: name it with %w (%s)",
			name, conflicts, report.Rows, option.ID, r.current.layout.Describe())
	default:
		return fmt.Errorf("%s: %d of %d rows give another place for the same %s and %s: name other columns with %w or %w, give %w if each file has its own ids, or give %w to keep one fix for each time",
			name, conflicts, report.Rows, first.Columns.ID, first.Columns.Time, option.ID, option.TrackTime, option.Separate, option.Thin)
	}
}
