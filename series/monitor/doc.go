// Package monitor finds lasting faults in sensors. A [Monitor] learns a healthy baseline, holds it
// still, and judges each later row in constant memory: whether it alarms, the [Kind] of fault, and
// the sensors to blame. It gathers the alarms into episodes.
//
// The baseline is a seasonal mean and an autoregression for each sensor, with the covariances of the
// levels and of the residuals. The alarms come from control charts: Hotelling's T² of the residuals,
// exponentially weighted moving averages (EWMA) of levels and of squared residuals, and the geodesic
// distance of recent correlations from the baseline's. Their limits are set by cross-validation
// over blocks of the baseline. docs/sensors.md has the rules and the measurements.
//
// NaN is a missing value. The package opens no files and prints nothing; package session runs a
// monitor over files, and keeps its state in one. A Monitor is not safe for use by several goroutines at once.
package monitor
