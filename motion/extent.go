package motion

import (
	"github.com/covary-go/covary/internal/plane"
	"github.com/covary-go/covary/track"
)

// An Extent says where a model lies, on the chart along whose axes its nodes are evenly spaced.
type Extent struct {
	Chart track.Chart
	// Low and High are the corners of the tracks that it was fitted to, stragglers aside.
	Low, High plane.Vec
	// FirstNode and LastNode are the corners of the grid, which may reach further.
	FirstNode, LastNode plane.Vec
}

// Extent returns that of the model's Map.
func (m *Model) Extent() Extent {
	g := &m.members[0].Grid
	return Extent{m.scene.Chart, m.scene.Low, m.scene.High, g.Origin, g.Place(g.Nodes() - 1)}
}
