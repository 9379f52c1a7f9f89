package session

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
)

const (
	// A row of returns has prices in it if most values are over priceSigmas volatilities, or any
	// is over lonePriceSigmas.
	priceSigmas     = 30
	lonePriceSigmas = 1000
	// A row of prices is in other units if most change by this factor.
	leapRatio = 20
)

// A SuspectRowError refuses a row that would spoil a state, and is more likely a mistake in the date or
// in the kind of numbers. Options.Force takes such rows.
type SuspectRowError struct {
	Time   float64
	Reason string
}

func (e *SuspectRowError) Error() string { return e.Reason }

// A rowCheck refuses the rows that would spoil a state: a time far ahead, and numbers of another kind.
// A nil one refuses none.
type rowCheck struct {
	*Session
	times *timeCheck
	// checksNumbers says that the kind of numbers is still to be checked.
	checksNumbers bool
	volatilities  []float64 // from centredVolatilities
}

// newRowCheck returns a check of the rows that the reader has yet to give, or nil if any row is to be
// taken. It takes numbers of any size if they are stated to be Values.
func (s *Session) newRowCheck(stated bool) *rowCheck {
	times := s.newTimeCheck()
	if times == nil {
		return nil
	}
	values := s.input == series.Values
	c := &rowCheck{Session: s, times: times}
	c.checksNumbers = c.Resumed() && (!values || !stated)
	if c.checksNumbers && values {
		c.volatilities = centredVolatilities(s.filter)
	}
	return c
}

// centredVolatilities returns the forecast for each variable that is centred on zero, as returns are,
// and NaN for the others.
func centredVolatilities(f *series.Filter) []float64 {
	var covariance mat.SymDense
	f.Covariance(&covariance, 1)
	volatilities := make([]float64, len(f.Names()))
	for i, mean := range f.Mean(nil, 1) {
		volatilities[i] = math.Sqrt(covariance.At(i, i))
		if !(math.Abs(mean) < volatilities[i]) {
			volatilities[i] = math.NaN()
		}
	}
	return volatilities
}

func (c *rowCheck) checkNew(row panel.Row) error {
	if c == nil || row.IsBlank() {
		return nil
	}
	if err := c.times.check(row); err != nil {
		return err
	}
	err := c.checkNumbers(row)
	// A feed that has begun well is not stopped by a glitch.
	c.checksNumbers = c.checksNumbers && !c.reader.Live()
	return err
}

// checkOld judges late and revised rows by the state as it was, but for the adjusted variables.
func (c *rowCheck) checkOld(r *revision) error {
	for _, row := range slices.Concat(r.late, r.revised) {
		row.Values = slices.Clone(row.Values)
		for _, i := range r.adjusted {
			row.Values[i] = math.NaN()
		}
		if err := c.checkNumbers(row.Row); err != nil {
			return err
		}
	}
	return nil
}

func (c *rowCheck) checkNumbers(row panel.Row) error {
	if c == nil || !c.checksNumbers {
		return nil
	}
	refuse := func(reason string, suspects []int) error {
		return &SuspectRowError{row.Time, fmt.Sprintf("at %s, these %s: %s", c.reader.TimeFormat().Format(row.Time), reason, listAt(c.filter, suspects))}
	}
	if suspects := c.pricesAmongReturns(row.Values); suspects != nil {
		return refuse("look like prices, and the state has learned returns", suspects)
	}
	if suspects := c.leaps(row.Values); suspects != nil {
		return refuse("change twentyfold or more, as if they were returns or in other units", suspects)
	}
	return nil
}

func (c *rowCheck) pricesAmongReturns(values []float64) (suspects []int) {
	judged, lone := 0, false
	for i, volatility := range c.volatilities {
		sigmas := values[i] / volatility
		if !math.IsNaN(sigmas) {
			judged++
		}
		if sigmas > priceSigmas {
			suspects = append(suspects, i)
		}
		lone = lone || sigmas > lonePriceSigmas
	}
	if lone || 2*len(suspects) > judged {
		return suspects
	}
	return nil
}

// leaps returns the variables whose prices have changed leapRatio-fold or more, if most of them have.
func (c *rowCheck) leaps(prices []float64) (suspects []int) {
	present := 0
	for i, x := range prices {
		if !math.IsNaN(x) {
			present++
		}
		if level := c.filter.Variable(i).Level; x != 0 && (x >= leapRatio*level || x <= level/leapRatio) {
			suspects = append(suspects, i)
		}
	}
	if c.input == series.Prices && 2*len(suspects) > present {
		return suspects
	}
	return nil
}
