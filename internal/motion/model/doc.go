// Package model is the motion model: a switching autoregressive hidden Markov model whose parameters
// vary over space. The hidden state of a step is its field k. At place x, its velocity is emitted as
//
//	v = T_k(x) + A_k h + e,   e ~ Student-t with scale matrix exp(g_k.(c - m_k)) S_k(x) + f I
//
// where h holds the regressors and c the scale covariates that package feature lists, and f is the
// variance floor. T, S and the transition probabilities are bilinear on a grid. Velocities are in the
// units of the model's Scales. The heading terms add to the mean, and stretch S, along and across the
// track's last velocity. With them the transitions are tilted by the track's past, φ:
//
//	P(j | i) ∝ B_ij(x) exp(γ_j.φ)
//
// The density and the sampler here are scalar, and are the reference for package kernel's.
package model
