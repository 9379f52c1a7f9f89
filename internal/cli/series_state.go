package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"

	"github.com/covary-go/covary/internal/atomicfile"
	"github.com/covary-go/covary/panel"
	"github.com/covary-go/covary/series"
)

const (
	stateFormat  = "covary series state"
	stateVersion = 1
)

// A state file is three parts: a line of JSON that names the format and sums the rest, a line of
// JSON for seriesState, and the filter's bytes.
type stateHeading struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	CRC32   uint32 `json:"crc32"`
}

// seriesState is what --state keeps from one run to the next.
type seriesState struct {
	Reading *panel.Bookmark `json:"reading"`
	// Stated says that --input was given, so that the numbers are not second-guessed.
	Stated bool `json:"stated,omitempty"`

	filter *series.Filter
}

func (s *seriesState) save(path string) error {
	body, err := json.Marshal(s)
	if err != nil {
		return err
	}
	learned, err := s.filter.MarshalBinary()
	if err != nil {
		return err
	}
	body = slices.Concat(body, []byte("\n"), learned)
	heading, err := json.Marshal(stateHeading{stateFormat, stateVersion, crc32.ChecksumIEEE(body)})
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, slices.Concat(heading, []byte("\n"), body))
}

// loadSeriesState returns nil if there is no such file.
func loadSeriesState(path string, threads int) (*seriesState, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	state, err := parseSeriesState(data, threads)
	if err != nil {
		return nil, fmt.Errorf("the state %s cannot be used, and is left untouched: %w", path, err)
	}
	return state, nil
}

func parseSeriesState(data []byte, threads int) (*seriesState, error) {
	line, body, _ := bytes.Cut(data, []byte("\n"))
	var heading stateHeading
	if json.Unmarshal(line, &heading) != nil || heading.Format != stateFormat {
		return nil, series.ErrCorruptState
	}
	if heading.Version > stateVersion {
		return nil, fmt.Errorf("it has version %d, from a newer covary; this one reads version %d", heading.Version, stateVersion)
	}
	line, learned, _ := bytes.Cut(body, []byte("\n"))
	var state seriesState
	if heading.Version != stateVersion || heading.CRC32 != crc32.ChecksumIEEE(body) || json.Unmarshal(line, &state) != nil || state.Reading == nil {
		return nil, series.ErrCorruptState
	}
	var err error
	if state.filter, err = series.Restore(learned, threads); err != nil {
		return nil, err
	}
	if !slices.Equal(state.filter.Names(), state.Reading.Variables) {
		return nil, series.ErrCorruptState
	}
	return &state, nil
}
