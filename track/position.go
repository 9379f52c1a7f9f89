package track

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/covary-go/covary/internal/option"
	"github.com/covary-go/covary/table"
)

// The usual names of columns, as table.Key has them, the surest first.
var (
	lonKeys = []string{"lon", "longitude", "lng", "long", "locationlong", "decimallongitude", "longitudedeg", "londeg", "londd", "gpslongitude", "gpslon", "positionlong", "lonwgs84"}
	latKeys = []string{"lat", "latitude", "locationlat", "decimallatitude", "latitudedeg", "latdeg", "latdd", "gpslatitude", "gpslat", "positionlat", "latwgs84"}
	xKeys   = []string{"x", "positionx", "posx", "xpos", "xposition", "xcenter", "centerx", "xcentre", "centroidx", "xcentroid", "cx", "xcoord", "xm", "xpx", "globalx", "localx", "easting", "utmeasting", "utmx", "east"}
	yKeys   = []string{"y", "positiony", "posy", "ypos", "yposition", "ycenter", "centery", "ycentre", "centroidy", "ycentroid", "cy", "ycoord", "ym", "ypx", "globaly", "localy", "northing", "utmnorthing", "utmy", "north"} //nolint:misspell // global y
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

// findAxes returns the columns of two coordinates, by the names given or else the usual ones, or nil.
func (p *plan) findAxes(by [2]option.Name, given [2]string, keys [2][]string) ([]int, error) {
	columns := make([]int, 2)
	for axis := range columns {
		var err error
		columns[axis] = p.known(keys[axis])
		if given[axis] != "" {
			columns[axis], err = p.find(by[axis], given[axis])
		} else if columns[axis] >= 0 {
			err = p.refuseRepeat(by[axis], columns[axis])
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

// refuseRepeat fails if a column shares its name with another.
func (p *plan) refuseRepeat(by option.Name, column int) error {
	name, first := strings.CutSuffix(p.namesOf(column), " (1)")
	if !first || !slices.Contains(p.layout.Names(), name+" (2)") {
		return nil
	}
	_, err := p.find(by, name)
	return err
}

func (p *plan) findPosition() error {
	o := p.options
	planar, geographic := o.X != "" || o.Y != "", o.Lon != "" || o.Lat != ""
	var columns []int
	var err error
	if !planar {
		columns, err = p.findAxes([2]option.Name{option.Lon, option.Lat}, [2]string{o.Lon, o.Lat}, [2][]string{lonKeys, latKeys})
		isEmpty := func(column int) bool { return column < 0 || p.layout.Columns[column].Empty }
		if columns != nil && !geographic && isEmpty(columns[0]) && !isEmpty(p.known(xKeys)) && !isEmpty(p.known(yKeys)) {
			columns = nil
		}
		if p.hasCamera() && !geographic && p.known(xKeys) >= 0 {
			columns = nil
		}
		p.geographic = columns != nil
	}
	if columns == nil && err == nil && !geographic {
		columns, err = p.findAxes([2]option.Name{option.X, option.Y}, [2]string{o.X, o.Y}, [2][]string{xKeys, yKeys})
	}
	if columns == nil && err == nil && !planar && !geographic {
		if p.findBox() || p.findGeometry() || p.findPair() {
			return nil
		}
		columns = p.axesByWord()
	}
	switch {
	case err != nil:
		return err
	case columns != nil:
		p.used.X, p.used.Y = p.namesOf(columns[0]), p.namesOf(columns[1])
		p.useAxes(columns[0], columns[1])
		if !planar && p.used.X == "x" && p.used.Y == "y" && p.layout.CRS.Kind != table.Undeclared && p.layout.CRS.Kind != table.Geographic {
			p.useCRS(p.layout.CRS, func() bool { return p.sampleFitsGlobe(columns[0], columns[1]) })
		}
		return nil
	case !p.layout.Named:
		return p.failf("there is no header to say where %w and %w are: name the %d columns, as in %w t,id,x,y, or give %w mot or %w sdd",
			option.X, option.Y, len(p.layout.Columns), option.Names, option.Style, option.Style)
	}
	return p.failf("no columns for the position were found: name them with %w and %w, or %w and %w (%s)",
		option.X, option.Y, option.Lon, option.Lat, p.layout.Describe())
}

func (p *plan) sampleFitsGlobe(xColumn, yColumn int) bool {
	return !slices.ContainsFunc(p.reader.SampleNumbers(xColumn), func(x float64) bool { return !fitsGlobe(x, 0) }) &&
		!slices.ContainsFunc(p.reader.SampleNumbers(yColumn), func(y float64) bool { return !fitsGlobe(0, y) })
}

// axesByWord finds names such as vehicle_x and vehicle_y, if there is just one such pair.
func (p *plan) axesByWord() []int {
	if lon, lat := p.onlyWithWord("lon", "lng", "longitude"), p.onlyWithWord("lat", "latitude"); lon >= 0 && lat >= 0 {
		p.geographic = true
		return []int{lon, lat}
	}
	if x, y := p.onlyWithWord("x"), p.onlyWithWord("y"); x >= 0 && y >= 0 {
		return []int{x, y}
	}
	return nil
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
	p.positionColumns = []int{xColumn, yColumn}
	x, y := p.ask(table.NumberField(xColumn)), p.ask(table.NumberField(yColumn))
	p.position = func(batch *table.Batch, row int) (float64, float64, error) {
		return batch.Numbers[x][row], batch.Numbers[y][row], nil
	}
	p.past180 = slices.ContainsFunc(p.reader.SampleNumbers(xColumn), isPast180)
}

// findBox takes the foot of a box that is given by its size, as cameras beside a street have it, and
// the centre of one given by its corners. Through a homography only the foot is on the ground,
// unless the view is a drone's.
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
		p.positionColumns = columns[:]
		foot := p.hasCamera() && p.options.Style != SDD
		p.used.X, p.used.Y = p.namesOf(columns[0], columns[2]), p.namesOf(columns[1], columns[3])
		p.position = func(batch *table.Batch, row int) (float64, float64, error) {
			left, top := batch.Numbers[f[0]][row], batch.Numbers[f[1]][row]
			across, down := batch.Numbers[f[2]][row], batch.Numbers[f[3]][row]
			if box.sized {
				return left + across/2, top + down, nil
			}
			if foot {
				return (left + across) / 2, down, nil
			}
			return (left + across) / 2, (top + down) / 2, nil
		}
		return true
	}
	return false
}

// findGeometry reads points in well-known text. With no reference system, they are degrees if all but a
// hundredth of the file's can be.
func (p *plan) findGeometry() bool {
	column := p.known(geometryKeys)
	for other := 0; column < 0 && other < len(p.layout.Columns); other++ {
		if slices.ContainsFunc(p.reader.Sample(other), wktPoint.MatchString) {
			column = other
		}
	}
	if column < 0 {
		return false
	}
	f := p.ask(table.TextField(column))
	p.used.X, p.used.Y = p.namesOf(column), p.namesOf(column)
	p.positionColumns = []int{column}
	p.position = func(batch *table.Batch, row int) (float64, float64, error) { return parsePoint(batch.Texts[f][row]) }
	crs, sample := p.layout.CRS, p.reader.Sample(column)
	if at := slices.IndexFunc(sample, func(cell string) bool { return strings.HasPrefix(cell, "SRID=") }); at >= 0 {
		srid, _, _ := strings.Cut(sample[at], ";")
		crs = table.ParseCRS(srid)
	}
	p.useCRS(crs, func() bool {
		rows, beyond := 0, 0
		count := func(cell string) {
			x, y, _ := parsePoint(cell) // reading will meet any fault
			rows++
			if !fitsGlobe(x, y) {
				beyond++
			}
		}
		for _, cell := range sample {
			count(cell)
		}
		if beyond <= rows/100 {
			p.scan(func(cells []string) bool {
				count(cells[column])
				return true
			})
		}
		return beyond <= rows/100
	})
	return true
}

// findPair reads "latitude,longitude" from one cell, where the order is sure: by the column's name,
// or because the file is Flightradar24's.
func (p *plan) findPair() bool {
	column := p.known([]string{"latlon", "latlng", "latlong"})
	if column < 0 && p.layout.Known("callsign") != nil {
		column = p.known([]string{"position"})
	}
	if column < 0 {
		return false
	}
	f := p.ask(table.TextField(column))
	p.geographic = true
	p.used.X, p.used.Y = p.namesOf(column), p.namesOf(column)
	p.position = func(batch *table.Batch, row int) (float64, float64, error) {
		first, second, _ := strings.Cut(strings.Trim(batch.Texts[f][row], "()[]"), ",")
		lat, latErr := parseDegrees(strings.TrimSpace(first), 'N', 'S')
		lon, lonErr := parseDegrees(strings.TrimSpace(second), 'E', 'W')
		return lon, lat, errors.Join(lonErr, latErr)
	}
	return true
}

// positionCodes knows the places that receivers report when they have no fix: latitude 91, longitude
// 181 unless longitudes run to 360, and 0,0 unless the batch has fixes near it.
type positionCodes struct {
	plan              *plan
	batch             *table.Batch
	scanned, nearZero bool
}

func (c *positionCodes) meanNoFix(lon, lat float64) bool {
	if lat == 91 || (lon != 181 && (lon != 0 || lat != 0)) {
		return lat == 91
	}
	if !c.scanned {
		c.scanned = true
		for row := range c.batch.Lines {
			x, y, _ := c.plan.position(c.batch, row)
			c.plan.past180 = c.plan.past180 || isPast180(x)
			c.nearZero = c.nearZero || ((x != 0 || y != 0) && math.Abs(math.Remainder(x, 360))+math.Abs(y) < 2)
		}
	}
	if lon == 181 {
		return !c.plan.past180
	}
	return !c.nearZero
}
