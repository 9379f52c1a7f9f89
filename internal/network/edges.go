package network

import "math"

const (
	// slab is the prior variance of an edge's Fisher z.
	slab = 0.25 * 0.25
	// leastTrust is the trust under which a span is not worth consulting.
	leastTrust = 1e-3
)

// Edges sets each pair's probability of being an edge and its partial correlation, in the order
// (1,0), (2,0), (2,1), (3,0) and so on. Both are NaN if either variable is not active.
func (t *Tracker) Edges(probability, partial []float64) {
	factors := probability // Bayes factors, until the prior is known
	clear(factors)
	clear(partial)
	for k := range t.averages {
		t.consult(k, factors, partial)
	}
	pair, pairs, sparsity := 0, 0.0, 10.0
	for i, active := range t.active {
		for j := range i {
			if active && t.active[j] {
				factors[pair], partial[pair] = math.Exp(min(factors[pair], 500)), max(-1, min(1, partial[pair]))
				pairs++
			} else {
				factors[pair], partial[pair] = math.NaN(), math.NaN()
			}
			pair++
		}
		if active {
			sparsity++
		}
	}
	// The share of pairs that are edges has a Beta(1, d + 10) prior, and is fitted by a few steps of EM.
	odds := 1 / sparsity
	for range 4 {
		edges := 0.0
		for _, factor := range factors {
			if !math.IsNaN(factor) {
				edges += odds * factor / (1 + odds*factor)
			}
		}
		odds = (edges + 1) / (pairs - edges + sparsity)
	}
	for pair, factor := range factors {
		probability[pair] = odds * factor / (1 + odds*factor)
	}
}

// consult adds span k's part of each pair's log Bayes factor and partial correlation. Each end of a
// pair has half a say, spread over the spans that it trusts.
func (t *Tracker) consult(k int, logFactors, partial []float64) {
	nodes := t.averages[k].nodes
	penalties, deviations := t.scratch[:t.d], t.scratch[t.d:]
	for i := range nodes {
		penalties[i], deviations[i] = math.Log(1+slab*nodes[i].freedom), math.Sqrt(nodes[i].variance)
	}
	for i := range nodes {
		n, say := &nodes[i], t.trust[i][k]/2
		if 2*say < leastTrust {
			continue
		}
		for j, r2 := range n.strengths {
			if j == i {
				continue
			}
			freedom, penalty := n.freedom, penalties[i]
			if nodes[j].freedom < freedom {
				freedom, penalty = nodes[j].freedom, penalties[j]
			}
			pair := max(i, j)*(max(i, j)-1)/2 + min(i, j)
			// Fisher's z is normal about zero with variance 1/freedom, and slab more for an edge.
			z2 := freedom * squaredZ(min(1, float64(r2)))
			logFactors[pair] += say * (z2*slab*freedom/(1+slab*freedom) - penalty) / 2
			// The slope is -Kij/Kii, and a residual's variance is 1/Kii.
			partial[pair] += say * float64(n.slopes[j]) * deviations[j] / deviations[i]
		}
	}
}
