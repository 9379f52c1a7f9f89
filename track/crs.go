package track

import (
	"fmt"
	"math"
	"slices"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/project"

	"github.com/covary-go/covary/internal/option"
	"github.com/covary-go/covary/table"
)

// useCRS reads positions in the system that is declared for them. Web Mercator becomes degrees, since
// its metres are too long by 1/cos(latitude). couldBeDegrees settles a code that is not known.
func (p *plan) useCRS(crs table.CRS, couldBeDegrees func() bool) {
	p.crs = crs
	switch crs.Kind {
	case table.Geographic:
		p.geographic = true
	case table.Undeclared, table.Unlisted:
		p.geographic = !p.hasCamera() && couldBeDegrees()
	case table.WebMercator:
		p.geographic = true
		projected := p.position
		p.position = func(batch *table.Batch, row int) (float64, float64, error) {
			x, y, err := projected(batch, row)
			lon, lat := p.unproject(x, y)
			return lon, lat, err
		}
	}
}

// unproject turns a file's coordinates into those of a Point.
func (p *plan) unproject(x, y float64) (float64, float64) {
	if p.crs.Kind != table.WebMercator {
		return x, y
	}
	place := project.Mercator.ToWGS84(orb.Point{x, y})
	return place.Lon(), place.Lat()
}

// fitsGlobe reports whether a place could be in degrees. It allows latitude 91, the code for no fix.
func fitsGlobe(x, y float64) bool { return !(math.Abs(x) > 360 || math.Abs(y) > 91) }

// A degreeDetector gathers the signs that positions which are read as flat are longitudes and latitudes:
// they lie on the globe, far from the origin for their extent, and move by tiny steps.
type degreeDetector struct {
	extent     *Box
	fractional bool
	// last and steps are from the first rows.
	last  map[string]Point
	steps []float64
	rows  int
}

const sampledSteps = 2000

func (s *degreeDetector) onGlobe() bool {
	return fitsGlobe(s.extent.MinX, s.extent.MinY) && fitsGlobe(s.extent.MaxX, s.extent.MaxY)
}

func (s *degreeDetector) add(fixes *Fixes) {
	if s.extent == nil {
		first := fixes.Points[0]
		s.extent = &Box{first.X, first.Y, first.X, first.Y}
		s.last = map[string]Point{}
	}
	if !s.onGlobe() {
		return
	}
	box := s.extent
	for _, p := range fixes.Points {
		if !box.Holds(p, false) {
			*box = box.with(p)
		}
	}
	for row, p := range fixes.Points[:min(len(fixes.Points), max(0, sampledSteps-s.rows))] {
		id := fixes.IDs[row]
		if before, known := s.last[id]; known {
			s.steps = append(s.steps, Frame{}.distance(before, p))
		}
		s.last[id] = p
		s.fractional = s.fractional || p.X != math.Trunc(p.X)
	}
	s.rows += len(fixes.Points)
}

// notes returns the advice for positions that look like degrees, if they do.
func (s *degreeDetector) notes(columns Columns, camera bool) []string {
	if s.extent == nil || !s.onGlobe() || !s.fractional || len(s.steps) == 0 {
		return nil
	}
	box := s.extent
	span := max(box.MaxX-box.MinX, box.MaxY-box.MinY)
	distance := math.Hypot(max(box.MinX, -box.MaxX, 0), max(box.MinY, -box.MaxY, 0))
	step := middle(slices.Clone(s.steps))
	switch likeDegrees := span < distance/20 || (span < 2*distance && step < distance/1000); {
	case !likeDegrees:
		return nil
	case camera:
		return []string{"the ground is taken as flat; if the homography gives degrees, make one that gives metres"}
	}
	return []string{fmt.Sprintf("positions are read as flat; if they are degrees, give %v %s %v %s", option.Lon, columns.X, option.Lat, columns.Y)}
}
