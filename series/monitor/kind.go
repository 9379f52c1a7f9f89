package monitor

import "github.com/covary-go/covary/internal/enum"

// A Kind is what has gone wrong.
type Kind int

// The kinds, each with the unit of its size.
const (
	// Healthy is no fault.
	Healthy Kind = iota
	// Spike is a row that is far off by itself. Its size is in standard deviations, with a sign.
	Spike
	// Level is a shift or a drift. Its size is in standard deviations of the baseline's readings, with
	// a sign, or NaN for a sensor that was constant.
	Level
	// Spread is more noise. Its size is the ratio of the standard deviation to the baseline's.
	Spread
	// Correlation is one that breaks or appears. Its size is the change in the pair's coefficient.
	Correlation
	// Stuck is a sensor that gives the same value, or none, for too long. Its size is in rows.
	Stuck
	kinds
)

var kindNames = enum.Names[Kind]{"healthy", "spike", "level", "spread", "correlation", "stuck"}

func (k Kind) String() string { return kindNames.String(k) }

// MarshalText implements encoding.TextMarshaler.
func (k Kind) MarshalText() ([]byte, error) { return kindNames.Marshal(k) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Kind) UnmarshalText(text []byte) error { return kindNames.Unmarshal(k, text) }
