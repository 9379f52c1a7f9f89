package modelfile

import (
	"encoding/binary"
	"errors"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/journey"
)

// A journeysRecord has its positions in the flat coordinates of journey.Projection.
type journeysRecord struct {
	Thresholds thresholdsRecord `json:"thresholds"`
	Places     []placeRecord    `json:"places"`
	Events     reservoirRecord  `json:"events"`
	Trips      reservoirRecord  `json:"trips"`
}

type thresholdsRecord struct {
	Size     float64 `json:"size"`
	Radius   float64 `json:"radius"`
	Dwell    float64 `json:"dwell"`
	LongStop float64 `json:"longStop"`
}

type placeRecord struct {
	Name       string    `json:"name"`
	Centre     plane.Vec `json:"centre"`
	Covariance plane.Sym `json:"covariance"`
	Starts     float64   `json:"starts"`
	Ends       float64   `json:"ends"`
	Stops      float64   `json:"stops"`
	Stay       float64   `json:"stay"`
	Terminal   bool      `json:"terminal"`
}

// A reservoirRecord has the fields of each item in turn, little-endian. JSON has them in base64.
type reservoirRecord struct {
	Weight float64 `json:"weight"`
	Items  []byte  `json:"items"`
}

var errJourneys = errors.New("its places and routes are out of range")

func packJourneys(a *journey.Atlas) *journeysRecord {
	if a == nil {
		return nil
	}
	r := &journeysRecord{
		Thresholds: thresholdsRecord(a.Thresholds),
		Events:     reservoirRecord{a.Events.Weight, packItems(a.Events.Items)},
		Trips:      reservoirRecord{a.Trips.Weight, packItems(a.Trips.Items)},
	}
	for _, p := range a.Places {
		r.Places = append(r.Places, placeRecord(p))
	}
	return r
}

func (r *journeysRecord) unpack() (*journey.Atlas, error) {
	a := &journey.Atlas{Thresholds: journey.Thresholds(r.Thresholds)}
	a.Events.Weight, a.Trips.Weight = r.Events.Weight, r.Trips.Weight
	var eventsWhole, tripsWhole bool
	a.Events.Items, eventsWhole = unpackItems[journey.Event](r.Events.Items)
	a.Trips.Items, tripsWhole = unpackItems[journey.TripSummary](r.Trips.Items)
	for _, p := range r.Places {
		a.Places = append(a.Places, journey.Place(p))
	}
	if !eventsWhole || !tripsWhole || !a.IsValid() {
		return nil, errJourneys
	}
	return a, nil
}

// An item has a fixed size.
type item interface {
	journey.Event | journey.TripSummary | journey.Outline
}

func packItems[T item](items []T) []byte {
	packed, _ := binary.Append(nil, binary.LittleEndian, items) // only a type of no fixed size fails
	return packed
}

// unpackItems also reports whether the bytes were those of whole items.
func unpackItems[T item](packed []byte) ([]T, bool) {
	items := make([]T, len(packed)/binary.Size(new(T)))
	used, err := binary.Decode(packed, binary.LittleEndian, items)
	return items, err == nil && used == len(packed)
}
