package motion_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// plazaDay is one day's walkers. With works on, everyone slows to half speed past x = 45.
func plazaDay(day uint64, works bool) *track.Set {
	set := new(track.Set)
	for t, err := range motion.Plaza().Simulate(motion.SimulateOptions{Tracks: 200, Seed: day}).All(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		delay := 0.0
		for i := 1; works && i < len(t.Points); i++ {
			if t.Points[i-1].X > 45 {
				delay++
			}
			t.Points[i].T += delay
		}
		set.Tracks = append(set.Tracks, t)
	}
	return set
}

func fitPlazaDay(day uint64, works bool) *motion.Model {
	model, err := motion.Fit(context.Background(), plazaDay(day, works), motion.Options{Fields: 3, Grid: 13, Members: 1})
	if err != nil {
		log.Fatal(err)
	}
	return model
}

func ExampleModel_Map() {
	nodes := fitPlazaDay(1, false).Map().All.Nodes
	n := nodes[slices.IndexFunc(nodes, func(n motion.Node) bool { return n.Support > 100 && n.X < 10 && n.Y < 15 })]
	fmt.Println("clearly eastwards:", n.U > 3*math.Sqrt(n.Error.XX))
	fmt.Println("the mean flow has more energy than the eddies:", (n.U*n.U+n.V*n.V)/2 > n.EddyEnergy())
	// Output:
	// clearly eastwards: true
	// the mean flow has more energy than the eddies: true
}

func ExampleModel_Diffusivity() {
	d, err := fitPlazaDay(1, false).Diffusivity(context.Background(), plazaDay(1, false), motion.DiffusivityOptions{MaxLag: 3})
	if err != nil {
		log.Fatal(err)
	}
	for _, l := range d.Lags {
		fmt.Println(l.Lag, "s: spreading:", l.Scalar() > 2*l.ScalarError)
	}
	// Output:
	// 1 s: spreading: true
	// 2 s: spreading: true
	// 3 s: spreading: true
}

func ExampleModel_DiffusivityMap() {
	tracks := plazaDay(1, false)
	mixing, err := fitPlazaDay(1, false).DiffusivityMap(context.Background(), tracks, motion.DiffusivityMapOptions{Lag: 2, Grid: 5})
	if err != nil {
		log.Fatal(err)
	}
	n := mixing.Nodes[slices.IndexFunc(mixing.Nodes, func(n motion.DiffusivityNode) bool { return n.Tracks > 50 })]
	fmt.Println(mixing.Columns, "columns; spreading where it is busy:", n.Scalar() > 2*n.ScalarError)
	// Output: 5 columns; spreading where it is busy: true
}

func ExampleModel_Update() {
	monday := fitPlazaDay(1, false)
	tuesday, err := monday.Update(context.Background(), plazaDay(2, false), motion.UpdateOptions{Forget: 0.5})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f days' worth of steps\n", float64(tuesday.Summary().Steps)/float64(monday.Summary().Steps))
	// Output: 1.5 days' worth of steps
}

func ExampleCompare() {
	comparison, err := motion.Compare(fitPlazaDay(1, false), fitPlazaDay(2, true))
	if err != nil {
		log.Fatal(err)
	}
	starkest := motion.Change{PValue: 1}
	for _, n := range comparison.Nodes {
		if n.Changed && n.PValue < starkest.PValue {
			starkest = n
		}
	}
	fmt.Printf("past x = 45: %v, at %.1f of the speed\n", starkest.X > 45, math.Hypot(starkest.New.U, starkest.New.V)/math.Hypot(starkest.Old.U, starkest.Old.V))
	// Output: past x = 45: true, at 0.5 of the speed
}
