// Package series tracks and forecasts the covariance matrix of a multivariate series, one row at
// a time and in constant memory.
//
// A [Filter] scores each row under the forecast made from earlier rows, and then learns from it.
// Its default method is score-driven, and needs no tuning. Given times by [Filter.UpdateAt], it also learns
// daily and weekly seasons. A [Backtest] runs several methods side by side.
//
// Throughout, NaN is a missing cell, or a forecast that cannot be made yet. Matrices are true
// covariances, in the units of the modelled values: the rows themselves, their log returns or their
// differences, as [Input] says. The package opens no files and prints nothing; package session runs
// a filter over files, and keeps its state in one. A Filter is not safe for use by several goroutines at once.
package series
