package motion

// Units names a model's units of length and of time. Those that the tracks did not state are named
// for their columns: x and t.
func (m *Model) Units() (length, time string) {
	length, time = "x", "t"
	if m.Frame().Geographic {
		length = "m"
	}
	if m.Frame().Dated {
		time = "s"
	}
	return length, time
}
