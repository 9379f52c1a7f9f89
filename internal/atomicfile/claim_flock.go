//go:build linux || darwin || freebsd || netbsd || openbsd || dragonfly

package atomicfile

import (
	"os"
	"syscall"
)

const locks = true

// claim locks a file until release is called or the process ends, and reports whether it could.
func claim(path string) (release func(), ok bool) {
	file, err := os.Open(path)
	if err != nil {
		return func() {}, false
	}
	return func() { _ = file.Close() }, syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}
