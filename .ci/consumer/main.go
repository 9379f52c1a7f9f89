// Command consumer uses the library as another module would. .ci/installed builds it outside the checkout.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/motion"
	_ "github.com/covary-go/covary/panel"
	_ "github.com/covary-go/covary/report"
	_ "github.com/covary-go/covary/series"
	"github.com/covary-go/covary/spd"
	"github.com/covary-go/covary/track"
)

func main() {
	ctx := context.Background()
	tracks, _, err := track.Read(ctx, os.Args[1:], track.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	model, err := motion.Fit(ctx, tracks, motion.Options{Fields: 3})
	if err != nil {
		log.Fatal(err)
	}
	distance, err := spd.Distance(mat.NewDiagDense(2, []float64{1, 1}), mat.NewDiagDense(2, []float64{math.E, 1}))
	if err != nil || math.Abs(distance-1) > 1e-12 {
		log.Fatalf("the distance is %v, not 1: %v", distance, err)
	}
	fmt.Println("fitted", len(model.Map().Fields), "fields to", len(tracks.Tracks), "tracks")
}
