package track_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/covary-go/covary/track"
)

func ExampleRead() {
	var options track.ReadOptions
	options.Table.Stdin = strings.NewReader(`MMSI,BaseDateTime,LAT,LON
7,2024-03-14T10:01:00,40.001,-74
7,2024-03-14T10:00:00,40.000,-74
7,2024-03-14T10:02:00,91,181
`)
	set, report, err := track.Read(context.Background(), []string{"-"}, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, p := range set.Tracks[0].Points {
		fmt.Println(report.Time.Format(p.T), p.X, p.Y)
	}
	fmt.Println("dropped", report.Dropped)
	// Output:
	// 2024-03-14T10:00:00 -74 40
	// 2024-03-14T10:01:00 -74 40.001
	// dropped 1 with no position
}
