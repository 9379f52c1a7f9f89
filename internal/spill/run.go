package spill

import (
	"encoding/binary"
	"slices"

	"github.com/covary-go/covary/internal/gather"
	"github.com/covary-go/covary/internal/raw"
	"github.com/covary-go/covary/track"
)

type (
	trackPart     = gather.Part[track.Point, track.Reading, track.Covariate]
	gatheredTrack = gather.Track[track.Point, track.Reading, track.Covariate]
)

// A Run is parts of tracks, in the order of their ids. One track's parts may follow each other.
type Run struct {
	File  *File
	Pages []Page
}

// A Page is a block of a Run. For each part it holds the id, kept cells and readings, and then the points.
type Page struct {
	Block
	FirstID string
	Points  int
}

// pageBytes is small enough to merge hundreds of runs at once, and large enough to read at full speed.
const pageBytes = 128 << 10

// A runWriter packs parts into pages.
type runWriter struct {
	*Writer
	pages  []Page
	page   Page
	buffer []byte
}

func (w *runWriter) add(part *trackPart) error {
	aPoint := raw.Size[track.Point]() + readingBytes(part.Covariates)
	for points := part.Points; len(points) > 0; {
		if len(w.buffer) == 0 {
			w.page = Page{FirstID: part.ID}
		}
		n := min(len(points), 1+(pageBytes-len(w.buffer))/aPoint)
		w.buffer = binary.AppendUvarint(appendText(w.buffer, part.ID), uint64(len(part.Kept)))
		for _, cell := range part.Kept {
			w.buffer = appendText(w.buffer, cell)
		}
		w.buffer = appendCovariates(w.buffer, part.Covariates, len(part.Points)-len(points), n)
		w.buffer = binary.AppendUvarint(w.buffer, uint64(n))
		w.buffer = append(w.buffer, make([]byte, padding(len(w.buffer)))...)
		w.buffer = append(append(w.buffer, raw.Bytes(part.KeptAt)...), raw.Bytes(points[:n])...)
		points = points[n:]
		w.page.Points += n
		if len(w.buffer) >= pageBytes {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func appendText(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}

// padding aligns an offset for numbers.
func padding(offset int) int { return -offset & 7 }

func (w *runWriter) flush() (err error) {
	if len(w.buffer) > 0 {
		w.page.Block, err = w.append(w.buffer)
		w.pages = append(w.pages, w.page)
		w.buffer = w.buffer[:0]
	}
	return err
}

// finish ends the run, and readies w for another.
func (w *runWriter) finish() ([]Page, error) {
	err := w.flush()
	pages := w.pages
	w.pages = nil
	return pages, err
}

// A cursor reads a run. Its part lasts until the next is read.
type cursor struct {
	Run
	part       trackPart
	page, rest []byte
}

// next reports whether there is another part. Checksums vouch for the bytes.
func (c *cursor) next() (ok bool, err error) {
	if len(c.rest) == 0 {
		if len(c.Pages) == 0 {
			return false, nil
		}
		c.page, err = c.File.read(c.page, c.Pages[0].Block)
		if err != nil {
			return false, err
		}
		c.rest, c.Pages = c.page, c.Pages[1:]
	}
	c.part.ID = c.text()
	c.part.Kept = c.part.Kept[:0]
	for range c.count() {
		c.part.Kept = append(c.part.Kept, c.text())
	}
	c.takeCovariates()
	points := c.count()
	c.rest = c.rest[padding(len(c.page)-len(c.rest)):]
	c.part.KeptAt = raw.Take[float64](&c.rest, len(c.part.Kept))
	c.part.Points = raw.Take[track.Point](&c.rest, points)
	return true, nil
}

func (c *cursor) count() int {
	n, size := binary.Uvarint(c.rest)
	c.rest = c.rest[size:]
	return int(n)
}

func (c *cursor) text() string { return string(raw.Take[byte](&c.rest, c.count())) }

// A Range is the ids from one up to, and not including, another. An empty end is open.
type Range struct{ From, To string }

func (r Range) holds(id string) bool {
	return gather.CompareIDs(id, r.From) >= 0 && (r.To == "" || gather.CompareIDs(id, r.To) < 0)
}

// Pages returns a copy of those of a run's pages that may hold ids in the range.
func (r Range) Pages(pages []Page) []Page {
	find := func(id string) int {
		at, _ := slices.BinarySearchFunc(pages, id, func(p Page, id string) int { return gather.CompareIDs(p.FirstID, id) })
		return at
	}
	if r.To != "" {
		pages = pages[:find(r.To)]
	}
	return slices.Clone(pages[max(find(r.From)-1, 0):])
}

// Ranges cuts the ids into ranges of about that many points, given the pages of all runs. It reorders them.
func Ranges(pages []Page, points int) []Range {
	slices.SortFunc(pages, func(a, b Page) int { return gather.CompareIDs(a.FirstID, b.FirstID) })
	total := 0
	for _, p := range pages {
		total += p.Points
	}
	count := 1 + (total-1)/points
	ranges := []Range{{}}
	before := 0
	for i, p := range pages {
		if i > 0 && before >= len(ranges)*(total/count) && len(ranges) < count && p.FirstID != pages[i-1].FirstID {
			ranges[len(ranges)-1].To = p.FirstID
			ranges = append(ranges, Range{From: p.FirstID})
		}
		before += p.Points
	}
	return ranges
}
