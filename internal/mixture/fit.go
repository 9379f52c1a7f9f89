package mixture

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// A spread is the root of a total variance, as a share of the mean size of a cluster's points. leastSpread is
// added to every cluster's, and none starts with more than widestSpread.
const leastSpread, widestSpread = 0.01, 0.1

// The prior on a cluster's covariance is inverse Wishart, with priorCount degrees of freedom, about
// whichever of the usualSpreads suits the cluster best.
const priorCount = Dim + 2.0

var usualSpreads = [...]float64{0.01, 0.02, 0.04, 0.08}

// Fit clusters one point or more, whose total variance is about one, and whose sizes are positive. Each component is narrow
// for its points' size. It also returns the component of each point, or -1 for one that suits none.
//
// It prunes Ward's tree to the clusters that have the most evidence, and refines those by expectation
// maximisation, beside a broad component that takes the strays.
func Fit(points []Point) (m Mixture, labels []int) {
	const rounds, strayShare = 3, 0.02
	// A component that explains less than about two points is dropped.
	const leastWeight = 1.5
	var all moments
	for i := range points {
		all.add(&points[i], 1)
	}
	clusters := bestPruning(points, ward(points))
	strays := strayShare * all.weight
	for round := 0; ; round++ {
		clusters = slices.DeleteFunc(merged(clusters), func(c moments) bool { return c.weight < leastWeight })
		m = m[:0]
		for _, c := range clusters {
			m = append(m, c.component(c.weight))
		}
		m = append(m, all.component(strays+1))
		var expected []moments
		expected, labels = m.expect(points)
		if round == rounds {
			break
		}
		strays = expected[len(clusters)].weight
		clusters = slices.DeleteFunc(expected[:len(clusters)], func(c moments) bool { return c.weight < leastWeight })
	}
	for i, k := range labels {
		if k == len(clusters) {
			labels[i] = -1
		}
	}
	return m[:len(clusters)], labels
}

// expect is the E step. It also gives each point's likeliest component.
func (m Mixture) expect(points []Point) (expected []moments, labels []int) {
	expected, labels = make([]moments, len(m)), make([]int, len(points))
	posterior := make([]float64, len(m))
	for i := range points {
		labels[i] = m.Posterior(posterior, &points[i].Vector)
		for k, p := range posterior {
			if p > 0 {
				expected[k].add(&points[i], p)
			}
		}
	}
	return expected, labels
}

// variance is the total that goes with a spread.
func (m *moments) variance(spread float64) float64 {
	deviation := spread * m.sizes / m.weight
	return deviation * deviation
}

func (m *moments) isNarrow() bool {
	trace := 0.0
	for i, mean := range m.mean() {
		trace += m.squares[i][i]/m.weight - mean*mean
	}
	return trace <= m.variance(widestSpread)
}

// component has the mean of the covariance's posterior.
func (m *moments) component(weight float64) Component {
	_, ridge := m.evidence()
	factor := m.factor(ridge, m.weight+priorCount-Dim-1)
	return Component{m.mean(), factor, math.Log(weight) - factor.logRootDet()}
}

// evidence is the log marginal likelihood of a cluster, under a normal-inverse-Wishart prior whose means
// vary as all the points do, plus its term of a Chinese restaurant process. Terms that every partition shares
// are left out. The ridge is what the best prior and the least spread add to the cluster's scatter.
func (m *moments) evidence() (evidence, ridge float64) {
	count := priorCount + m.weight
	evidence = math.Inf(-1)
	for _, spread := range usualSpreads {
		prior := priorCount * m.variance(spread) / Dim
		own := prior + m.weight*m.variance(leastSpread)/Dim
		factor := m.factor(own, 1)
		sum := Dim/2*(priorCount*math.Log(prior)+math.Log(m.variance(spread)/m.weight)) - count*factor.logRootDet()
		if sum > evidence {
			evidence, ridge = sum, own
		}
	}
	return evidence + lgamma(m.weight) + mathext.MvLgamma(count/2, Dim) - mathext.MvLgamma(priorCount/2, Dim), ridge
}

func lgamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

// narrowEvidence is minus infinity for a cluster that is too wide.
func (m *moments) narrowEvidence() float64 {
	if !m.isNarrow() {
		return math.Inf(-1)
	}
	evidence, _ := m.evidence()
	return evidence
}

// bestPruning gives the subtrees that hold every point once and have the most evidence, by dynamic programming.
func bestPruning(points []Point, joins [][2]int) (clusters []moments) {
	nodes := make([]moments, len(points)+len(joins))
	best, split := make([]float64, len(nodes)), make([]bool, len(nodes))
	for i := range points {
		nodes[i].add(&points[i], 1)
		best[i], _ = nodes[i].evidence()
	}
	for i, pair := range joins {
		node := len(points) + i
		nodes[node] = nodes[pair[0]].plus(&nodes[pair[1]])
		whole, apart := nodes[node].narrowEvidence(), best[pair[0]]+best[pair[1]]
		best[node], split[node] = max(whole, apart), apart > whole
	}
	for stack := []int{len(nodes) - 1}; len(stack) > 0; {
		node := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if split[node] {
			stack = append(stack, joins[node-len(points)][:]...)
		} else {
			clusters = append(clusters, nodes[node])
		}
	}
	return clusters
}

// merged joins those pairs of clusters that have more evidence together. Ward's tree may have kept them apart.
func merged(clusters []moments) []moments {
	for i := 0; i < len(clusters); i++ {
		for j := len(clusters) - 1; j > i; j-- {
			a, b := &clusters[i], &clusters[j]
			both := a.plus(b)
			if both.isNarrow() && both.narrowEvidence() > a.narrowEvidence()+b.narrowEvidence() {
				*a = both
				clusters = slices.Delete(clusters, j, j+1)
			}
		}
	}
	return clusters
}
