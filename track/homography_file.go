package track

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/covary-go/covary/table"
)

// ReadHomography reads a 3 by 3 matrix, by rows, from text: a table in any dialect, or the only nine
// numbers in a row within JSON, OpenCV's YAML or XML, or what NumPy or MATLAB prints.
func ReadHomography(in io.Reader) (h Homography, err error) {
	const limit = 1 << 20
	text, err := io.ReadAll(io.LimitReader(in, limit+1))
	if err != nil {
		return h, err
	}
	if len(text) > limit {
		return h, errors.New("it is over 1 MB, and a homography is only nine numbers")
	}
	runs := slices.DeleteFunc(numberRuns(string(text)), func(run []float64) bool { return len(run) != 9 })
	if len(runs) > 1 {
		return h, fmt.Errorf("it has %d matrices of 3 by 3: give a file with the homography alone", len(runs))
	}
	if len(runs) == 0 {
		entries, err := tableEntries(text)
		if err != nil {
			return h, err
		}
		runs = append(runs, entries)
	}
	for i, x := range runs[0] {
		h.Matrix[i/3][i%3] = x
	}
	return h, h.Validate()
}

// notNumbers matches a byte-order mark, comments, titles, the dashes of a YAML list, and the types that NumPy prints around numbers.
var notNumbers = regexp.MustCompile(`(?m)\x{feff}|(#|^\s*%|//).*$|^\pL[^=:\[<\n]*$|^[ \t]*(- +)+|np\.float\d+`)

// numberRuns returns each run of numbers that only blanks and punctuation separate.
func numberRuns(text string) [][]float64 {
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;:=[](){}<>"`, r) }
	runs := [][]float64{nil}
	for word := range strings.FieldsFuncSeq(notNumbers.ReplaceAllString(text, ""), separates) {
		last := &runs[len(runs)-1]
		if x, err := strconv.ParseFloat(word, 64); err == nil {
			*last = append(*last, x)
		} else if *last != nil {
			runs = append(runs, nil)
		}
	}
	return runs
}

// tableEntries reads the matrix as a table, which may have labels or decimal commas.
func tableEntries(text []byte) ([]float64, error) {
	const wanted = "a homography is 3 rows of 3 numbers, as numpy.savetxt writes them"
	reader, err := table.NewReader(context.Background(), "the matrix", bytes.NewReader(text), table.Options{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", wanted, err)
	}
	defer reader.Close() //nolint:errcheck // it is in memory
	m, err := reader.Matrix()
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", wanted, err)
	case m.Rows == 4 && m.Columns == 3 && slices.Equal(m.Values[:3], []float64{0, 1, 2}): // pandas numbers the columns
		return m.Values[3:], nil
	case m.Rows != 3 || m.Columns != 3:
		return nil, fmt.Errorf("%s, and this is %d by %d", wanted, m.Rows, m.Columns)
	}
	return m.Values, nil
}
