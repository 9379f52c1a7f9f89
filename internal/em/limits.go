package em

import "fmt"

// Limits on a model's size.
const (
	MostFields  = 128
	MostNodes   = 256 // along a side
	MostMembers = 32
	// mostValues bounds nodes times fields times (fields + 40), which is about what a pass sums.
	mostValues = 1 << 24
)

// CheckSize refuses a size whose square grid would be past the limits.
func CheckSize(size Size) error {
	switch {
	case size.Fields < 1 || size.Fields > MostFields:
		return fmt.Errorf("%d fields: there must be 1 to %d", size.Fields, MostFields)
	case size.Nodes < 2 || size.Nodes > MostNodes:
		return fmt.Errorf("a grid of %d: it must have 2 to %d nodes along a side", size.Nodes, MostNodes)
	case size.Nodes*size.Nodes*size.Fields*(size.Fields+40) > mostValues:
		return fmt.Errorf("%d fields on a grid of %d is too large: the limit on grid x grid x fields x (fields + 40) is %d", size.Fields, size.Nodes, mostValues)
	}
	return nil
}
