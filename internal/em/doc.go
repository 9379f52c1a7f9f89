// Package em fits and applies the switching field model.
//
// A step's velocity, under field k at place x, is
//
//	v = T_k(x) + A_k h + e,   e ~ Student-t with scale matrix exp(g_k.(c - centre_k)) S_k(x) + f I
//
// where h holds the regressors and c the cues of the track's History, f is the floor, and T, S and
// the probabilities of switching are bilinear on a grid. Velocities are in a Scene's own units.
//
// A fit is a sequence of passes. A Pass folds the batches of some Data into Totals; a Run turns
// Totals into its next Pass; a Driver holds the Runs of a fit. All three are plain data, so they can
// be saved or sent elsewhere.
package em
