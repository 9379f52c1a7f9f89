package track

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Several things that move at once, read as one track, make steps that are far too long. This is
// how many times too long they must be to show it.
const tangleRatio = 10

// untanglingColumn returns a column of any name that tells apart things which move at once, or -1.
// Of several it takes the one that makes the steps shortest.
func (p *plan) untanglingColumn() int {
	xColumn, xErr := p.layout.Find(p.used.X)
	yColumn, yErr := p.layout.Find(p.used.Y)
	if xErr != nil || yErr != nil || len(p.timeColumns) == 0 {
		return -1
	}
	points, rows := p.samplePoints(xColumn, yColumn)
	// meanStep is infinite unless most rows continue a track.
	meanStep := func(ids []string) float64 {
		last, sum := map[string]Point{}, 0.0
		for _, row := range rows {
			if before, ok := last[ids[row]]; ok {
				sum += p.frame().distance(before, points[row])
			}
			last[ids[row]] = points[row]
		}
		if len(rows) < fewRows || len(last) > len(rows)/3 {
			return math.Inf(1)
		}
		return sum / float64(len(rows)-len(last))
	}
	best, shortest := -1, meanStep(make([]string, len(points)))/tangleRatio
	for column := range p.layout.Columns {
		if column == xColumn || column == yColumn || slices.Contains(p.timeColumns, column) || p.isHeading(column) {
			continue
		}
		// Steps of nothing at all come of a column that only names places.
		if step := meanStep(p.reader.Sample(column)); step < shortest && step > 0 {
			best, shortest = column, step
		}
	}
	return best
}

// samplePoints returns a point for each sampled row, and the rows that have one in order of time.
func (p *plan) samplePoints(xColumn, yColumn int) (points []Point, rows []int) {
	number := func(cell string) (float64, error) { return strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64) }
	xs, ys := p.reader.Sample(xColumn), p.reader.Sample(yColumn)
	for row, text := range p.sampleTimes() {
		t, tErr := p.format.Parse(strings.TrimSpace(text))
		x, xErr := number(xs[row])
		y, yErr := number(ys[row])
		noFix := p.geographic && (math.Abs(y) > 90 || x == 0 && y == 0)
		if points = append(points, Point{t, x, y}); cmp.Or(tErr, xErr, yErr) == nil && math.Abs(t+x+y) <= math.MaxFloat64 && !noFix {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(points[a].T, points[b].T) })
	return points, rows
}

// refuseTangle catches tracks that lie one after another in a file without ids: sorting their points
// by time would make the path far longer.
func (r *Rows) refuseTangle(points []Point) error {
	byTime := func(a, b Point) int { return cmp.Compare(a.T, b.T) }
	if slices.IsSortedFunc(points, byTime) {
		return nil
	}
	length := func(path []Point) (sum float64) {
		for i := 1; i < len(path); i++ {
			sum += r.report.Frame.distance(path[i-1], path[i])
		}
		return sum
	}
	if length(slices.SortedFunc(slices.Values(points), byTime)) <= tangleRatio*length(points) {
		return nil
	}
	return fmt.Errorf("%s: the rows are of several things that move at the same time, and no column of ids was found: name it with --id (%s)",
		r.firstName, r.current.layout.Describe())
}
