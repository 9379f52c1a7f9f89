package journey

import (
	"math"

	"github.com/covary-go/covary/track"
)

// Outlines gives that of each trip of a track, or of the whole track if it has no trip. It must have a point.
func (c *Cutter) Outlines(points []track.Point) (outlines []Outline) {
	_, trips := c.Cut(points)
	if trips == nil {
		trips = []Trip{{Last: len(points) - 1}}
	}
	for _, trip := range trips {
		outlines = append(outlines, c.Summarise(points, trip).Outline)
	}
	return outlines
}

// NearestIn is the root mean square distance, in cells, to the nearest of some other outlines.
func (o *Outline) NearestIn(others []Outline) float64 {
	least := float32(math.MaxFloat32)
	for i := range others {
		var sum float32
		for j := 0; j < len(o) && sum < least; j++ {
			x, y := o[j].X-others[i][j].X, o[j].Y-others[i][j].Y
			sum += float32(x*x) + float32(y*y) // the conversions forbid fusing, which differs among processors
		}
		least = min(least, sum)
	}
	return math.Sqrt(float64(least) / OutlinePoints)
}

// Thinned returns at most that many of some outlines, in an order that says nothing of tracks or of time.
func Thinned(outlines []Outline, most int) []Outline {
	return shuffled(outlines, 0)[:min(len(outlines), most)]
}
