//go:build unix

package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"syscall"
	"time"

	"github.com/covary-go/covary/internal/cli"
)

// childFlag starts the arguments of a process that bench runs for itself: a profile's path or
// nothing, a job, and the job's arguments.
const childFlag = "-child"

func child(args []string) error {
	profile, job, args := args[0], args[1], args[2:]
	var work func() error
	switch job {
	case "generate":
		return generate(args[0])
	case "library":
		cases := allCases()
		work = cases[slices.IndexFunc(cases, func(c benchCase) bool { return c.name == args[0] })].call(args[1:])
	default:
		work = func() error {
			if cli.Run(context.Background(), cli.NewRoot(), args, os.Stdin, io.Discard, os.Stderr) != 0 {
				return errors.New("the command failed")
			}
			return nil
		}
	}
	runtime.GC()
	if profile != "" {
		if err := pprof.StartCPUProfile(must(os.Create(profile))); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	before, start := ownUsage(), time.Now()
	if err := work(); err != nil {
		return err
	}
	after := ownUsage()
	return json.NewEncoder(os.Stdout).Encode(usage{after.CPU - before.CPU, time.Since(start).Seconds(), after.Peak})
}

func ownUsage() usage {
	var r syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &r))
	return usageOf(&r)
}

// must ends the process on an error in setting a case up.
func must[T any](value T, err error) T {
	check(err)
	return value
}
