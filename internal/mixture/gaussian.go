// Package mixture fits Gaussian mixtures in a few dimensions, and chooses how many components they have.
package mixture

import "math"

// Dim is the number of dimensions.
const Dim = 6

// A Vector is a point.
type Vector [Dim]float64

// A Point is a vector to be clustered. Its Size is what the spread of its cluster is judged against.
type Point struct {
	Vector
	Size float64
}

// A Triangle is the lower half of a matrix.
type Triangle [Dim]Vector

// moments are sufficient statistics: the weight of some points, their sum, and that of their outer products.
type moments struct {
	weight  float64
	sum     Vector
	squares Triangle
	// sizes is the sum of their sizes.
	sizes float64
}

func (m *moments) add(p *Point, weight float64) {
	x := &p.Vector
	m.sizes += weight * p.Size
	m.weight += weight
	for i := range x {
		m.sum[i] += weight * x[i]
		for j := range i + 1 {
			m.squares[i][j] += weight * x[i] * x[j]
		}
	}
}

func (m moments) plus(other *moments) moments {
	m.weight += other.weight
	m.sizes += other.sizes
	for i := range m.sum {
		m.sum[i] += other.sum[i]
		for j := range i + 1 {
			m.squares[i][j] += other.squares[i][j]
		}
	}
	return m
}

func (m *moments) mean() (mean Vector) {
	for i, sum := range m.sum {
		mean[i] = sum / m.weight
	}
	return mean
}

// factor is the Cholesky factor of (scatter about the mean + ridge I) / count. The ridge must be positive.
func (m *moments) factor(ridge, count float64) (l Triangle) {
	for i := range l {
		for j := range i + 1 {
			rest := (m.squares[i][j] - m.sum[i]*m.sum[j]/m.weight) / count
			for k := range j {
				rest -= l[i][k] * l[j][k]
			}
			if j < i {
				l[i][j] = rest / l[j][j]
			} else {
				l[i][i] = math.Sqrt(max(rest+ridge/count, ridge/count)) // no pivot is less, but for rounding
			}
		}
	}
	return l
}

// logRootDet is half the log determinant of l l'.
func (l *Triangle) logRootDet() float64 {
	product := 1.0
	for i := range l {
		product *= l[i][i]
	}
	return math.Log(product)
}

// A Component is a Gaussian with a weight.
type Component struct {
	Mean Vector
	// Factor is the Cholesky factor of its covariance.
	Factor Triangle
	// LogPeak is the logarithm of its weight times its density at the mean, less a constant that all share.
	LogPeak float64
}

// squaredDistance is Mahalanobis's. It may stop short once it is past the limit.
func (c *Component) squaredDistance(x *Vector, limit float64) (sum float64) {
	var white Vector
	for i := 0; i < Dim && sum <= limit; i++ {
		rest := x[i] - c.Mean[i]
		for j := range i {
			rest -= c.Factor[i][j] * white[j]
		}
		white[i] = rest / c.Factor[i][i]
		sum += white[i] * white[i]
	}
	return sum
}

// A Mixture is a sum of components.
type Mixture []Component

// Posterior fills p with the probability that a point came from each component, and returns the likeliest.
func (m Mixture) Posterior(p []float64, x *Vector) (likeliest int) {
	const negligible = 12 // nats under the best
	best := math.Inf(-1)
	for k := range m {
		p[k] = m[k].LogPeak - m[k].squaredDistance(x, 2*(m[k].LogPeak-best+negligible))/2
		if p[k] > best {
			likeliest, best = k, p[k]
		}
	}
	total := 0.0
	for k, log := range p {
		p[k] = 0
		if log > best-negligible {
			p[k] = math.Exp(log - best)
			total += p[k]
		}
	}
	for k := range p {
		p[k] /= total
	}
	return likeliest
}

// IsValid reports whether every density is a number, for points of a moderate size.
func (m Mixture) IsValid() bool {
	const largest = 1e15
	valid := true
	for _, c := range m {
		valid = valid && math.Abs(c.LogPeak) < largest
		for i, row := range c.Factor {
			valid = valid && math.Abs(c.Mean[i]) < largest && row[i] > 1/largest
			for _, entry := range row {
				valid = valid && math.Abs(entry) < largest
			}
		}
	}
	return valid
}
