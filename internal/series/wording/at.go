package wording

// SomeAt is SomeOf for the names at some indices.
func SomeAt(names []string, indices []int) string { return SomeOf(At(names, indices)) }

// At returns the names at some indices.
func At(names []string, indices []int) (chosen []string) {
	for _, i := range indices {
		chosen = append(chosen, names[i])
	}
	return chosen
}
