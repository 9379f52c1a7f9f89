package monitor

import "math"

// moments sum up the values that are not missing. With none, each statistic is zero.
type moments struct{ count, sum, squares float64 }

func momentsOf(values []float64) (m moments) {
	for _, x := range values {
		m.add(x)
	}
	return m
}

func (m *moments) add(x float64) {
	if !math.IsNaN(x) {
		m.count++
		m.sum += x
		m.squares += x * x
	}
}

func (m moments) mean() float64 { return m.sum / max(m.count, 1) }

func (m moments) meanSquare() float64 { return m.squares / max(m.count, 1) }

func (m moments) variance() float64 { return max(0, m.meanSquare()-m.mean()*m.mean()) }
