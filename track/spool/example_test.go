package spool_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
	"github.com/covary-go/covary/track/spool"
)

func Example() {
	// Rows in the order of time stand in for daily files.
	var rows strings.Builder
	rows.WriteString("id,t,x,y\n")
	for t := range 100 {
		for id := range 50 {
			fmt.Fprintf(&rows, "%d,%d,%d,%d\n", id, t, 10*t+(t*t+id)%3, 20*id+(t*id)%5)
		}
	}
	var read track.ReadOptions
	read.Table.Stdin = strings.NewReader(rows.String())

	const limit = 1e6 // absurdly low, so that even these spill
	ctx := context.Background()
	tracks, report, err := spool.Read(ctx, []string{"-"}, read, spool.Options{MemoryLimit: limit})
	if err != nil {
		log.Fatal(err)
	}
	defer tracks.Close()
	model, err := motion.Fit(ctx, tracks, motion.Options{Fields: 1, Grid: 2, MemoryLimit: limit})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Tracks, "tracks; on disk:", tracks.OnDisk())
	fmt.Println(model.Summary().Steps, "steps")
	// Output:
	// 50 tracks; on disk: true
	// 4950 steps
}
