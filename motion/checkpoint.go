package motion

import (
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/internal/spill"
)

// A checkpoint keeps a fit in a file. With no path it does nothing.
type checkpoint struct {
	path  string
	state checkpointState
	// due is when the next save is worth its cost.
	due time.Time
}

type checkpointState struct {
	Request em.Request
	MaxGap  float64
	Fitting *fitting
}

// openCheckpoint reads the options' checkpoint, if it exists.
func openCheckpoint(o *Options) (*checkpoint, error) {
	c := &checkpoint{path: o.Checkpoint, state: checkpointState{Request: *o.request(0), MaxGap: o.MaxGap}}
	c.state.Request.Threads, c.state.Request.Members = 0, o.Members
	if c.path == "" {
		return c, nil
	}
	old, err := spill.Load[checkpointState](c.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c, nil
	case errors.Is(err, spill.ErrCorrupt):
		return nil, fmt.Errorf("not a checkpoint that can be resumed: %w; remove it, or name another", err)
	case err != nil:
		return nil, err
	case old.Request != c.state.Request || old.MaxGap != c.state.MaxGap:
		return nil, c.mismatch("with other options")
	}
	c.state = *old
	return c, nil
}

func (c *checkpoint) mismatch(what string) error {
	return fmt.Errorf("the checkpoint %s is of a fit %s: repeat that fit's command, or remove the file to start afresh", c.path, what)
}

// resume returns the saved fit, if there is one. It must be of the tracks that gave the sample.
func (c *checkpoint) resume(sample *em.Sample) (*fitting, error) {
	f := c.state.Fitting
	if f != nil && (f.Sample.Digest != sample.Digest || f.Sample.Frame != sample.Frame) {
		return nil, c.mismatch("to other tracks")
	}
	return f, nil
}

func (c *checkpoint) save(f *fitting) error {
	if c.path == "" {
		return nil
	}
	const workASave = 20
	start := time.Now()
	c.state.Fitting = f
	err := spill.Save(c.path, &c.state)
	c.due = time.Now().Add(workASave * time.Since(start))
	return err
}

// saveIfDue passes over saves that would take more than a twentieth of the time.
func (c *checkpoint) saveIfDue(f *fitting) error {
	if time.Now().Before(c.due) {
		return nil
	}
	return c.save(f)
}
