package modelfile

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/motion/anomaly"
	"github.com/covary-go/covary/internal/motion/classify"
	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/stats"
)

type calibrationRecord struct {
	HeldOut    *float64       `json:"heldOut,omitempty"`
	GivenPast  [4]float64     `json:"givenPast"`
	GivenPlace [4]float64     `json:"givenPlace"`
	Steps      stats.Table    `json:"steps"`
	Norms      []normRecord   `json:"norms"`
	Statistics [7]stats.Table `json:"measures"`
	Tracks     stats.Table    `json:"tracks"`
	Visits     visitsRecord   `json:"visits"`
	Intervals  [2][9]float64  `json:"widening"`
}

type normRecord struct {
	Centre [7]float64 `json:"centre"`
	Spread [7]float64 `json:"spread"`
}

type visitsRecord struct {
	Grid   grid.Grid `json:"grid"`
	Counts []float32 `json:"counts"`
}

type classifierRecord struct {
	Classes      []classRecord     `json:"classes"`
	SharedFields bool              `json:"sharedFields"`
	Accuracy     float64           `json:"accuracy"`
	Temperature  temperatureRecord `json:"temper"`
	Speeds       [][20]float64     `json:"speeds"`
	Members      [][]memberRecord  `json:"members"`
	Exemplars    []exemplarsRecord `json:"exemplars,omitempty"`
}

type classRecord struct {
	Name   string `json:"name"`
	Tracks int    `json:"tracks"`
}

type temperatureRecord struct {
	Inverse  [3]float64 `json:"trust"`
	Exponent float64    `json:"damping"`
	Whole    [2]float64 `json:"whole"`
}

// An exemplarsRecord has its outlines packed as a reservoirRecord's items are.
type exemplarsRecord struct {
	Outlines  []byte      `json:"outlines"`
	LogSpeeds [24]float64 `json:"logSpeeds"`
	Bandwidth float64     `json:"bandwidth"`
}

func packCalibration(c *Contents) *calibrationRecord {
	a := c.Anomaly
	if a == nil {
		return nil
	}
	r := &calibrationRecord{c.HeldOut, a.GivenPast, a.GivenPlace, a.Steps, nil, a.Statistics, a.Tracks, visitsRecord(a.Visits), *c.Intervals}
	for _, n := range a.Norms {
		r.Norms = append(r.Norms, normRecord{n.Centre, n.Spread})
	}
	return r
}

func (r *calibrationRecord) unpack(c *Contents) error {
	c.HeldOut, c.Intervals = r.HeldOut, new(forecast.Calibration(r.Intervals))
	c.Anomaly = &anomaly.Calibration{
		GivenPast: r.GivenPast, GivenPlace: r.GivenPlace, Steps: r.Steps, Statistics: r.Statistics, Tracks: r.Tracks, Visits: anomaly.Visits(r.Visits),
	}
	for _, n := range r.Norms {
		c.Anomaly.Norms = append(c.Anomaly.Norms, anomaly.Norm{Centre: n.Centre, Spread: n.Spread})
	}
	switch {
	case !c.Anomaly.IsValid() || !c.Intervals.IsValid():
		return errors.New("its calibration is out of range")
	case !c.Anomaly.Visits.IsValid():
		return errors.New("its counts of visits do not suit their grid")
	}
	return nil
}

func packClassifier(c *classify.Classifier) *classifierRecord {
	r := &classifierRecord{SharedFields: c.SharedFields, Accuracy: c.Accuracy, Temperature: temperatureRecord(c.Temperature)}
	for i, name := range c.Names {
		r.Classes = append(r.Classes, classRecord{name, c.Tracks[i]})
		r.Speeds = append(r.Speeds, c.Speeds[i])
		r.Members = append(r.Members, packMembers(c.Members[i]))
	}
	for _, e := range c.Exemplars {
		r.Exemplars = append(r.Exemplars, exemplarsRecord{packItems(e.Outlines), e.LogSpeeds, e.Bandwidth})
	}
	return r
}

func (r *classifierRecord) unpack(spec model.Spec) (*classify.Classifier, error) {
	c := &classify.Classifier{SharedFields: r.SharedFields, Accuracy: r.Accuracy, Temperature: classify.Temperature(r.Temperature)}
	if n := len(r.Classes); n < 2 || n > classify.MaxClasses || len(r.Members) != n || len(r.Speeds) != n || !c.Temperature.IsValid() {
		return nil, errors.New("its classes are incomplete")
	}
	for i, class := range r.Classes {
		if class.Tracks < 1 || len(r.Members[i]) < 1 || len(r.Members[i]) > model.MaxMembers {
			return nil, fmt.Errorf("class %q has %d tracks and %d members", class.Name, class.Tracks, len(r.Members[i]))
		}
		if floats.Norm(r.Speeds[i][:], 1) > largestValue {
			return nil, fmt.Errorf("the speeds of class %q are out of range", class.Name)
		}
		members, err := unpackMembers(r.Members[i], spec)
		if err != nil {
			return nil, fmt.Errorf("class %q: %w", class.Name, err)
		}
		c.Names, c.Tracks = append(c.Names, class.Name), append(c.Tracks, class.Tracks)
		c.Speeds, c.Members = append(c.Speeds, r.Speeds[i]), append(c.Members, members)
	}
	for _, packed := range r.Exemplars {
		outlines, whole := unpackItems[journey.Outline](packed.Outlines)
		e := classify.Exemplars{Outlines: outlines, LogSpeeds: packed.LogSpeeds, Bandwidth: packed.Bandwidth}
		if !whole || !e.IsValid() || len(r.Exemplars) != len(r.Classes) {
			return nil, errors.New("the exemplars of its classes are out of range")
		}
		c.Exemplars = append(c.Exemplars, e)
	}
	return c, nil
}
