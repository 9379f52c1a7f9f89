package table

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/covary-go/covary/internal/enum"
)

// Decimal is the mark between a number's whole part and its fraction.
type Decimal int

// The decimal marks. With AnyDecimal each cell must speak for itself, so 1,234 is refused.
const (
	AnyDecimal Decimal = iota
	DecimalPoint
	DecimalComma
)

var decimalNames = enum.Names[Decimal]{"auto", "point", "comma"}

func (d Decimal) String() string { return decimalNames.String(d) }

// MarshalText returns the mark's name.
func (d Decimal) MarshalText() ([]byte, error) { return decimalNames.Marshal(d) }

// UnmarshalText sets the mark from its name.
func (d *Decimal) UnmarshalText(text []byte) error { return decimalNames.Unmarshal(d, text) }

func (d Decimal) mark() byte {
	if d == DecimalComma {
		return ','
	}
	return '.'
}

var (
	errNotNumber      = errors.New("is not a number")
	errAmbiguousComma = errors.New("has a comma that may mark decimals or thousands: give --decimal comma or --decimal point")
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// parseShort reads the usual cell, a sign and up to 15 digits. Those digits and their power of ten
// are both exact in a float64, so one division rounds correctly.
func parseShort(s string, mark byte) (float64, bool) {
	negative := len(s) > 0 && s[0] == '-'
	if negative {
		s = s[1:]
	}
	if len(s) == 0 || len(s) > 16 {
		return 0, false
	}
	var digits int64
	at := -1
	for i := range len(s) {
		if d := s[i] - '0'; d <= 9 {
			digits = digits*10 + int64(d)
		} else if s[i] == mark && at < 0 && len(s) > 1 {
			at = i
		} else {
			return 0, false
		}
	}
	x := float64(digits) // with 16 digits there is no division, and this is the one rounding
	if at >= 0 {
		x /= powersOfTen[len(s)-1-at]
	}
	if negative {
		x = -x
	}
	return x, true
}

// parse reads a number as people write them: padded, with a currency sign, marks between thousands,
// a percent sign, or an accountant's minus. A missing value is NaN.
func (d Decimal) parse(s string) (float64, error) {
	if d != DecimalComma {
		if x, ok := parsePlain(s); ok {
			return x, nil
		}
	}
	s = trim(s)
	if isMissing(s) {
		return math.NaN(), nil
	}
	bare, ok := undecorate(s)
	if !ok {
		return 0, errNotNumber
	}
	withPoint, pointFits := parseGrouped(bare, '.', ',')
	withComma, commaFits := parseGrouped(bare, ',', '.')
	switch {
	case d == AnyDecimal && pointFits && commaFits && strings.Contains(bare, ","):
		return 0, errAmbiguousComma
	case d != DecimalComma && pointFits:
		return withPoint, nil
	case d != DecimalPoint && commaFits:
		return withComma, nil
	case pointFits || commaFits:
		return 0, fmt.Errorf("is not a number with a decimal %s, as the column's others are", d)
	}
	return 0, errNotNumber
}

// parsePlain is strconv.ParseFloat without its words, hexadecimals and underscores.
func parsePlain(s string) (float64, bool) {
	for i := range len(s) {
		if c := s[i]; c-'0' > 9 && c != '.' && c != '-' && c != '+' && c|0x20 != 'e' {
			return 0, false
		}
	}
	if s == "" {
		return 0, false
	}
	x, err := strconv.ParseFloat(s, 64)
	return x, err == nil
}

// undecorate leaves a sign, digits, marks and an exponent. Spaces and apostrophes become underscores.
func undecorate(s string) (string, bool) {
	if !strings.ContainsAny(s, "0123456789") {
		return "", false
	}
	s = strings.Map(func(r rune) rune {
		switch r {
		case '−', '–':
			return '-'
		case '\u00a0', '\u202f', '\u2009', '\'', '’':
			return ' '
		}
		return r
	}, s)
	strip := func(s string) string {
		return strings.TrimFunc(s, func(r rune) bool { return r == ' ' || r == '°' || unicode.Is(unicode.Sc, r) })
	}
	sign := ""
	switch s = strip(s); {
	case s[0] == '(' && s[len(s)-1] == ')':
		sign, s = "-", s[1:len(s)-1]
	case s[0] == '-' || s[0] == '+':
		sign, s = s[:1], s[1:]
	case s[len(s)-1] == '-':
		sign, s = "-", s[:len(s)-1]
	}
	if number, percent := strings.CutSuffix(s, "%"); percent {
		s = strip(number) + "e-2"
	}
	s = strip(s)
	return sign + strings.ReplaceAll(s, " ", "_"), s != "" && (isDigit(s[0]) || s[0] == '.' || s[0] == ',')
}

// parseGrouped reads an undecorated number whose whole part may come in groups of three digits.
func parseGrouped(s string, mark, group byte) (float64, bool) {
	end := strings.IndexAny(s, string(mark)+"eE")
	if end < 0 {
		end = len(s)
	}
	whole, rest := s[:end], s[end:]
	if strings.Contains(whole, "_") {
		group = '_'
	}
	if groups := strings.Split(whole, string(group)); len(groups) > 1 {
		lead := strings.TrimLeft(groups[0], "+-")
		if lead == "" || len(lead) > 3 || lead[0] == '0' {
			return 0, false
		}
		for _, digits := range groups[1:] {
			if len(digits) != 3 {
				return 0, false
			}
		}
		whole = strings.Join(groups, "")
	}
	if rest != "" && rest[0] == mark {
		rest = "." + rest[1:]
	}
	return parsePlain(whole + rest)
}

// markOf reports whether s is a number under either decimal mark, and the mark if only one fits.
func markOf(s string) (mark Decimal, isNumber bool) {
	if _, ok := parsePlain(s); ok {
		if at := strings.IndexByte(s, '.'); at < 0 {
			return AnyDecimal, true
		} else if len(s)-at != 4 {
			return DecimalPoint, true
		}
	}
	bare, ok := undecorate(s)
	if !ok {
		return AnyDecimal, false
	}
	_, pointFits := parseGrouped(bare, '.', ',')
	_, commaFits := parseGrouped(bare, ',', '.')
	switch {
	case pointFits == commaFits:
		return AnyDecimal, pointFits
	case pointFits:
		return DecimalPoint, true
	}
	return DecimalComma, true
}

// isMissing reports whether trimmed text is a usual word for no value. An infinity is no value either.
func isMissing(s string) bool {
	if len(s) > 9 {
		return false
	}
	switch strings.ToLower(s) {
	case "", ".", "..", "-", "--", "—", "–", "?", "na", "n/a", "n.a.", "nd", "nan", "-nan", "nat", "<na>", "null", "none", "nil", `\n`, "missing",
		"inf", "+inf", "-inf", "infinity", "+infinity", "-infinity",
		"#n/a", "#n/a n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?":
		return true
	}
	return false
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// trim takes off padding, with the byte-order mark that joined files leave and a DOS end mark.
func trim(s string) string {
	if s == "" || (s[0]-'!' < 94 && s[len(s)-1]-'!' < 94) {
		return s
	}
	return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' || r == '\ufeff' || unicode.IsSpace(r) })
}

// IsMissing reports whether a text cell is one of the words that mean no value in a column of numbers.
func IsMissing(cell string) bool { return isMissing(trim(cell)) }
