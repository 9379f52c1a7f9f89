package em

import (
	"os"
	"strconv"
)

func tune(name string, v float64) float64 {
	if x, err := strconv.ParseFloat(os.Getenv("T_"+name), 64); err == nil {
		return x
	}
	return v
}

var Tune = tune

var (
	tuneLeast    = tune("least", 3)
	tuneShake    = tune("shake", 0.35)
	tuneYoung    = tune("young", 1)
	smoothness   = tune("smooth", 2)
	memoryPull   = tune("mem", 1)
	gainPull     = tune("gain", 10)
	switchPull   = tune("switch", 5)
	heaviestTail = tune("tail", 0.4)
)
