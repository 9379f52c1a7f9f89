package cli

import (
	"github.com/spf13/cobra"

	"github.com/covary-go/covary/track"
)

// homographyFile is the value of --homography. It keeps its path, so that no output replaces the file.
type homographyFile struct {
	cmd        *cobra.Command
	path       string
	homography *track.Homography
}

func (f *homographyFile) String() string { return f.path }

func (f *homographyFile) Type() string { return "string" }

func (f *homographyFile) Set(path string) (err error) {
	if path == "none" {
		*f.homography = track.IdentityHomography()
		return nil
	}
	f.path = path
	*f.homography, err = loadFile(f.cmd, path, track.ReadHomography)
	return err
}
