package track

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/covary-go/covary/table"
)

// The usual names of columns, as table.Key has them, the surest first.
var (
	lonKeys = []string{"lon", "longitude", "lng", "long", "locationlong", "decimallongitude", "longitudedeg", "londeg", "londd", "gpslongitude", "gpslon", "positionlong", "lonwgs84"}
	latKeys = []string{"lat", "latitude", "locationlat", "decimallatitude", "latitudedeg", "latdeg", "latdd", "gpslatitude", "gpslat", "positionlat", "latwgs84"}
	xKeys   = []string{"x", "positionx", "posx", "xpos", "xposition", "xcenter", "centerx", "xcentre", "centroidx", "xcentroid", "cx", "xcoord", "xm", "xpx", "globalx", "localx", "easting", "utmeasting", "utmx", "east"}
	yKeys   = []string{"y", "positiony", "posy", "ypos", "yposition", "ycenter", "centery", "ycentre", "centroidy", "ycentroid", "cy", "ycoord", "ym", "ypx", "globaly", "localy", "northing", "utmnorthing", "utmy", "north"}
	// A geometry column holds points in well-known text.
	geometryKeys = []string{"geometry", "geom", "wkt", "thegeom"}
)

// boxKeys name the left, top, and either the right and bottom or the width and height of a box.
var boxKeys = []struct {
	keys  [4][]string
	sized bool
}{
	{[4][]string{{"bbleft", "bboxleft", "left"}, {"bbtop", "bboxtop", "top"}, {"bbwidth", "bboxwidth", "width", "w"}, {"bbheight", "bboxheight", "height", "h"}}, true},
	{[4][]string{{"xmin", "x1", "xtl", "left"}, {"ymin", "y1", "ytl", "top"}, {"xmax", "x2", "xbr", "right"}, {"ymax", "y2", "ybr", "bottom"}}, false},
}

var styleColumns = map[Style][]string{
	MOT: {"frame", "id", "bb_left", "bb_top", "bb_width", "bb_height"},
	SDD: {"id", "xmin", "ymin", "xmax", "ymax", "frame", "lost", "occluded", "generated", "class"},
}

// A plan is how to get fixes from one file: the fields to read, and which of them is what.
type plan struct {
	reader  *table.Reader
	layout  table.Layout
	options *ReadOptions
	fields  []table.Field
	used    Columns

	ids, kept, timeColumns []int
	time                   int
	position               func(batch *table.Batch, row int) (x, y float64, err error)
	wheres, marks          []test
	geographic, frames     bool
	// numberedIDs says that an id such as NaN or None is a missing one.
	numberedIDs bool
	// past180 says that longitudes beyond 180 have been met, so that 181 is a place and not a code.
	past180 bool
}

func newPlan(reader *table.Reader, options *ReadOptions) (*plan, error) {
	p := &plan{reader: reader, layout: reader.Layout(), options: options}
	if options.Style == MOT {
		p.nameMOTColumns()
	}
	for _, step := range []func() error{p.findPosition, p.findTime, p.findID, p.findChosen} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	p.findMarks()
	return p, nil
}

// nameMOTColumns names the columns after the box, which differ between the years of the challenge.
func (p *plan) nameMOTColumns() {
	names := []string{"conf", "world_x", "world_y", "world_z"}
	if len(p.layout.Columns) == 9 {
		names = []string{"conf", "class", "visibility"}
	}
	for i, name := range names[:max(0, min(len(names), len(p.layout.Columns)-6))] {
		p.layout.Columns[6+i].Name = name
	}
}

// ask adds a field, and returns its index in a batch.
func (p *plan) ask(field table.Field) int {
	p.fields = append(p.fields, field)
	return len(p.fields) - 1
}

func (p *plan) failf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p.reader.Name(), fmt.Errorf(format, args...))
}

// find returns the column that a flag names.
func (p *plan) find(flag, name string) (int, error) {
	column, err := p.layout.Find(name)
	if err != nil {
		return 0, p.failf("%s: %w", flag, err)
	}
	return column, nil
}

