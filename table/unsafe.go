package table

import "unsafe"

// bytesOf and textOf view memory without copying it. Nothing may write to it while the view is used.

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func textOf(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
