package cluster

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"go.temporal.io/sdk/client"
	"golang.org/x/term"
)

// showProgress keeps the job's stage on one line of a terminal, until stop is called.
func showProgress(cmd *cobra.Command, c client.Client, name string) (stop func()) {
	const clearLine = "\r\x1b[K"
	file, ok := cmd.ErrOrStderr().(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return func() {}
	}
	ctx, cancel := context.WithCancel(cmd.Context())
	var showing sync.WaitGroup
	showing.Go(func() {
		for ticks := time.Tick(time.Second); ctx.Err() == nil; {
			var s stage
			if answer, err := c.QueryWorkflow(ctx, name, "", stageQuery); err == nil && answer.Get(&s) == nil {
				fmt.Fprint(file, clearLine, s)
			}
			select {
			case <-ticks:
			case <-ctx.Done():
			}
		}
		fmt.Fprint(file, clearLine)
	})
	return func() {
		cancel()
		showing.Wait()
	}
}

func (s stage) String() string {
	doing := map[kind]string{sorting: "reading files", merging: "grouping tracks", laying: "laying out steps", scoring: "scoring", done: "finishing"}[s.Kind]
	switch {
	case s.Kind == summing && s.Progress.Rehearsing:
		doing = fmt.Sprint("rehearsing on a share, pass ", s.Progress.Iteration+1)
	case s.Kind == summing:
		doing = fmt.Sprint("fitting, pass ", s.Progress.Iteration+1)
	}
	return fmt.Sprintf("%s: %d of %d tasks", doing, s.Finished, s.Tasks)
}
