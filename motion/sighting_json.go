package motion

import (
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

// AppendJSON appends the line of JSON that covary motion follow writes for a track's point. Times and
// places are written as the input's were.
func (s *Sighting) AppendJSON(line []byte, id string, input *track.Report) []byte {
	// A smaller probability is written as zero. Most fields have one, and digits are slow to format.
	const negligible = 1e-9
	number := func(key string, x float64) { line = table.AppendJSONNumber(append(line, key...), x) }
	line = table.AppendJSONText(append(line, `{"id":`...), id)
	line = input.Time.AppendJSON(append(line, `,"t":`...), s.T)
	number(`,"logp":`, s.LogDensity)
	number(`,"percentile":`, s.Percentile)
	line = strconv.AppendBool(append(line, `,"fault":`...), s.Fault)
	if len(s.Fields) == 0 {
		line = append(line, `,"field":null,"fields":null`...)
	} else {
		line = strconv.AppendInt(append(line, `,"field":`...), int64(floats.MaxIdx(s.Fields)), 10)
		key := `,"fields":[`
		for _, p := range s.Fields {
			if p < negligible {
				p = 0
			}
			number(key, p)
			key = ","
		}
		line = append(line, ']')
	}
	x, y := `,"x":`, `,"y":`
	if input.Frame.Geographic {
		x, y = `,"lon":`, `,"lat":`
	}
	point := func(key string, p track.Point) {
		line = input.Time.AppendJSON(append(line, key...), p.T)
		number(x, p.X)
		number(y, p.Y)
	}
	key := `,"forecast":[{"t":`
	for _, p := range s.Predictions {
		point(key, p.Point)
		number(`,"cxx":`, p.Covariance.XX)
		number(`,"cxy":`, p.Covariance.XY)
		number(`,"cyy":`, p.Covariance.YY)
		number(`,"r90":`, p.R90)
		key = `},{"t":`
	}
	if len(s.Predictions) > 0 {
		line = append(line, "}]"...)
	}
	key = `,"alternatives":[{"probability":`
	for _, a := range s.Alternatives {
		number(key, a.Probability)
		key = `,"path":[{"t":`
		for _, p := range a.Points {
			point(key, p)
			key = `},{"t":`
		}
		key = `}]},{"probability":`
	}
	if len(s.Alternatives) > 0 {
		line = append(line, "}]}]"...)
	}
	if a := s.Arrival; a != nil {
		line = append(line, `,"arrival":{"destination":`...)
		if a.Destination == "" {
			line = append(line, "null"...)
		} else {
			line = table.AppendJSONText(line, a.Destination)
		}
		number(`,"probability":`, a.Probability)
		number(x, a.X)
		number(y, a.Y)
		number(`,"remaining":`, a.Remaining)
		number(`,"remaining_low":`, a.RemainingLow)
		number(`,"remaining_high":`, a.RemainingHigh)
		line = append(line, '}')
	}
	return append(line, "}\n"...)
}
