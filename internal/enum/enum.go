// Package enum gives the constants of an integer type their names in flags and files.
package enum

import (
	"fmt"
	"slices"
	"strings"
)

// Names holds the name of each constant of T, in order from zero.
type Names[T ~int] []string

// String returns the name of value.
func (n Names[T]) String(value T) string {
	if !n.Has(value) {
		return fmt.Sprintf("invalid(%d)", int(value))
	}
	return n[value]
}

// Has reports whether value is one of the constants.
func (n Names[T]) Has(value T) bool { return value >= 0 && int(value) < len(n) }

// Marshal is the body of T's MarshalText.
func (n Names[T]) Marshal(value T) ([]byte, error) {
	if !n.Has(value) {
		return nil, n.unknown(n.String(value))
	}
	return []byte(n[value]), nil
}

// Unmarshal is the body of T's UnmarshalText.
func (n Names[T]) Unmarshal(dst *T, text []byte) error {
	i := slices.Index(n, string(text))
	if i < 0 {
		return n.unknown(string(text))
	}
	*dst = T(i)
	return nil
}

func (n Names[T]) unknown(name string) error {
	return fmt.Errorf("%q is not one of %s", name, strings.Join(n, ", "))
}
