package modelfile

import (
	"encoding/binary"
	"errors"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/mixture"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/stats"
)

// A journeysRecord has its positions in the flat coordinates of journey.Projection.
type journeysRecord struct {
	Thresholds thresholdsRecord `json:"thresholds"`
	Places     []placeRecord    `json:"places"`
	Routes     []routeRecord    `json:"routes"`
	Basis      basisRecord      `json:"basis"`
	Ranks      ranksRecord      `json:"ranks"`
	Events     reservoirRecord  `json:"events"`
	Trips      reservoirRecord  `json:"trips"`
}

type thresholdsRecord struct {
	Size     float64 `json:"size"`
	Speed    float64 `json:"speed"`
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

type routeRecord struct {
	Name        string                           `json:"name"`
	Origin      int                              `json:"origin"`
	Destination int                              `json:"destination"`
	Trips       float64                          `json:"trips"`
	Length      float64                          `json:"length"`
	Duration    float64                          `json:"duration"`
	Line        journey.Line                     `json:"line"`
	Covariances [journey.OutlinePoints]plane.Sym `json:"covariances"`
	Corridor    corridorRecord                   `json:"corridor"`
	Components  []componentRecord                `json:"components"`
}

type corridorRecord struct {
	Centre     [journey.CorridorPoints]plane.Vec `json:"centre"`
	Deviations [journey.CorridorPoints]float64   `json:"deviations"`
}

type componentRecord struct {
	Mean    mixture.Vector   `json:"mean"`
	Factor  mixture.Triangle `json:"factor"`
	LogPeak float64          `json:"logPeak"`
}

type basisRecord struct {
	Mean journey.Coordinates              `json:"mean"`
	Axes [mixture.Dim]journey.Coordinates `json:"axes"`
}

type ranksRecord struct {
	Stops    stats.Table `json:"stops"`
	Trips    stats.Table `json:"trips"`
	Stopping float64     `json:"stopping"`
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
		Basis:      basisRecord(a.Basis),
		Ranks:      ranksRecord(a.Ranks),
		Events:     reservoirRecord{a.Events.Weight, packItems(a.Events.Items)},
		Trips:      reservoirRecord{a.Trips.Weight, packItems(a.Trips.Items)},
	}
	for _, p := range a.Places {
		r.Places = append(r.Places, placeRecord(p))
	}
	for _, route := range a.Routes {
		r.Routes = append(r.Routes, packRoute(&route))
	}
	return r
}

func packRoute(r *journey.Route) routeRecord {
	packed := routeRecord{r.Name, r.Origin, r.Destination, r.Trips, r.Length, r.Duration, r.Line, r.Covariances, corridorRecord(r.Corridor), nil}
	for _, c := range r.Components {
		packed.Components = append(packed.Components, componentRecord(c))
	}
	return packed
}

func (r *routeRecord) unpack() journey.Route {
	route := journey.Route{
		Name: r.Name, Origin: r.Origin, Destination: r.Destination, Trips: r.Trips, Length: r.Length, Duration: r.Duration,
		Line: r.Line, Covariances: r.Covariances, Corridor: journey.Corridor(r.Corridor),
	}
	for _, c := range r.Components {
		route.Components = append(route.Components, mixture.Component(c))
	}
	return route
}

func (r *journeysRecord) unpack() (*journey.Atlas, error) {
	a := &journey.Atlas{Thresholds: journey.Thresholds(r.Thresholds), Basis: journey.Basis(r.Basis), Ranks: journey.Ranks(r.Ranks)}
	a.Events.Weight, a.Trips.Weight = r.Events.Weight, r.Trips.Weight
	var eventsWhole, tripsWhole bool
	a.Events.Items, eventsWhole = unpackItems[journey.Event](r.Events.Items)
	a.Trips.Items, tripsWhole = unpackItems[journey.TripSummary](r.Trips.Items)
	for _, p := range r.Places {
		a.Places = append(a.Places, journey.Place(p))
	}
	for _, route := range r.Routes {
		a.Routes = append(a.Routes, route.unpack())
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
