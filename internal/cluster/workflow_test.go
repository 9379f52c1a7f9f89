package cluster

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/covary-go/covary/internal/testkit"
)

// A stage of more tasks than one history should hold is carried on by a new run, from where it was.
func TestLongHistoriesContinueAsNew(t *testing.T) {
	var (
		suite testsuite.WorkflowTestSuite
		ran   [waveTasks + 5]atomic.Int32
	)
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	run := func(s stage) error {
		env := suite.NewTestWorkflowEnvironment()
		env.SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: time.Minute}) // a busy machine can pause for the default second
		env.RegisterActivityWithOptions(func(_ context.Context, _ stage, task int) error {
			ran[task].Add(1)
			return nil
		}, activity.RegisterOptions{Name: string(summing)})
		env.RegisterActivityWithOptions(func(_ context.Context, s stage) (stage, error) {
			return s.then(done), nil
		}, activity.RegisterOptions{Name: summing.joinName()})
		events := 0
		env.SetOnActivityCompletedListener(func(*activity.Info, converter.EncodedValue, error) {
			events += 3
			env.SetCurrentHistoryLength(events)
		})
		env.ExecuteWorkflow(runJob, s)
		return env.GetWorkflowError()
	}
	var next *workflow.ContinueAsNewError
	if err := run(stage{Kind: summing, Tasks: len(ran)}); !errors.As(err, &next) {
		t.Fatalf("the first run ends with %v", err)
	}
	var s stage
	testkit.Check(t, converter.GetDefaultDataConverter().FromPayloads(next.Input, &s))
	testkit.Check(t, run(s))
	for task := range ran {
		if n := ran[task].Load(); n != 1 {
			t.Fatalf("task %d ran %d times", task, n)
		}
	}
}
