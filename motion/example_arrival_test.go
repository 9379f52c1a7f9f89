package motion_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

func ExampleModel_Arrivals() {
	ctx := context.Background()
	past := motion.Plaza().Simulate(motion.SimulateOptions{Tracks: 80})
	model, err := motion.Fit(ctx, past, motion.Options{Fields: 2, Grid: 4, Members: 1})
	if err != nil {
		log.Fatal(err)
	}
	// Someone has come 45 metres along the plaza's winding route to the east.
	walker := track.Track{ID: "eastwards"}
	for x := 0.0; x < 45; x += 1.2 {
		walker.Points = append(walker.Points, track.Point{T: x / 1.2, X: x, Y: 10 + 4*math.Sin(x/11)})
	}
	underWay := &track.Set{Tracks: []track.Track{walker}}
	for a, err := range model.Arrivals(ctx, underWay, motion.ArrivalOptions{}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s: leaves by the east side: %v; within a minute: %v\n", a.Track.ID, a.X > 55, a.RemainingHigh < 60)
	}
	// Output: eastwards: leaves by the east side: true; within a minute: true
}
