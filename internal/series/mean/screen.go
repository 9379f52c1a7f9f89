package mean

import (
	"math"
	"slices"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/series/record"
	"github.com/covary-go/covary/internal/simd"
	"gonum.org/v1/gonum/floats"
)

// The larger models cost far more than the short autoregression, and returns have no use for them. So each is
// started only once a cheap test of the surprises, standardised and clipped, finds something for it.

const (
	screenClip = 2.5
	// The tests are made every screenEvery rows, and remember about screenMemory.
	screenEvery  = 32
	screenMemory = 2000
	screenLags   = 12
	// Seasons are sought in the hours of the day, and the days of the week.
	hours, days = 24, 7
	// What a test finds must explain minShare of the variance.
	minShare = 0.01
)

// significant reports whether a chi-squared statistic over so many rows is both beyond chance, and large
// enough to matter. For k degrees, it passes k + 2 sqrt(k x) + 2 x with a probability under exp(-x).
func significant(statistic, degrees, rows float64) bool {
	const logOdds = 10
	return statistic > degrees+2*math.Sqrt(degrees*logOdds)+2*logOdds+minShare*rows
}

// A screen tests one variable's surprises for autocorrelation, as Box and Pierce do, and for seasonal means.
type screen struct {
	rows, sum, squares float64
	// regressors holds the last surprises, and then moving averages of them. Their products with the next
	// surprise are summed, and so are the squares of those products, which allows for changing volatility.
	regressors, products, variances [screenLags + 2]float64
	slotRows, slotSums              [hours + days]float64
}

// add takes a surprise z, in those two slots.
func (s *screen) add(z float64, hour, day int) {
	for k, x := range &s.regressors {
		product := x * z
		s.products[k] += product
		s.variances[k] += product * product
	}
	copy(s.regressors[1:screenLags], s.regressors[:])
	s.rows++
	s.sum += z
	centred := z - s.sum/s.rows // since clipping moves the mean of skewed surprises
	s.regressors[0] = centred
	s.regressors[screenLags] += (centred - s.regressors[screenLags]) / 8
	s.regressors[screenLags+1] += (centred - s.regressors[screenLags+1]) / 32
	s.squares += z * z
	s.slotRows[hour]++
	s.slotSums[hour] += z
	s.slotRows[hours+day]++
	s.slotSums[hours+day] += z
}

// test reports whether a long autoregression is worth trying, and discounts the sums. A variable that is not
// regular needs seasons: its autocorrelation may be only that of a value which is held between readings.
func (s *screen) test(regular bool) bool {
	if !(s.squares > 0) {
		return false
	}
	portmanteau := 0.0
	for k, product := range &s.products {
		if s.variances[k] > 0 {
			portmanteau += product * product / s.variances[k]
		}
	}
	found := regular && significant(portmanteau, float64(len(s.products)), s.rows) || s.seasonal(0, hours) || s.seasonal(hours, hours+days)
	if s.rows > screenMemory {
		for _, sums := range [][]float64{s.products[:], s.variances[:], s.slotRows[:], s.slotSums[:]} {
			floats.Scale(0.5, sums)
		}
		s.rows /= 2
		s.sum /= 2
		s.squares /= 2
	}
	return found
}

// seasonal is an analysis of variance over a range of the slots.
func (s *screen) seasonal(from, to int) bool {
	between, degrees := -s.sum*s.sum/s.rows, -1.0
	for k := from; k < to; k++ {
		if s.slotRows[k] > 0 {
			between += s.slotSums[k] * s.slotSums[k] / s.slotRows[k]
			degrees++
		}
	}
	return degrees > 0 && significant(between*s.rows/s.squares, degrees, s.rows)
}

func (s *screen) state(c *record.Codec) {
	c.Float("screen.rows", &s.rows)
	c.Float("screen.sum", &s.sum)
	c.Float("screen.squares", &s.squares)
	c.Floats("screen.regressors", s.regressors[:])
	c.Floats("screen.products", s.products[:])
	c.Floats("screen.variances", s.variances[:])
	c.Floats("screen.slot_rows", s.slotRows[:])
	c.Floats("screen.slot_sums", s.slotSums[:])
}

// A crossScreen tests whether any variable's surprise follows another's in the last few rows.
type crossScreen struct {
	rows float64
	// lags holds the last rows, end to end. products has a row for each variable, with its sum of products with each of those.
	lags, products []float64
	squares        []float64
}

const (
	crossScreenLags = 3
	crossShare      = 0.002
)

func newCrossScreen(d int) *crossScreen {
	lags := linalg.Vector(crossScreenLags * d)
	return &crossScreen{lags: lags, products: make([]float64, d*len(lags)), squares: make([]float64, d)}
}

func (s *crossScreen) add(z []float64) {
	simd.AddOuter(simd.Best, s.products, s.products, z, s.lags)
	copy(s.lags[len(z):crossScreenLags*len(z)], s.lags)
	copy(s.lags, z)
	for i, value := range z {
		s.squares[i] += value * value
	}
	s.rows++
}

// test reports whether a cross regression is worth trying, and discounts the sums.
func (s *crossScreen) test() (found bool) {
	d, largest := len(s.squares), 0.0
	for i, own := range s.squares {
		for lag := range crossScreenLags {
			for j, product := range s.products[i*len(s.lags)+lag*d:][:d] {
				if variance := own * s.squares[j]; j != i && product*product > largest*variance {
					largest = product * product / variance
				}
			}
		}
	}
	// The largest of many statistics is twice their number's logarithm by chance. And the more variables, the more
	// a lead must explain to pay for all the other coefficients.
	found = significant((largest-crossShare*float64(d))*s.rows-2*math.Log(float64(d*d)), 1, s.rows)
	if s.rows > screenMemory {
		s.rows /= 2
		floats.Scale(0.5, s.products)
		floats.Scale(0.5, s.squares)
	}
	return found
}

func (s *crossScreen) state(c *record.Codec) {
	d := len(s.squares)
	c.Float("cross_screen.rows", &s.rows)
	c.Floats("cross_screen.lags", s.lags[:crossScreenLags*d])
	c.Floats("cross_screen.squares", s.squares)
	for row := range slices.Chunk(s.products, len(s.lags)) {
		c.Floats("cross_screen.products", row[:crossScreenLags*d])
	}
}
