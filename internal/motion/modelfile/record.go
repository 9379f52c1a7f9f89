package modelfile

import (
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/sphere"
	"github.com/covary-go/covary/track"
)

// These records are the file's format. Their keys are fixed: docs/motion.md describes them. Where one
// converts to a live struct, a change to that struct stops the build here.

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type modelRecord struct {
	header
	Scales scalesRecord `json:"scene"`
	Spec   specRecord   `json:"form"`
	// Covariance indexes covarianceNames.
	Covariance  string             `json:"covariance"`
	NoiseWeight float64            `json:"priorStrength"`
	Trials      []trialRecord      `json:"trials"`
	Members     []memberRecord     `json:"members"`
	Calibration *calibrationRecord `json:"calibration,omitempty"`
	Classifier  *classifierRecord  `json:"classifier,omitempty"`
	Fitted      *fingerprintRecord `json:"fitted,omitempty"`
	Ends        *endsRecord        `json:"ends,omitempty"`
	Journeys    *journeysRecord    `json:"journeys,omitempty"`
	Arrivals    *arrivalsRecord    `json:"arrivals,omitempty"`
	Pool        *poolRecord        `json:"pool,omitempty"`
}

// An endsRecord is on the finer grid of survival.Counts. Pooled is indexed by node, and ByField by node, member and field.
type endsRecord struct {
	Weight  float64 `json:"weight"`
	Pooled  tallies `json:"pooled"`
	ByField tallies `json:"byField"`
}

type scalesRecord struct {
	Frame    track.Frame  `json:"frame"`
	Chart    sphere.Chart `json:"chart"`
	Interval float64      `json:"interval"`
	MaxGap   float64      `json:"maxGap"`
	Uneven   bool         `json:"uneven"`
	Unit     float64      `json:"unit"`
	Floor    float64      `json:"floor"`
	Diffuse  float64      `json:"wide"`
	MaxSpeed float64      `json:"topSpeed"`
	Low      plane.Vec    `json:"low"`
	High     plane.Vec    `json:"high"`
}

type trialRecord struct {
	Fields int     `json:"fields"`
	Nodes  int     `json:"nodes"`
	Score  float64 `json:"score"`
}

type fingerprintRecord struct {
	Digest uint64 `json:"digest,string"`
	Steps  int    `json:"steps"`
}
