// Package spd is the geometry of symmetric positive definite matrices under the affine-invariant
// metric
//
//	<A,B>_P = tr(P⁻¹ A P⁻¹ B),
//
// in which distances do not change when variables are rescaled or mixed, or when covariances are
// replaced by precisions. A [Graph] has the same operations within a pattern of zeros.
//
// Throughout, p and q are points (positive definite matrices), and a and b are tangents (any
// symmetric matrices). Arguments may be of any gonum matrix type, from 1×1 up, and are never
// changed. Two entries that mirror each other may differ by one part in a million, and are then
// averaged. Results are newly allocated and exactly symmetric.
//
// An argument that is not square, symmetric, finite or positive definite gives an error that names
// it and wraps [ErrNotSquare], [ErrNotSymmetric], [ErrNotFinite] or a [*DefinitenessError].
// Messages count rows, columns and matrices from one.
//
// Functions over many matrices take a number of threads, where zero means every core. Their results
// do not depend on it.
package spd
