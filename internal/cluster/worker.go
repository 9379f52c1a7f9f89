package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/covary-go/covary/internal/parallel"
	"github.com/covary-go/covary/internal/spill"
)

// stages has what each kind of stage does.
var stages = map[kind]struct {
	task func(a *attempt, ctx context.Context, task int) error
	join func(a *attempt, ctx context.Context) (stage, error)
}{
	sorting: {(*attempt).sort, (*attempt).cutShards},
	merging: {(*attempt).merge, (*attempt).begin},
	laying:  {(*attempt).lay, (*attempt).startPasses},
	summing: {(*attempt).sum, (*attempt).advance},
	scoring: {(*attempt).score, (*attempt).endScores},
}

// A host is what a worker gives its activities.
type host struct {
	dir string
	// limits are those of one activity.
	limits spill.Limits
	// threads serve a join, which has the cluster to itself. A task has one.
	threads int
}

// An attempt is one run of an activity.
type attempt struct {
	*host
	stage
	files folder
	job   *job
}

// serve runs a task on each thread until the context ends.
func serve(ctx context.Context, c client.Client, queue, dir string, limits spill.Limits, threads int) error {
	threads = parallel.Threads(threads)
	h := &host{dir, limits.Divide(threads), threads}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	w := worker.New(c, queue, worker.Options{MaxConcurrentActivityExecutionSize: threads, OnFatalError: fail})
	w.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: workflowName})
	for kind, does := range stages {
		w.RegisterActivityWithOptions(func(ctx context.Context, s stage, task int) error {
			return h.attempt(ctx, s, func(a *attempt) error { return does.task(a, ctx, task) })
		}, activity.RegisterOptions{Name: string(kind)})
		w.RegisterActivityWithOptions(func(ctx context.Context, s stage) (next stage, err error) {
			err = h.attempt(ctx, s, func(a *attempt) error {
				next, err = does.join(a, ctx)
				return err
			})
			return next, err
		}, activity.RegisterOptions{Name: kind.joinName()})
	}
	if err := w.Start(); err != nil {
		return err
	}
	<-ctx.Done()
	w.Stop()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// attempt does an activity's work, with heartbeats.
func (h *host) attempt(ctx context.Context, s stage, work func(*attempt) error) error {
	if !filepath.IsLocal(s.Job) || s.Patience <= 0 {
		return temporal.NewNonRetryableApplicationError(fmt.Sprintf("%q is not a job", s.Job), "", nil)
	}
	beating, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for beats := time.Tick(s.Patience / 4); ; {
			select {
			case <-beats:
				activity.RecordHeartbeat(ctx)
			case <-beating.Done():
				return
			}
		}
	}()
	a := &attempt{host: h, stage: s, files: folder(filepath.Join(h.dir, s.Job))}
	var err error
	if a.job, err = spill.Load[job](a.files.job()); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w: every worker's --dir must be the shared directory", err)
	} else if err == nil {
		err = work(a)
	}
	if err == nil || ctx.Err() != nil || mayPass(err, activity.GetInfo(ctx).Attempt) {
		return err
	}
	return temporal.NewNonRetryableApplicationError(err.Error(), "", nil)
}

// mayPass tells the system's failures from faults in the data, which every attempt would meet. A
// network file system may take a moment to show a new file.
func mayPass(err error, attempt int32) bool {
	const looksForAFile = 3
	if errors.Is(err, fs.ErrNotExist) {
		return attempt < looksForAFile
	}
	return errors.As(err, new(syscall.Errno))
}
