// Package modelfile reads and writes the versioned JSON file of a motion model.
package modelfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/covary-go/covary/internal/motion/anomaly"
	"github.com/covary-go/covary/internal/motion/arrival"
	"github.com/covary-go/covary/internal/motion/classify"
	"github.com/covary-go/covary/internal/motion/forecast"
	"github.com/covary-go/covary/internal/motion/journey"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/feature"
	"github.com/covary-go/covary/internal/motion/sampling"
	"github.com/covary-go/covary/internal/motion/survival"
)

const (
	formatName = "covary motion model"
	// maxFile is in bytes.
	maxFile = 1 << 30
	// layoutVersion rises with any change to the records, but for the features, which have their own.
	layoutVersion = 2
)

// Version is that of the files that are written, and the newest that is read.
func Version() int { return max(layoutVersion, feature.Version()) }

// Contents are all that a file holds, in the form that computes.
type Contents struct {
	Scales *model.Scales
	// Members has the best first. It and the Classifier are set by WithMembers and WithClassifier.
	Members    []*model.Estimate
	Classifier *classify.Classifier
	// Global and NoiseWeight are the settings of the fit that later fits keep.
	Global      bool
	NoiseWeight float64
	Trials      model.Trials
	// HeldOut is the mean log density of held-out steps, if there were enough to measure it. Anomaly and
	// Intervals are missing together, from a model that had too few tracks.
	HeldOut   *float64
	Anomaly   *anomaly.Calibration
	Intervals *forecast.Calibration
	// Fitted is missing after an update, and where the tracks are too many for one to bend the model.
	Fitted *sampling.Fingerprint
	// Ends is set by SetEnds. It is missing where the model does not know where tracks end.
	Ends *survival.Counts
	// Journeys is missing from a model that was fitted before there were any, and from a made-up one.
	Journeys *journey.Atlas
	// Arrivals needs Journeys, and is missing where too few trips ended. Pool is missing without a memory or
	// without Intervals. Both are missing from a model that was fitted before there were any.
	Arrivals *arrival.Model
	Pool     *forecast.Pool

	// Opening these rounds and renormalises them, so they are kept for Save to write as they were.
	spec       specRecord
	members    []memberRecord
	classifier *classifierRecord
	ends       *endsRecord
}

// WithMembers returns contents with those members as a file would give them back, so that saving changes nothing.
func (c Contents) WithMembers(members []*model.Estimate) (*Contents, error) {
	c.spec, c.members = specRecord(members[0].Spec), packMembers(members)
	return c.record().open()
}

// WithClassifier is WithMembers for a classifier.
func (c Contents) WithClassifier(classifier *classify.Classifier) (*Contents, error) {
	c.classifier = packClassifier(classifier)
	return c.record().open()
}

// SetEnds sets counts that suit the members, or none, as a file would give them back.
func (c *Contents) SetEnds(counts *survival.Counts) (err error) {
	c.Ends, c.ends = nil, packEnds(counts)
	if c.ends != nil {
		c.Ends, err = c.ends.unpack(model.Spec(c.spec), len(c.Members))
	}
	return err
}

// Save writes the file.
func (c *Contents) Save(w io.Writer) error { return json.NewEncoder(w).Encode(c.record()) }

// Load checks every part of a file, so that nothing later can fail on it. The header's faults come
// first, since they explain any other.
func Load(r io.Reader) (*Contents, error) {
	file := modelRecord{Covariance: covarianceNames[false]}
	limited := &io.LimitedReader{R: r, N: maxFile}
	err := json.NewDecoder(limited).Decode(&file)
	switch {
	case limited.N == 0:
		return nil, fmt.Errorf("the model file is over the limit of %d bytes", maxFile)
	case errors.Is(err, io.EOF):
		return nil, errors.New("the model file is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the model file is truncated")
	case errors.As(err, new(*json.SyntaxError)):
		return nil, fmt.Errorf("not a %s, which is JSON: %w", formatName, err)
	case file.Format == formatName && file.Version > Version():
		return nil, fmt.Errorf("the model file has format version %d, which is newer than this covary reads (%d): upgrade covary", file.Version, Version())
	case file.Format != formatName && (err == nil || errors.As(err, new(*json.UnmarshalTypeError))):
		return nil, fmt.Errorf("not a %s: its format is %q", formatName, file.Format)
	case err != nil:
		return nil, fmt.Errorf("invalid model: %w", err)
	case file.Version < 1:
		return nil, errors.New("invalid model: it has no format version")
	}
	return file.open()
}

