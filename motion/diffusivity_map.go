package motion

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covary-go/covary/internal/motion/diffusivity"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/track"
)

// DiffusivityMapOptions are the settings of DiffusivityMap. The zero value of each is its default.
type DiffusivityMapOptions struct {
	// Lag is that of every node, and is rounded down to whole median intervals. By default it is where the
	// diffusivity of all the tracks levels off; failing that four integral time scales, or the longest lag.
	Lag float64
	// Grid is the number of nodes along the scene's longer side. By default the nodes are those of Map.
	Grid    int
	Threads int
}

// A DiffusivityMap is the diffusivity at one lag, by place.
type DiffusivityMap struct {
	Frame track.Frame
	// Nodes run from the south-west, along Rows rows of Columns.
	Columns, Rows int
	Nodes         []DiffusivityNode
	// Overall is the diffusivity of all the tracks together, against lag, and Lag indexes the map's in it.
	Overall *Diffusivity
	Lag     int
}

// A DiffusivityNode is the diffusivity about a place. Its Steps start in the four cells around the node.
type DiffusivityNode struct {
	X, Y float64
	Lag
	// Tracks is the effective number of tracks behind the node.
	Tracks float64
}

// HasData reports whether enough tracks pass the node for a standard error. Without, its estimates are NaN.
func (n *DiffusivityNode) HasData() bool { return n.Tracks >= diffusivity.MinTracks }

// DiffusivityMap is Diffusivity at each node of a grid. A step counts towards the corners of the cell in
// which it starts, by their bilinear weights, and its track is followed for the lag both forwards and
// backwards, wherever it goes. Standard errors treat whole tracks as the independent units, and where those
// are few, lean on what the other nodes show. The source is read three times.
func (m *Model) DiffusivityMap(ctx context.Context, tracks track.Source, o DiffusivityMapOptions) (*DiffusivityMap, error) {
	g := m.best.Grid
	if o.Grid != 0 {
		if err := (model.Size{Fields: 1, Nodes: o.Grid}).Validate(); err != nil {
			return nil, err
		}
		g = m.scales.Grid(o.Grid)
	}
	e, overall, err := m.diffusivity(ctx, tracks, DiffusivityOptions{MaxLag: o.Lag, Threads: o.Threads})
	if err != nil {
		return nil, err
	}
	result := &DiffusivityMap{Frame: m.Frame(), Columns: g.Columns, Rows: g.Rows, Overall: overall, Lag: overall.settledLag()}
	if o.Lag != 0 {
		result.Lag = len(e.Lags) - 2 // the last, since the estimator's start at zero
	}
	if result.Lag >= len(overall.Lags) {
		return nil, fmt.Errorf("no track lasts for a lag of %.6g without a gap", o.Lag)
	}
	lag := e.Lags[result.Lag+1]
	totals := make([]diffusivity.NodeTotal, g.Nodes())
	sumsOf := func(_ *workspace, t track.Track) []diffusivity.NodeSum { return e.NodeSums(t, &g, lag) }
	err = seq.Each(eachTrack(ctx, m, AssumeUnits(tracks), o.Threads, 16, sumsOf), func(sums []diffusivity.NodeSum) error {
		for _, sum := range sums {
			totals[sum.Node].Add(sum)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	errs := diffusivity.ModeratedErrors(totals)
	for n := range totals {
		total, place := &totals[n], m.scales.Chart.Out(g.Place(n))
		node := DiffusivityNode{X: place.X, Y: place.Y, Tracks: total.Tracks()}
		node.Lag = m.newLag(lag, &total.LagTotal, errs[n], total.Variance())
		if !node.HasData() {
			node.Tensor, node.Error = unknownCovariance(), unknownCovariance()
			node.ScalarError, node.TimeScale = math.NaN(), math.NaN()
		}
		result.Nodes = append(result.Nodes, node)
	}
	if !slices.ContainsFunc(result.Nodes, func(n DiffusivityNode) bool { return n.HasData() }) {
		return nil, errors.New("there are too few tracks for a map of diffusivity: a node needs three that pass near it and last for the lag")
	}
	return result, nil
}

// settledLag indexes the plateau, or else the first lag at which an exponential autocovariance would have one, or else the last.
func (d *Diffusivity) settledLag() int {
	if d.Plateau >= 0 {
		return d.Plateau
	}
	if at := slices.IndexFunc(d.Lags, isSettled); at >= 0 {
		return at
	}
	return len(d.Lags) - 1
}
