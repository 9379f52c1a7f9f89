package cluster

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/covary-go/covary/internal/motion/fit"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/spill"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/table"
	"github.com/covary-go/covary/track"
)

// A Submitter runs jobs on the workers.
type Submitter struct {
	Site
	// ShardPoints is about the size of a shard, or zero for the default.
	ShardPoints int
	// HeartbeatTimeout is how long a worker may be silent before its tasks go to others.
	HeartbeatTimeout time.Duration
	// Output names where the result goes, which tells apart jobs that are otherwise the same.
	Output string
	// Notes takes lines for the user, and Terminal, if it is set, one line of progress.
	Notes    io.Writer
	Terminal *os.File
}

// Fit fits a model, and calls use with it. If use fails, the same call finds the model again.
func (s *Submitter) Fit(ctx context.Context, in Input, o motion.Options, use func(*track.Report, *motion.Model) error) error {
	tracks := &remoteTracks{Submitter: s, input: in}
	fitted, err := motion.Fit(ctx, tracks, o)
	if tracks.files == "" { // the job did not finish
		return err
	}
	if err == nil {
		err = use(&tracks.report, fitted)
	}
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w; the model waits in %s for the same command", err, tracks.files)
	}
	return errors.Join(err, tracks.files.remove())
}

// remoteTracks is a fit.Remote. As a track.Source it is empty, since only the workers read the tracks.
type remoteTracks struct {
	track.Set
	*Submitter
	input  Input
	files  folder
	report track.Report
}

var _ fit.Remote = (*remoteTracks)(nil)

func (r *remoteTracks) Fit(ctx context.Context, request fit.Request) (io.Reader, error) {
	files, result, err := r.submit(ctx, "fit", &job{Input: r.input, Fit: request})
	if err != nil {
		return nil, err
	}
	r.files, r.report = files, result.Report
	return bytes.NewReader(result.Model), nil
}

// Score scores tracks, and calls use with the scores, which last until it returns.
func (s *Submitter) Score(ctx context.Context, in Input, m *motion.Model, want ScoreRequest,
	use func(*track.Report, motion.Suitability, iter.Seq2[motion.TrackScore, error]) error,
) error {
	var saved bytes.Buffer
	if err := m.Save(&saved); err != nil {
		return err
	}
	in.Options = m.ReadOptions(in.Options)
	j := &job{Input: in, Model: saved.Bytes(), Score: want}
	if err := j.withRows(ctx, func(rows *track.Rows) error { return m.Accepts(rows.Report().Frame) }); err != nil {
		return err
	}
	files, result, err := s.submit(ctx, "score", j)
	if err != nil {
		return err
	}
	suit, err := files.suitability(result.Shards)
	if err == nil {
		scores := files.allScores(ctx, result.Shards)
		if want.Top > 0 {
			scores = seq.Of(oddest(scores, want.Top))
		}
		err = use(&result.Report, suit, scores)
	}
	return errors.Join(err, files.remove())
}

// name makes the job's paths fit for other machines, and returns a name that is the same whenever the
// same command is given for the same files. That lets a command that was killed find its job again.
func (j *job) name(verb, queue, output string) (string, error) {
	hash := sha256.New()
	for i, path := range j.Input.Paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return "", err
		}
		j.Input.Paths[i] = absolute
		if info, err := os.Stat(absolute); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
			return "", fmt.Errorf("%s is not a regular file, so the workers cannot read it", path)
		}
	}
	j.Input.Paths = table.Expand(j.Input.Paths)
	for _, path := range j.Input.Paths {
		if info, err := os.Stat(table.FileOf(path)); err == nil {
			fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano())
		}
	}
	fmt.Fprintln(hash, queue, output)
	err := gob.NewEncoder(hash).Encode(j)
	return fmt.Sprintf("covary-%s-%x", verb, hash.Sum(nil)[:8]), err
}

// submit runs a job, or finds it running or finished. The job's files go if it fails or is interrupted,
// and are otherwise the caller's to remove.
func (s *Submitter) submit(ctx context.Context, verb string, j *job) (folder, *outcome, error) {
	j.ShardPoints = s.ShardPoints
	name, err := j.name(verb, s.Queue, s.Output)
	if err != nil {
		return "", nil, err
	}
	// Most mistakes show in the first file, and need no cluster.
	if err := j.withRows(ctx, func(rows *track.Rows) error {
		_, err := rows.Report().Duration(j.Input.MaxGap)
		return err
	}); err != nil {
		return "", nil, err
	}
	files := folder(filepath.Join(s.Dir, name))
	result, err := spill.Load[outcome](files.outcome())
	if errors.Is(err, fs.ErrNotExist) {
		if err := s.run(ctx, j, name, files); err != nil {
			return "", nil, err
		}
		result, err = spill.Load[outcome](files.outcome())
	}
	if err != nil {
		return "", nil, errors.Join(err, files.remove())
	}
	return files, result, nil
}

// remove tries again if a task that has not yet heard of its job's end adds a file meanwhile.
func (f folder) remove() (err error) {
	for range 3 {
		err = os.RemoveAll(string(f))
		if err == nil {
			break
		}
	}
	return err
}

// run starts the workflow, unless it is running, and waits for its end.
func (s *Submitter) run(ctx context.Context, j *job, name string, files folder) error {
	c, err := s.Dial(ctx, slog.DiscardHandler)
	if err != nil {
		return err
	}
	defer c.Close()
	if err := os.MkdirAll(string(files), 0o777); err != nil {
		return err
	}
	if err := spill.Save(files.job(), j); err != nil {
		return err
	}
	options := client.StartWorkflowOptions{ID: name, TaskQueue: s.Queue, WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING}
	_, err = c.ExecuteWorkflow(ctx, options, workflowName, stage{Job: name, Kind: sorting, Tasks: len(j.Input.Paths), HeartbeatTimeout: s.HeartbeatTimeout})
	if err == nil {
		fmt.Fprintf(s.Notes, "running as the workflow %s\n", name)
		stop := s.watch(ctx, c, name)
		err = await(ctx, c, name)
		stop()
	}
	if ctx.Err() != nil {
		// A cancellation would wait for a worker, and there may be none. A workflow that cannot be
		// reached fails by itself, once its files have gone.
		brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = c.TerminateWorkflow(brief, name, "", "interrupted")
		return errors.Join(ctx.Err(), files.remove())
	}
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok { // an activity's own message, without Temporal's wrapping
		return errors.Join(errors.New(failure.Message()), files.remove())
	}
	if errors.As(err, new(*temporal.WorkflowExecutionError)) || errors.As(err, new(*serviceerror.NotFound)) || errors.As(err, new(*serviceerror.NamespaceNotFound)) {
		return errors.Join(err, files.remove())
	}
	return err
}

// await waits for the workflow's end, however long the server is away.
func await(ctx context.Context, c client.Client, name string) error {
	for {
		err := c.GetWorkflow(ctx, name, "").Get(ctx, nil)
		away := errors.As(err, new(*serviceerror.Unavailable)) || errors.As(err, new(*serviceerror.DeadlineExceeded))
		if !away || ctx.Err() != nil {
			return err
		}
		time.Sleep(time.Second)
	}
}
