//go:build unix

package main

import (
	"os"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

var begunTrips = shape{"tracks-#-10.csv", "# x 10 points", 20, 100_000, 1}

func arrivalCases() []benchCase {
	return []benchCase{
		begunTrips.command("motion arrival", "motion arrival tripmodel-0-0.json @"),
		begunTrips.sized(20, 5000).command("motion follow, with arrivals", "motion follow tripmodel-0-0.json @ --arrival"),
	}
}

func arrivalCalls() []benchCase {
	return []benchCase{begunTrips.library("motion.Model.Arrivals", "tripmodel-0-0.json @", func(inputs []string) func() error {
		model := must(motion.Load(must(os.Open(inputs[0]))))
		tracks, _, err := track.Read(ctx, inputs[1:], track.ReadOptions{})
		check(err)
		return func() error { return drain(model.Arrivals(ctx, tracks, motion.ArrivalOptions{})) }
	})}
}
