package motion

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"

	"github.com/covary-go/covary/internal/motion/scaling"
	"github.com/covary-go/covary/track"
)

// Accepts reports tracks of another kind than the model's.
func (m *Model) Accepts(frame track.Frame) error {
	// Dates are seconds, as plain numbers may be, so only the places can be told to differ.
	if frame.Geographic != m.scales.Frame.Geographic {
		return fmt.Errorf("the model was fitted to tracks in %s, but these are in %s", placeKind(m.scales.Frame), placeKind(frame))
	}
	if frame.Homography.IsZero() && !m.Frame().Homography.IsIdentity() {
		return errors.New("the model takes a camera's pixels to the ground, and these tracks were read with no homography: read them by Model.ReadOptions, or give track.IdentityHomography if they are on the ground already")
	}
	return nil
}

// ReadOptions completes o with what the model remembers of reading its tracks: the columns of its covariates, and
// the camera's homography, unless o has its own.
func (m *Model) ReadOptions(o track.ReadOptions) track.ReadOptions {
	o.Covariates = m.CovariateColumns()
	if o.Homography.IsZero() {
		o.Homography = m.Frame().Homography
	}
	return o
}

func placeKind(frame track.Frame) string {
	if frame.Geographic {
		return "degrees of longitude and latitude"
	}
	return "x and y"
}

// Suitability says how tracks differ from those that a model was fitted to.
type Suitability struct {
	// Outside counts those of the Tracks that lie mostly off the grid, where its edge applies.
	Outside, Tracks int
	// Interval is about the median time between their points, and zero if none has two.
	Interval float64
	// TimeFactor and LengthFactor are zero unless the tracks as a whole are in another unit than the
	// model's. They are then about how many times larger their numbers are.
	TimeFactor, LengthFactor float64
}

// Suitability looks at a few points of each track.
func (m *Model) Suitability(tracks []track.Track) Suitability {
	s, _ := m.SuitabilityOf(context.Background(), &track.Set{Tracks: tracks}) // a set fails only if cancelled
	return s
}

// SuitabilityOf is Suitability for tracks that need not be in memory.
func (m *Model) SuitabilityOf(ctx context.Context, tracks track.Source) (Suitability, error) {
	var s Suitability
	sample := m.units.NewSample()
	for t, err := range tracks.All(ctx) {
		if err != nil {
			return s, err
		}
		s.Tracks++
		if m.units.IsMostlyOutside(t.Points) {
			s.Outside++
		}
		sample.Add(t.Points)
	}
	s.Interval, s.TimeFactor, s.LengthFactor = sample.Factors()
	return s, nil
}

// ErrOtherUnits occurs when tracks as a whole are in another unit of length or time than the model.
var ErrOtherUnits = errors.New("the tracks are not in the model's units")

// Err wraps ErrOtherUnits with its cause, and is nil if the units seem to be the model's.
func (s Suitability) Err() error {
	var causes []error
	if s.TimeFactor != 0 {
		causes = append(causes, fmt.Errorf("%w: their intervals are %s, with steps of the usual length: give them the model's unit of time",
			ErrOtherUnits, comparedToModel(s.TimeFactor)))
	}
	if s.LengthFactor != 0 {
		causes = append(causes, fmt.Errorf("%w: their lengths are %s: give them the model's unit of length",
			ErrOtherUnits, comparedToModel(s.LengthFactor)))
	}
	return errors.Join(causes...)
}

func comparedToModel(factor float64) string {
	size := math.Max(factor, 1/factor)
	rounding := math.Pow(10, math.Floor(math.Log10(size))-1) // to two digits
	size = math.Round(size/rounding) * rounding
	if factor < 1 {
		return fmt.Sprintf("about 1/%.10g of the model's", size)
	}
	return fmt.Sprintf("about %.10g times the model's", size)
}

// AssumeUnits returns the same tracks, which no model will refuse with ErrOtherUnits. That saves a
// pass over tracks that have been checked, and suits a selection from them, such as the oddest.
func AssumeUnits(tracks track.Source) track.Source { return assumedUnits{tracks} }

type assumedUnits struct{ track.Source }

// checkTracks refuses tracks of another kind, or in other units. Whatever applies the model calls it.
func (m *Model) checkTracks(ctx context.Context, tracks track.Source) error {
	if err := m.Accepts(tracks.Frame()); err != nil {
		return err
	}
	if err := m.checkColumns(ctx, tracks); err != nil {
		return err
	}
	if _, assumed := tracks.(assumedUnits); assumed {
		return nil
	}
	s, err := m.SuitabilityOf(ctx, tracks)
	if err != nil {
		return err
	}
	return s.Err()
}

// Strays yields the tracks that go further beyond the model's extent than that is long. A fit or an
// update leaves out their steps there.
func (m *Model) Strays(ctx context.Context, tracks track.Source) iter.Seq2[track.Track, error] {
	return func(yield func(track.Track, error) bool) {
		for t, err := range tracks.All(ctx) {
			if (err != nil || scaling.IsStray(m.scales, t.Points)) && !yield(t, err) {
				return
			}
		}
	}
}