// findAll is find for a list of names.
func (p *plan) findAll(flag, names string) ([]int, error) {
	if column, err := p.layout.Find(names); err == nil {
		return []int{column}, nil
	}
	var columns []int
	for name := range strings.SplitSeq(names, ",") {
		column, err := p.find(flag, name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, nil
}

func (p *plan) namesOf(columns ...int) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = p.layout.Columns[column].Name
	}
	return strings.Join(names, ",")
}

// known returns the best column that has one of these names, or -1. One with values beats an empty one.
func (p *plan) known(keys []string) int {
	found := p.layout.Known(keys...)
	if at := slices.IndexFunc(found, func(i int) bool { return !p.layout.Columns[i].Empty }); at >= 0 {
		return found[at]
	}
	return append(found, -1)[0]
}

// findAxes returns the columns of two coordinates, by the names given or else the usual ones, or nil.
func (p *plan) findAxes(flags, given [2]string, keys [2][]string) ([]int, error) {
	columns := make([]int, 2)
	for axis := range columns {
		var err error
		if columns[axis] = p.known(keys[axis]); given[axis] != "" {
			columns[axis], err = p.find(flags[axis], given[axis])
		} else if columns[axis] >= 0 {
			_, err = p.find(flags[axis], p.namesOf(columns[axis])) // fails if the name occurs twice
		}
		if err != nil {
			return nil, err
		}
	}
	if columns[0] < 0 || columns[1] < 0 {
		return nil, nil
	}
	return columns, nil
}

func (p *plan) findPosition() error {
	o := p.options
	planar, geographic := o.X != "" || o.Y != "", o.Lon != "" || o.Lat != ""
	var columns []int
	var err error
	if !planar {
		columns, err = p.findAxes([2]string{"--lon", "--lat"}, [2]string{o.Lon, o.Lat}, [2][]string{lonKeys, latKeys})
		p.geographic = columns != nil
	}
	if columns == nil && err == nil && !geographic {
		columns, err = p.findAxes([2]string{"--x", "--y"}, [2]string{o.X, o.Y}, [2][]string{xKeys, yKeys})
	}
	switch {
	case err != nil:
		return err
	case columns != nil:
		p.used.X, p.used.Y = p.namesOf(columns[0]), p.namesOf(columns[1])
		p.useAxes(columns[0], columns[1])
		return nil
	case !planar && !geographic && (p.findBox() || p.findGeometry()):
		return nil
	case !p.layout.Named:
		return p.failf("there is no header to say where --x and --y are: name the %d columns, as in --columns t,id,x,y, or give --format mot or --format sdd", len(p.layout.Columns))
	}
	return p.failf("no columns for the position were found: name them with --x and --y, or --lon and --lat (%s)", p.layout.Describe())
}

func (p *plan) useAxes(xColumn, yColumn int) {
	if first := p.reader.Sample(yColumn); p.geographic && slices.ContainsFunc(first, hasHemisphere) {
		x, y := p.ask(table.TextField(xColumn)), p.ask(table.TextField(yColumn))
		p.position = func(batch *table.Batch, row int) (float64, float64, error) {
			lon, lonErr := parseDegrees(batch.Texts[x][row], 'E', 'W')
			lat, latErr := parseDegrees(batch.Texts[y][row], 'N', 'S')
			return lon, lat, errors.Join(lonErr, latErr)
		}
		return
	}
	x, y := p.ask(table.NumberField(xColumn)), p.ask(table.NumberField(yColumn))
	p.position = func(batch *table.Batch, row int) (float64, float64, error) {
		return batch.Numbers[x][row], batch.Numbers[y][row], nil
	}
	p.past180 = slices.ContainsFunc(p.reader.SampleNumbers(xColumn), isPast180)
}

