package motion_test

import (
	"context"
	"fmt"
	"log"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// shuttle is a ferry's track, in metres and minutes. It waits for ten minutes at either pier of a crossing of 6 km.
func shuttle(id string, crossings int) track.Track {
	t := track.Track{ID: id}
	for minute := range 30*crossings + 10 {
		x := 300 * float64(max(minute%30-10, 0))
		if minute/30%2 == 1 {
			x = 6000 - x
		}
		t.Points = append(t.Points, track.Point{T: float64(minute), X: x, Y: float64(minute % 7)})
	}
	return t
}

func ExampleModel_Journeys() {
	ctx := context.Background()
	month := &track.Set{Tracks: []track.Track{shuttle("ferry", 21)}}
	model, err := motion.Fit(ctx, month, motion.Options{Fields: 3, Grid: 6, Members: 1})
	if err != nil {
		log.Fatal(err)
	}
	journeys, err := model.Journeys()
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range journeys.Routes {
		fmt.Printf("%s: %d trips of %.0f minutes\n", r.Name, r.Trips, r.Duration)
	}
	today := &track.Set{Tracks: []track.Track{shuttle("ferry", 2)}}
	for found, err := range model.Trips(ctx, today, motion.JourneyOptions{}) {
		if err != nil {
			log.Fatal(err)
		}
		for _, trip := range found.Trips {
			fmt.Println("left", trip.Origin, "at", found.Track.Points[trip.First].T, "on route", trip.Route)
		}
	}
	// Output:
	// west to east: 11 trips of 20 minutes
	// east to west: 10 trips of 20 minutes
	// left west at 10 on route 0
	// left east at 40 on route 1
}
