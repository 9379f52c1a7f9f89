package spill

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// createNameless returns a file that the system frees when it is closed, however the process ends.
func createNameless(dir string) (*os.File, error) {
	return os.OpenFile(filepath.Join(dir, "covary-spill-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
