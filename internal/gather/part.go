package gather

import (
	"iter"
	"slices"
)

// A Track converts to and from a track.Track.
type Track[P point, R reading, C covariate[R]] struct {
	ID         string
	Points     []P
	Kept       []string
	Covariates []C
}

// A Part is some of one track's fixes, as they came. Input that outgrows memory is gathered a
// stretch at a time, and each track's parts are joined afterwards.
type Part[P point, R reading, C covariate[R]] struct {
	Track[P, R, C]
	// KeptAt holds the time of the row that gave each of Kept.
	KeptAt []float64
}

// Bytes estimates the most memory that the gatherer needs, up to the end of Tracks or Parts.
func (g *Gatherer[P, R, C]) Bytes() int {
	// A reading counts as twice the 32 bytes that stay, as a fix does.
	const aFix, aReading, aTrack, aLabel = 52, 64, 320, 96
	if g.count == 0 {
		return 0
	}
	columns := len(g.tracks[0].kept) + len(g.Covariates)
	return (aFix+aReading*len(g.Covariates))*g.count + g.levels.bytes + len(g.tracks)*(aTrack+len(g.tracks[0].id)+aLabel*columns)
}

// Parts empties the gatherer as Tracks does. A part's Kept and KeptAt last until the next part.
func (g *Gatherer[P, R, C]) Parts() iter.Seq[Part[P, R, C]] {
	index, gathered := g.index, g.tracks
	tracks := Tracks[Track[P, R, C]](g)
	return func(yield func(Part[P, R, C]) bool) {
		var part Part[P, R, C]
		for _, t := range tracks {
			part.Track, part.KeptAt = t, part.KeptAt[:0]
			for c := range t.Kept {
				label := gathered[index[t.ID]].kept[c]
				part.Kept[c] = label.value
				part.KeptAt = append(part.KeptAt, label.time)
			}
			if !yield(part) {
				return
			}
		}
	}
}

// Join adds a copy of another part of the same track to p, which may be empty.
func (p *Part[P, R, C]) Join(other *Part[P, R, C]) {
	p.ID = other.ID
	p.Points = append(p.Points, other.Points...)
	p.Covariates = JoinCovariates(p.Covariates, other.Covariates)
	if p.Kept == nil {
		p.Kept, p.KeptAt = slices.Clone(other.Kept), slices.Clone(other.KeptAt)
	}
	for c, value := range other.Kept {
		if own := (label{p.Kept[c], p.KeptAt[c]}); own.yieldsTo(label{value, other.KeptAt[c]}) {
			p.Kept[c], p.KeptAt[c] = value, other.KeptAt[c]
		}
	}
}

// yieldsTo reports whether other is the earlier of two labels that is not empty.
func (l label) yieldsTo(other label) bool {
	return other.value != "" && (l.value == "" || other.time < l.time || (other.time == l.time && other.value < l.value))
}

// Whole returns what Tracks would give, once every part has been joined.
func (p *Part[P, R, C]) Whole() Track[P, R, C] {
	for c, value := range p.Kept {
		p.Kept[c] = CanonicalID(value)
	}
	return p.Track
}

// A Share is the part of the files that one reading takes: all, unless Only says otherwise. A track.Rows
// embeds one, which only the functions here can reach.
type Share struct{ only *int }

func (s *Share) share() *Share { return s }

type sharer interface{ share() *Share }

// Only has a track.Rows read just the file with this index in table.Expand(paths), so that several
// machines can share a reading. Their reports add up with Report.Add.
func Only(rows sharer, file int) { rows.share().only = &file }

// Skips reports whether a reading leaves a file to others.
func Skips(rows sharer, file int) bool {
	only := rows.share().only
	return only != nil && *only != file
}
