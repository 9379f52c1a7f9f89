// Package raw views numbers as bytes and back, without copying, in the machine's own byte order.
package raw

import "unsafe"

// Bytes returns the memory of values, whose type must hold no pointers.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*Size[T]())
}

// Take views the first n values in data, which must be aligned for them, and moves data past them.
func Take[T any](data *[]byte, n int) []T {
	taken := (*data)[:n*Size[T]()]
	*data = (*data)[len(taken):]
	if n == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(taken))), n)
}

// Size is the bytes in one value.
func Size[T any]() int {
	var value T
	return int(unsafe.Sizeof(value))
}
