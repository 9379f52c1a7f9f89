package motion_test

import (
	"context"
	"fmt"
	"log"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

func ExampleModel_Arrivals() {
	ctx := context.Background()
	past := motion.Plaza().Simulate(motion.SimulateOptions{Tracks: 60})
	model, err := motion.Fit(ctx, past, motion.Options{Fields: 2, Grid: 4, Members: 1})
	if err != nil {
		log.Fatal(err)
	}
	underWay := &track.Set{Tracks: []track.Track{walk("eastwards", 25, 1.3)}}
	for a, err := range model.Arrivals(ctx, underWay, motion.ArrivalOptions{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: leaves by the east side: %v; within a minute: %v\n", a.Track.ID, a.X > 55, a.RemainingHigh < 60)
	}
	// Output: eastwards: leaves by the east side: true; within a minute: true
}
