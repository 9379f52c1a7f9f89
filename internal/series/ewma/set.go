package ewma

import "gonum.org/v1/gonum/mat"

// Set replaces the average over these started variables, which are in order, by another estimate.
func (e *Engine) Set(variables []int, covariance *mat.SymDense) {
	for a, i := range variables {
		for b, j := range variables[a:] {
			e.moments[i*e.d+j] = covariance.At(a, a+b)
		}
	}
}
