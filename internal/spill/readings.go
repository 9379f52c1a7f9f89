package spill

import (
	"encoding/binary"
	"math"

	"github.com/covary-go/covary/internal/raw"
	"github.com/covary-go/covary/track"
)

// readingBytes bounds what the readings of one point take, in a page or in memory.
func readingBytes(covariates []track.Covariate) (bytes int) {
	for _, c := range covariates {
		longest := 0
		for _, r := range c.Readings {
			longest = max(longest, len(r.Level))
		}
		bytes += raw.Size[track.Reading]() + longest
	}
	return bytes
}

// appendCovariates writes up to n readings of each, from the index first on. None has more readings
// than its track has points, so they are all written when the points are.
func appendCovariates(dst []byte, covariates []track.Covariate, first, n int) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(covariates)))
	for _, c := range covariates {
		readings := c.Readings[min(first, len(c.Readings)):min(first+n, len(c.Readings))]
		dst = binary.AppendUvarint(appendText(dst, c.Name), uint64(len(readings)))
		for _, r := range readings {
			dst = binary.NativeEndian.AppendUint64(dst, math.Float64bits(r.T))
			dst = binary.NativeEndian.AppendUint64(dst, math.Float64bits(r.Number))
			dst = appendText(dst, r.Level)
		}
	}
	return dst
}

// takeCovariates reads what appendCovariates wrote into the cursor's part.
func (c *cursor) takeCovariates() {
	if n := c.count(); n != len(c.part.Covariates) {
		c.part.Covariates = make([]track.Covariate, n)
	}
	for i := range c.part.Covariates {
		covariate := &c.part.Covariates[i]
		covariate.Name = c.text()
		covariate.Readings = covariate.Readings[:0]
		var r track.Reading
		for range c.count() {
			r.T = c.number()
			r.Number = c.number()
			if level := raw.Take[byte](&c.rest, c.count()); string(level) != r.Level {
				r.Level = string(level)
			}
			covariate.Readings = append(covariate.Readings, r)
		}
	}
}

func (c *cursor) number() float64 {
	return math.Float64frombits(binary.NativeEndian.Uint64(raw.Take[byte](&c.rest, 8)))
}