// findBox takes the foot of a box that is given by its size, as cameras beside a street have it, and
// the centre of one given by its corners.
func (p *plan) findBox() bool {
	for _, box := range boxKeys {
		var columns, f [4]int
		for i, keys := range box.keys {
			columns[i] = p.known(keys)
		}
		if slices.Contains(columns[:], -1) {
			continue
		}
		for i, column := range columns {
			f[i] = p.ask(table.NumberField(column))
		}
		p.used.X, p.used.Y = p.namesOf(columns[0], columns[2]), p.namesOf(columns[1], columns[3])
		p.position = func(batch *table.Batch, row int) (float64, float64, error) {
			left, top, across, down := batch.Numbers[f[0]][row], batch.Numbers[f[1]][row], batch.Numbers[f[2]][row], batch.Numbers[f[3]][row]
			if box.sized {
				return left + across/2, top + down, nil
			}
			return (left + across) / 2, (top + down) / 2, nil
		}
		return true
	}
	return false
}

// findGeometry reads points in well-known text. They are taken as degrees if they all can be.
func (p *plan) findGeometry() bool {
	column := p.known(geometryKeys)
	if column < 0 {
		return false
	}
	p.geographic = !slices.ContainsFunc(p.reader.Sample(column), func(cell string) bool {
		x, y, _ := parsePoint(cell)
		return math.Abs(x) > 360 || math.Abs(y) > 90
	})
	f := p.ask(table.TextField(column))
	p.used.X, p.used.Y = p.namesOf(column), p.namesOf(column)
	p.position = func(batch *table.Batch, row int) (float64, float64, error) { return parsePoint(batch.Texts[f][row]) }
	return true
}

func (p *plan) findTime() error {
	columns := p.reader.FindTime()
	if frames := p.layout.Known("frame", "frameid", "framenumber"); p.options.FPS != 0 && len(frames) > 0 {
		columns = frames[:1]
	}
	if p.options.Time != "" {
		var err error
		if columns, err = p.findAll("--time", p.options.Time); err != nil {
			return err
		}
	}
	if columns == nil {
		return p.failf("no column of times was found: name it with --time (%s)", p.layout.Describe())
	}
	field, err := p.reader.TimeField(columns...)
	if err != nil {
		return err
	}
	heading := p.layout.Columns[columns[0]]
	p.timeColumns, p.used.Time = columns, p.namesOf(columns...)
	p.frames = !field.Time.Dated() && strings.Contains(strings.ToLower(heading.Name+strings.Join(heading.Labels, "")), "frame")
	if p.options.FPS != 0 {
		if heading.Kind != table.NumberKind {
			return p.failf("--fps is for frame numbers, and the column %s holds dates", heading.Name)
		}
		field.Time, p.frames = table.TimeFormat{PerSecond: p.options.FPS}, true
	}
	p.time = p.ask(field)
	return nil
}

func (p *plan) findChosen() error {
	for _, name := range p.options.Keep {
		column, err := p.layout.Find(name)
		if err != nil {
			return p.failf("%w", err)
		}
		p.kept = append(p.kept, p.ask(table.TextField(column)))
	}
	for _, condition := range p.options.Where {
		passes, err := condition.compile(p)
		if err != nil {
			return err
		}
		p.wheres = append(p.wheres, passes)
	}
	return nil
}

// findMarks finds the columns by which a vendor disowns a row.
func (p *plan) findMarks() {
	mark := func(disowning []string, keys ...string) {
		for _, column := range p.layout.Known(keys...) {
			p.marks = append(p.marks, Condition{Operator: NotEqual, Values: disowning}.textTest(p.ask(table.TextField(column)), p.layout.Columns[column]))
		}
	}
	yes, no := []string{"1", "true", "yes"}, []string{"0", "false", "no"}
	mark(yes, "lost", "outside", "manuallymarkedoutlier", "algorithmmarkedoutlier", "importmarkedoutlier")
	mark(no, "visible")
	if table.Key(p.used.X) == "positionx" { // TrackMate; elsewhere, visibility is a measurement
		mark(no, "visibility")
	}
	// In MOT ground truth a confidence of 0 means "ignore". Some trackers write 0 in every row.
	if p.options.Style == MOT && len(p.layout.Columns) > 6 && (len(p.layout.Columns) == 9 || slices.Contains(p.reader.SampleNumbers(6), 1)) {
		mark(no, "conf")
	}
}
