//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly)

package atomicfile

import "runtime"

const locks = false

// claim needs no lock on Windows, which does not remove a file that is open.
func claim(string) (release func(), ok bool) { return func() {}, runtime.GOOS == "windows" }
