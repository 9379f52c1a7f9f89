// Package report draws results: as an HTML page that opens offline, or as one figure in SVG or PNG.
//
// It fits, scores and forecasts nothing. Fill a [Motion] or a [Series] with what packages motion and
// series gave, and call its Write. Parts that are left empty are left out of the report.
//
// Only what can be seen is drawn, so a report's size does not grow with its input's. Ids and names
// are always shown as text. Colours stay distinct under the common kinds of colour blindness.
package report
