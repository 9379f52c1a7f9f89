package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/covary-go/covary/internal/option"
	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
)

var errNoRows = errors.New("the input has no rows")

// files are what every kind of session holds: its input, and perhaps a locked state file.
type files struct {
	path    string
	options Options
	reader  *panel.Reader
	lock    *flock.Flock
	resumed bool
	// caughtUp says that every row up to the reader's bookmark has been learned.
	caughtUp bool
	closed   bool
}

// openState locks the state file, if there is to be one, and gives it to parse if it exists.
func (s *files) openState(ctx context.Context, parse func([]byte) error) (err error) {
	if s.path == "" {
		return nil
	}
	s.lock, err = lockState(ctx, s.path, func() { s.notef("waiting for another run to finish with %s", s.path) })
	if err == nil {
		err = s.load(parse)
	}
	if err != nil {
		s.Close()
	}
	return err
}

func (s *files) load(parse func([]byte) error) error {
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := parse(data); err != nil {
		return fmt.Errorf("the state %s cannot be used, and is left untouched: %w", s.path, err)
	}
	s.resumed = true
	return nil
}

// Close releases the inputs and the lock. It saves nothing.
func (s *files) Close() {
	s.closed = true
	if s.reader != nil {
		_ = s.reader.Close() // it was only read
	}
	if s.lock != nil {
		_ = s.lock.Close() // it ends with the process anyway
	}
}

// Resumed reports whether the state file existed.
func (s *files) Resumed() bool { return s.resumed }

// Reader returns the reader that Start opened, from which only Run may take rows.
func (s *files) Reader() *panel.Reader { return s.reader }

func (s *files) openReader(ctx context.Context, paths []string, options panel.Options) (err error) {
	s.reader, err = panel.Open(ctx, paths, options)
	switch {
	case errors.Is(err, panel.ErrOtherColumns):
		return fmt.Errorf("%s: %w", s.path, err)
	case err != nil:
		return err
	case len(s.reader.Names()) > series.MaxVariables:
		named := ""
		if column := s.reader.Report().Files[0].NameColumn; column != "" {
			named = " named by " + column
		}
		return fmt.Errorf("there are %d variables%s, and the limit is %d: choose some with %w", len(s.reader.Names()), named, series.MaxVariables, option.Select)
	case s.path != "":
		_, err = s.reader.Bookmark() // which needs times
	}
	return err
}

// bookmarkToSave fails unless the state may be replaced now.
func (s *files) bookmarkToSave() (*panel.Bookmark, error) {
	if s.closed {
		return nil, s.leftAsItWas(errors.New("the session is closed, and holds no lock"))
	}
	if !s.caughtUp {
		return nil, s.leftAsItWas(errors.New("not all the rows that were read have been learned"))
	}
	return s.reader.Bookmark()
}

func (s *files) leftAsItWas(err error) error {
	return fmt.Errorf("%s is left as it was: %w", s.path, err)
}

func (s *files) notef(format string, args ...any) {
	if s.options.Note != nil {
		s.options.Note(fmt.Sprintf(format, args...))
	}
}

// lockWait is how long a run waits for another to finish with its state.
var lockWait = time.Minute

// lockState keeps other runs from a state until the lock is closed or the process ends. It calls
// waiting if one has it now. The lock is a file of its own, because saving replaces the state, and
// it stays, because a run may be waiting on it.
func lockState(ctx context.Context, path string, waiting func()) (*flock.Flock, error) {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	lock := flock.New(filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".lock"), flock.SetPermissions(0o666))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		waiting()
		limited, cancel := context.WithTimeout(ctx, lockWait)
		defer cancel()
		_, err = lock.TryLockContext(limited, 20*time.Millisecond)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("another run still has the state %s after %v: try again once it ends", path, lockWait)
	case err != nil:
		return nil, fmt.Errorf("cannot lock the state %s: %w", path, err)
	}
	return lock, nil
}
