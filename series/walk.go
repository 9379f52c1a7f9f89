package series

import (
	"errors"

	"github.com/covary-go/covary/internal/engine"
)

// WalkOptions are the settings of the Walk method.
type WalkOptions struct{}

// skipsWarmUp reports whether every variable starts at the first row, with unit variance.
func (o Options) skipsWarmUp() bool { return false }

func newWalk(int, Options) (engine.Engine, error) {
	return nil, errors.New("the walk is not available")
}
