package session

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/covary-go/covary/internal/atomicfile"
	"github.com/covary-go/covary/internal/series/record"
	"github.com/covary-go/covary/internal/series/statefile"
	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
)

// The body of a state file is a line for fileSettings, the replay log's record, its checkpoint, and the
// filter. Version 1 has no replay log.
var fileFormat = statefile.Format{Name: "covary series state", Version: 2, Corrupt: series.ErrCorruptState}

type fileSettings struct {
	Reading *panel.Bookmark `json:"reading"`
	// Stated is Source.Stated, of this run or any before.
	Stated bool `json:"stated,omitempty"`
	// PastSpacing is that of the rows before the replay log.
	PastSpacing     panel.Spacing `json:"past_spacing"`
	CheckpointBytes int           `json:"checkpoint_bytes"`
}

// Save replaces the state file in one step, if there is one. Call it once the rows' results are safe:
// after Run, or from Hooks.After. It fails if Start did, if a row was read and not learned, or after Close.
func (s *Session) Save() error {
	if s.path == "" {
		return nil
	}
	mark, err := s.bookmarkToSave()
	if err != nil {
		return err
	}
	if err := s.log.shorten(); err != nil {
		return err
	}
	settings, err := json.Marshal(fileSettings{mark, s.saved.Stated, s.log.past.spacing, len(s.log.checkpoint)})
	if err != nil {
		return err
	}
	filter, err := s.filter.MarshalBinary()
	if err != nil {
		return err
	}
	body := slices.Concat(record.Save(s.log.state).Append(append(settings, '\n')), s.log.checkpoint, filter)
	return atomicfile.WriteBytes(s.path, fileFormat.Seal(body))
}

func (s *Session) parse(data []byte) error {
	body, version, err := fileFormat.Unseal(data)
	if err != nil {
		return err
	}
	line, rest, _ := bytes.Cut(body, []byte("\n"))
	ok := json.Unmarshal(line, &s.saved) == nil
	var log record.Record
	if ok && version > 1 {
		log, rest, ok = record.Cut(rest)
	}
	size := s.saved.CheckpointBytes
	if !ok || s.saved.Reading == nil || size < 0 || size > len(rest) {
		return series.ErrCorruptState
	}
	s.filter, err = series.Restore(rest[size:], s.options.Threads)
	if err != nil {
		return err
	}
	s.log = newReplayLog(s.filter, s.saved.Reading)
	s.log.checkpoint, s.log.past.spacing = rest[:size], s.saved.PastSpacing
	if !slices.Equal(s.filter.Names(), s.saved.Reading.Variables) || log != nil && !record.Load(log, s.log.state) {
		return series.ErrCorruptState
	}
	return nil
}
