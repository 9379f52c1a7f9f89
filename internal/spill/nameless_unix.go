//go:build !windows

package spill

import (
	"errors"
	"os"
)

// createNameless returns a file that the system frees when it is closed, however the process ends.
func createNameless(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "covary-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