// covarianceNames are by whether the covariance is global.
var covarianceNames = map[bool]string{false: "node", true: "global"}

func (c *Contents) record() *modelRecord {
	r := &modelRecord{
		header: header{formatName, Version()}, Scales: scalesRecord(*c.Scales), Spec: c.spec,
		Covariance: covarianceNames[c.Global], NoiseWeight: c.NoiseWeight,
		Members: c.members, Calibration: packCalibration(c), Classifier: c.classifier, Fitted: (*fingerprintRecord)(c.Fitted),
		Ends: c.ends, Journeys: packJourneys(c.Journeys), Arrivals: packArrivals(c.Arrivals), Pool: packPool(c.Pool),
	}
	for i, size := range c.Trials.Sizes {
		r.Trials = append(r.Trials, trialRecord{size.Fields, size.Nodes, c.Trials.Scores[i]})
	}
	return r
}

func (r *modelRecord) open() (*Contents, error) {
	c := &Contents{
		Scales: new(model.Scales(r.Scales)), Global: r.Covariance == covarianceNames[true], NoiseWeight: r.NoiseWeight,
		Fitted: (*sampling.Fingerprint)(r.Fitted), spec: r.Spec, members: r.Members, classifier: r.Classifier, ends: r.Ends,
	}
	for _, t := range r.Trials {
		c.Trials.Sizes = append(c.Trials.Sizes, model.Size{Fields: t.Fields, Nodes: t.Nodes})
		c.Trials.Scores = append(c.Trials.Scores, t.Score)
	}
	err := r.validate(c)
	if err == nil {
		c.Members, err = unpackMembers(r.Members, model.Spec(r.Spec))
	}
	if err == nil && r.Classifier != nil {
		c.Classifier, err = r.Classifier.unpack(model.Spec(r.Spec))
	}
	if err == nil && r.Ends != nil {
		c.Ends, err = r.Ends.unpack(model.Spec(r.Spec), len(c.Members))
	}
	if err == nil && r.Journeys != nil {
		c.Journeys, err = r.Journeys.unpack()
	}
	if err == nil && r.Arrivals != nil {
		c.Arrivals, err = r.Arrivals.unpack(r.Spec.Design)
	}
	if err == nil && r.Pool != nil {
		c.Pool, err = r.Pool.unpack(c.Scales, r.Spec.Design)
	}
	if err == nil && r.Calibration != nil {
		err = r.Calibration.unpack(c)
	}
	if err != nil {
		return nil, fmt.Errorf("invalid model: %w", err)
	}
	return c, nil
}

func (r *modelRecord) validate(c *Contents) error {
	g := r.Spec.Grid
	switch {
	case len(r.Members) < 1 || len(r.Members) > model.MaxMembers:
		return fmt.Errorf("it has %d members", len(r.Members))
	case min(g.Columns, g.Rows) < 2 || !(g.Spacing.X > 0 && g.Spacing.Y > 0) || math.IsInf(g.Origin.Norm()+g.Spacing.Norm(), 0):
		return errors.New("its grid has no cells")
	case r.Scales.Chart.Geographic != r.Scales.Frame.Geographic:
		return errors.New("its chart does not suit its frame")
	case r.Spec.Heading && !r.Spec.Autoregressive:
		return errors.New("it has heading terms, and no memory")
	case r.Arrivals != nil && r.Journeys == nil:
		return errors.New("it has arrivals, and no journeys")
	case r.NoiseWeight < 0:
		return errors.New("its prior strength is negative")
	case r.Covariance != covarianceNames[c.Global]:
		return fmt.Errorf("%q is not one of node, global", r.Covariance)
	}
	return errors.Join(c.Scales.Validate(), model.Size{Fields: r.Spec.Fields, Nodes: max(g.Columns, g.Rows)}.Validate())
}
