package table

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

// gpxColumns are the columns of a GPX file. A track is called by its name, or by its number.
var gpxColumns = []string{"track", "time", "lon", "lat", "ele", "segment", "type"}

const (
	gpxTrack = iota
	gpxTime
	gpxLon
	gpxLat
	gpxElevation
	gpxSegment
	gpxType
)

func (r *Reader) openGPX(in io.Reader) error {
	sample, err := r.useRows(func(yield func(record, error) bool) {
		if err := readGPX(in, func(row record) bool { return yield(row, nil) }); err != nil {
			yield(record{}, err)
		}
	})
	if err != nil {
		return err
	}
	if len(sample) == 0 {
		return errors.New("the GPX file is empty of tracks; waypoints and routes are not movements")
	}
	return r.useKeyed(&keyedColumns{names: slices.Clone(gpxColumns)}, sample)
}

// readGPX gives each trkpt as a row.
func readGPX(in io.Reader, visit func(record) bool) error {
	bounded := &boundedReader{in: in, limit: MaxRowBytes}
	decoder := xml.NewDecoder(bounded)
	decoder.CharsetReader = func(label string, in io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf") {
			return in, nil // the byte-order mark has been obeyed
		}
		return charset.NewReaderLabel(label, in)
	}
	var (
		open             []string
		row              record
		tracks, segments int
		text             []byte
	)
	shared := make([]string, len(gpxColumns))
	uses := map[string]int{}
	for {
		bounded.reset()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.CharData:
			text = append(text[:min(len(text), MaxRowBytes)], token...)
		case xml.StartElement:
			name := token.Name.Local
			if len(open) == 0 && name != "gpx" {
				return fmt.Errorf("this is a document of type <%s>, and the only XML that is read is GPX", name)
			}
			if open, text = append(open, name), text[:0]; len(open) > MaxNesting {
				return errDeepNesting
			}
			switch name {
			case "trk":
				tracks++
				shared[gpxTrack], shared[gpxType], segments = strconv.Itoa(tracks), "", 0
			case "trkseg":
				segments++
				shared[gpxSegment] = strconv.Itoa(segments)
			case "trkpt":
				row.line, _ = decoder.InputPos()
				row.cells = slices.Clone(shared)
				for _, attribute := range token.Attr {
					if column := slices.Index(gpxColumns, attribute.Name.Local); column == gpxLon || column == gpxLat {
						row.cells[column] = attribute.Value
					}
				}
			}
		case xml.EndElement:
			value := trim(string(text))
			switch strings.Join(open[max(0, len(open)-2):], "/") {
			case "trk/name":
				// Devices give many tracks one name.
				if uses[value]++; value != "" && uses[value] > 1 {
					shared[gpxTrack] = fmt.Sprintf("%s (%d)", value, uses[value])
				} else if value != "" {
					shared[gpxTrack] = value
				}
			case "trk/type":
				shared[gpxType] = value
			case "trkpt/time":
				row.cells[gpxTime] = value
			case "trkpt/ele":
				row.cells[gpxElevation] = value
			case "trkseg/trkpt", "trk/trkpt":
				if !visit(record{line: row.line, cells: slices.Clone(row.cells)}) {
					return nil
				}
			}
			open = open[:len(open)-1]
		}
	}
}

// A boundedReader fails when more than limit is read between resets. It bounds one token of a
// decoder that has no limit of its own.
type boundedReader struct {
	in          io.Reader
	limit, used int
}

func (b *boundedReader) reset() { b.used = 0 }

func (b *boundedReader) Read(p []byte) (int, error) {
	if b.used > b.limit {
		return 0, fmt.Errorf("one value is longer than the limit of %d MB", b.limit>>20)
	}
	n, err := b.in.Read(p[:min(len(p), 1<<20)])
	b.used += n
	return n, err
}
