package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/covary-go/covary/internal/motion/traffic"
)

// headingRamp goes round from east, by north, west and south. It serves when there are too many
// fields for a colour each. East and west differ in hue and north and south in lightness, which are
// the two contrasts that red-green colour blindness leaves.
var headingRamp = ramp{vermilion, rgb(0xd39e00), rgb(0x3fae7f), rgb(0x35a3d6), blue, rgb(0x3f3d9e), rgb(0x64195f), rgb(0xab2a40), vermilion}

func headingColour(bearing vec) rgba {
	return headingRamp.at(float64(traffic.Sector(bearing, 24)) / 24)
}

func (s *scene) coloursByHeading() bool { return len(s.Fields) > len(palette) }

func (s *scene) fieldColour(f *traffic.Field) rgba {
	switch {
	case !s.coloursByHeading():
		return palette[f.Number]
	case f.Heading == vec{}:
		return grey
	}
	return headingColour(f.Heading)
}

// markColour is that of a field's mark at a place. If it is directed, it points along a vector of the view.
func (s *scene) markColour(f *traffic.Field, p, vector vec, directed bool) rgba {
	switch {
	case !s.coloursByHeading():
		return palette[f.Number]
	case f.Still || !directed:
		return grey
	}
	return headingColour(s.Bearing(p, vector))
}

// A keyEntry says what a colour means.
type keyEntry struct {
	Colour rgba   `json:"colour"`
	Text   string `json:"text"`
}

// colourKey is empty if each field has a colour of its own.
func (s *scene) colourKey() (key []keyEntry) {
	if !s.coloursByHeading() {
		return nil
	}
	for i := 0; i < 8; i += 2 {
		key = append(key, keyEntry{headingRamp[i], s.Directions()[i]})
	}
	return append(key, keyEntry{grey, "mixed"})
}

func (s *scene) fieldName(f *traffic.Field) string {
	if s.Model.HasStates() {
		return "State " + strconv.Itoa(f.Number)
	}
	return "Field " + strconv.Itoa(f.Number)
}

func (s *scene) wayAndSpeed(f *traffic.Field) string { return f.Way + ", " + s.formatSpeed(f.Speed) }

func (s *scene) speedUnit() string { return s.LengthUnit + "/" + s.TimeUnit }

func (s *scene) formatSpeed(speed float64) string {
	return formatNumber(speed, 2) + " " + s.speedUnit()
}

func (s *scene) formatLength(length float64) string {
	if s.LengthUnit == "m" && length >= 1000 {
		return formatNumber(length/1000, 3) + " km"
	}
	return formatNumber(length, 3) + " " + s.LengthUnit
}

func (s *scene) subtitle() string {
	text := fmt.Sprintf("%s of motion, learned from %s. Lines follow the flow; ellipses show how much the velocity varies there.",
		formatCount(len(s.Fields), "field"), formatCount(s.summary.Steps, "step"))
	if s.Model.HasStates() {
		text = fmt.Sprintf("%s, learned from %s. Colours show where each is seen.", formatCount(len(s.Fields), "behavioural state"), formatCount(s.summary.Steps, "step"))
	}
	values := s.Model.Values()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text += fmt.Sprintf(" At %s = %s.", name, values[name])
	}
	if s.secondsAssumed {
		text += " Times are taken to be seconds."
	}
	return text
}
