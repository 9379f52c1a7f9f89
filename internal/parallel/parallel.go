// Package parallel spreads numbered jobs over threads so that results do not depend on how many
// there are.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Threads resolves a thread setting: anything under one, or over the cores, means every core.
func Threads(setting int) int {
	if cores := runtime.GOMAXPROCS(0); setting < 1 || setting > cores {
		return cores
	}
	return setting
}

// For runs job(worker, i) for each i in [0, n). No two jobs with the same worker, which is under
// Threads(threads), run at once, so a worker may own scratch space. For stops early on an error or
// a cancellation, and returns the error of the lowest i.
func For(ctx context.Context, threads, n int, job func(worker, i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failure  error
		failedAt = n
	)
	work := func(worker int) {
		for i := int(next.Add(1) - 1); i < n; i = int(next.Add(1) - 1) {
			err := ctx.Err()
			if err == nil {
				err = job(worker, i)
			}
			if err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failedAt {
					failure, failedAt = err, i
				}
				mu.Unlock()
			}
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < min(Threads(threads), n); worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	return failure
}
