// Package session runs a [series.Filter] over the rows of files as the covary series commands do,
// and keeps it in a state file from one run to the next. A program and the commands can take turns with
// one file. Call [Open], [Session.Start], [Session.Run], [Session.Save] and [Session.Close], in that order.
//
// A resumed session skips the rows that it has seen, learns late and revised ones in their place,
// follows prices that have been adjusted, and refuses likely mistakes. docs/series-state.md has the rules.
//
// A [MonitorSession] does the same for a [monitor.Monitor], which judges each row once.
package session

import (
	"context"
	"fmt"
	"reflect"

	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
)

// Options are the settings of a Session or a MonitorSession. The zero value is the default.
type Options struct {
	// Force takes the rows that would give a SuspectRowError.
	Force bool
	// Note, if set, is told what was chosen, dropped or found out.
	Note func(string)
	// Threads limits the threads in use; zero means every core. Results do not depend on it.
	Threads int
}

// A Source is the rows for a session, and the filter to make for them.
type Source struct {
	// Paths and Reading are as for panel.Open, but that the session sets Resume and Vet.
	Paths   []string
	Reading panel.Options
	// Filter has the settings of a new filter. A resumed one keeps its own.
	Filter series.Options
	// Edges, if set, is a file that gives Filter.Graph. A resumed filter must have the same graph.
	Edges string
	// Stated says that Filter.Input is meant, so that columns that wander are not refused as Values.
	// A state remembers it.
	Stated bool
}

// A Session is a filter, the rows that it is to see, and perhaps its state file.
type Session struct {
	files
	filter *series.Filter
	input  series.Input
	// relearned counts the old rows that were late or revised, and so were not skipped.
	relearned int
	maxNotes  int // of one kind

	saved fileSettings
	log   *replayLog
	check *rowCheck
}

// Open locks the state file at path, waiting up to a minute for another run, and loads it if it exists.
// With an empty path the session has no state. A damaged file gives [series.ErrCorruptState].
func Open(ctx context.Context, path string, options Options) (*Session, error) {
	s := &Session{files: files{path: path, options: options}, maxNotes: maxNotesOfAKind}
	if err := s.openState(ctx, s.parse); err != nil {
		return nil, err
	}
	return s, nil
}

// Filter returns the filter, which only Run may update. Before Start it is the saved one, or nil;
// Start may replace it.
func (s *Session) Filter() *series.Filter { return s.filter }

// Start opens the source, and makes the filter or brings the resumed one up to the first new row. Call it once.
func (s *Session) Start(ctx context.Context, source Source) (err error) {
	options := source.Filter
	if s.Resumed() {
		options = s.filter.Options()
	}
	options.Threads, s.input = s.options.Threads, options.Input
	s.saved.Stated = s.saved.Stated || source.Stated
	source.Reading.Resume, source.Reading.Vet = s.saved.Reading, s.checkInput
	if err := s.openReader(ctx, source.Paths, source.Reading); err != nil {
		return err
	}
	if source.Edges != "" {
		options.Graph, err = ReadEdges(ctx, source.Edges, source.Reading.Table.Stdin, s.reader.Names())
		if err != nil {
			return err
		}
	}
	switch {
	case !s.Resumed():
		err = s.newFilter(options)
	case !reflect.DeepEqual(options.Graph, s.filter.Options().Graph):
		err = fmt.Errorf("%s was not made with the graph in %s", s.path, source.Edges)
	default:
		err = s.catchUp(ctx, source.Stated)
	}
	if err != nil {
		return err
	}
	s.check = s.newRowCheck(source.Stated)
	s.caughtUp = true
	return nil
}

func (s *Session) newFilter(options series.Options) (err error) {
	s.filter, err = series.NewFilter(s.reader.Names(), options)
	if err == nil && s.path != "" {
		s.log = newReplayLog(s.filter, &panel.Bookmark{TimeFormat: s.reader.TimeFormat()})
	}
	return err
}

// catchUp readies a resumed state for new rows, by learning any old ones that are late or revised.
func (s *Session) catchUp(ctx context.Context, stated bool) error {
	check := s.newRowCheck(stated)
	revision, err := s.log.revise(ctx, s.reader, s.filter)
	if err == nil {
		err = check.checkOld(revision)
	}
	if err != nil {
		return s.leftAsItWas(err)
	}
	s.filter, s.relearned = revision.filter, len(revision.late)+len(revision.revised)
	if !s.filter.Ready() {
		// Rows that come one at a time can be judged only together.
		if err := s.checkInput(s.filter.Names(), s.log.column); err != nil {
			return fmt.Errorf("%s must be started again: %w", s.path, err)
		}
	}
	s.noteRevision(revision)
	return nil
}
