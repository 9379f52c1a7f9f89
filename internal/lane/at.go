//go:build !race

package lane

import "unsafe"

// at is &s[i] for the twins. Like the assembly, they rely on their wrappers for bounds.
// A build with the race detector checks each access.
func at[T Float | int32](s []T, i int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s)), i*int(unsafe.Sizeof(s[0]))))
}
