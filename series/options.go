package series

import (
	"errors"
	"fmt"
	"math"

	"github.com/covary-go/covary/internal/series/adaptive"
	"github.com/covary-go/covary/internal/series/engine"
	"github.com/covary-go/covary/internal/series/ewma"
	"github.com/covary-go/covary/internal/series/ledoitwolf"
)

// MaxVariables is the most variables that a Filter takes.
const MaxVariables = 1000

// Options are a Filter's settings. The zero value is the default.
type Options struct {
	Method Method `json:"method"`
	Input  Input  `json:"input"`
	Mean   Mean   `json:"mean"`
	// HalfLife is the number of rows in which EWMA halves a row's weight. Zero means 30, or
	// twice the number of variables if that is more.
	HalfLife float64 `json:"half_life,omitzero"`
	// Walk holds the settings of the method of that name.
	Walk WalkOptions `json:"walk,omitzero"`
	// Graph, unless nil, lists the only pairs of variables that depend on each other directly:
	// the precision matrix is zero elsewhere.
	Graph [][2]int `json:"graph,omitzero"`
	Seed  uint64   `json:"seed"`
	// Threads limits the threads in use; zero means every core. Results do not depend on it.
	Threads int `json:"-"`
}

// newEngine returns the engine that the options describe.
func (o Options) newEngine(d int) (engine.Engine, error) {
	graph, err := graphOf(d, o.Graph)
	if err != nil {
		return nil, err
	}
	switch o.Method {
	case Walk:
		return newWalk(d, graph, o)
	case Adaptive:
		return adaptive.New(d, graph), nil
	case LedoitWolf:
		if o.Graph != nil {
			return nil, errors.New("shrinkage takes no graph")
		}
		return ledoitwolf.New(d), nil
	case EWMA:
		if o.Graph != nil {
			return nil, errors.New("the moving average takes no graph")
		}
		if o.HalfLife == 0 {
			o.HalfLife = max(30, 2*float64(d))
		}
		if !(o.HalfLife >= 1) || math.IsInf(o.HalfLife, 0) {
			return nil, fmt.Errorf("the half-life is %v rows, and must be at least 1", o.HalfLife)
		}
		return ewma.New(d, o.HalfLife), nil
	}
	return nil, fmt.Errorf("unknown method %v", o.Method)
}
