package session

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/covary-go/covary/series"
)

// ParseGiven reads texts of the form NAME=VALUE about the named variables. It finds names as [ReadWeights] does.
func ParseGiven(texts, names []string) ([]series.Given, error) {
	var given []series.Given
	variables := layoutOf(names)
	for _, text := range texts {
		at := strings.LastIndexByte(text, '=') // names such as EURUSD=X hold one too
		value, err := strconv.ParseFloat(strings.TrimSpace(text[at+1:]), 64)
		if at < 0 || err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return nil, fmt.Errorf("%q is not a name and a number, such as %s=-0.1", text, names[0])
		}
		i, err := variables.Find(text[:at])
		if err != nil {
			return nil, fmt.Errorf("the series has %w", err)
		}
		given = append(given, series.Given{Variable: i, Value: value})
	}
	return given, nil
}
