package motion

import (
	"github.com/covary-go/covary/internal/plane"
	"github.com/covary-go/covary/track"
)

// Extent gives the chart on which the nodes of Map are evenly spaced, and the places on it of the
// first node and the last.
func (m *Model) Extent() (chart track.Chart, low, high plane.Vec) {
	g := &m.members[0].Grid
	return m.scene.Chart, g.Origin, g.Place(g.Nodes() - 1)
}
