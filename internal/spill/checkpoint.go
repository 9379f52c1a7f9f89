package spill

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/motion/sampling"
)

// A Checkpoint keeps a fit in a file. With no path it does nothing.
type Checkpoint struct {
	path  string
	saved savedFit
	// due is when the next save is worth its cost.
	due time.Time
}

type savedFit struct {
	Request fit.Request
	Fitting *fit.Fitting
}

// OpenCheckpoint reads the file, if it exists. It must be of the same request.
func OpenCheckpoint(path string, request fit.Request) (*Checkpoint, error) {
	c := &Checkpoint{path: path, saved: savedFit{Request: request}}
	if path == "" {
		return c, nil
	}
	old, err := Load[savedFit](path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c, nil
	case errors.Is(err, ErrCorrupt):
		return nil, fmt.Errorf("not a checkpoint that can be resumed: %w; remove it, or name another", err)
	case err != nil:
		return nil, err
	case !old.Request.Equal(request):
		return nil, c.mismatch("with other options")
	}
	c.saved = *old
	return c, nil
}

func (c *Checkpoint) mismatch(what string) error {
	return fmt.Errorf("the checkpoint %s is of a fit %s: repeat that fit's command, or remove the file to start afresh", c.path, what)
}

// Resume returns the saved fit, if there is one. It must be of the tracks that gave the sample.
func (c *Checkpoint) Resume(sample *sampling.Sample) (*fit.Fitting, error) {
	f := c.saved.Fitting
	if f != nil && (f.Sample.Digest != sample.Digest || f.Sample.Frame != sample.Frame) {
		return nil, c.mismatch("to other tracks")
	}
	return f, nil
}

// Save writes the file.
func (c *Checkpoint) Save(f *fit.Fitting) error {
	if c.path == "" {
		return nil
	}
	const workASave = 20
	start := time.Now()
	c.saved.Fitting = f
	err := Save(c.path, &c.saved)
	c.due = time.Now().Add(workASave * time.Since(start))
	return err
}

// SaveIfDue passes over saves that would take more than a twentieth of the time.
func (c *Checkpoint) SaveIfDue(f *fit.Fitting) error {
	if time.Now().Before(c.due) {
		return nil
	}
	return c.Save(f)
}
