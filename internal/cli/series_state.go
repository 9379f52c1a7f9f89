package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/table"
)

// saveInterval is how often the state of a live feed is saved.
const saveInterval = time.Minute

// errNothingNew keeps a second run on the same rows from emptying the first one's output.
var errNothingNew = errors.New("no new rows")

// A savedRun is a session of a filter or of a monitor.
type savedRun interface {
	Reader() *panel.Reader
	Resumed() bool
	Save() error
}

// writeAndSave has fill write a table of a run's rows, and then saves the run's state. fill calls
// rowDone after each row, so that a live feed is saved now and then.
func writeAndSave(cmd *cobra.Command, out tableOutput, run savedRun, columns []table.Column, fill func(w *table.Writer, rowDone func() error) error) error {
	out.live = run.Reader().Live()
	// Each row of a live feed is out as soon as it is seen, so the state may follow at any time.
	flowing, saved := out.live && isStandardStream(out.path), time.Now()
	rowDone := func() error {
		if !flowing || time.Since(saved) <= saveInterval {
			return nil
		}
		saved = time.Now()
		return run.Save()
	}
	err := out.write(cmd, columns, func(w *table.Writer) error { return withAdvice(fill(w, rowDone)) })
	switch {
	case errors.Is(err, errNothingNew):
		notef(cmd, "there are no new rows, so %s is left as it was", out.path)
	case errors.Is(err, context.Canceled) && flowing:
		return errors.Join(err, run.Save())
	case err != nil:
		return err
	}
	return run.Save()
}

// checkSomethingNew returns errNothingNew if a finished run would only empty the file at outPath.
func checkSomethingNew(run savedRun, outPath string) error {
	if info, err := os.Stat(outPath); err == nil && info.Mode().IsRegular() && info.Size() > 0 && run.Resumed() && run.Reader().Report().Rows == 0 {
		return errNothingNew
	}
	return nil
}

// checkStateFlags refuses a state that is a stream or the output, and --force without one.
func checkStateFlags(statePath, outPath string, force bool) error {
	switch {
	case statePath != "" && (isStandardStream(statePath) || sameFile(statePath, outPath)):
		return usagef("--state needs a file of its own")
	case statePath == "" && force:
		return usagef("--force needs --state")
	}
	return nil
}
