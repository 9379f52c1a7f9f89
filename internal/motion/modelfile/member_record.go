package modelfile

import (
	"github.com/covary-go/covary/internal/grid"
	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/internal/motion/model/exogenous"
	"github.com/covary-go/covary/internal/motion/model/feature"
)

// These are the records of a member, under the rules of record.go.

type specRecord struct {
	Grid           grid.Grid         `json:"grid"`
	Fields         int               `json:"fields"`
	Autoregressive bool              `json:"memory"`
	Timed          bool              `json:"timed"`
	Heading        bool              `json:"heading,omitempty"`
	Switching      bool              `json:"switching,omitempty"`
	Student        bool              `json:"student"`
	LocalFlow      bool              `json:"localFlow,omitempty"`
	Behavioural    bool              `json:"states,omitempty"`
	Design         *exogenous.Design `json:"covariates,omitempty"`
}

type memberRecord struct {
	summaryRecord
	Fields []fieldRecord `json:"fields"`
	// PooledTransition is indexed by state and field, and the expected transitions by node, state and field.
	PooledTransition packed `json:"sceneSwitch"`
	sparseRecord
	Observed *sparseRecord `json:"observed,omitempty"`
	Binned   *binnedRecord `json:"census,omitempty"`
	// Effects is indexed by origin, field and term.
	Effects     packed             `json:"effects,omitempty"`
	Description *descriptionRecord `json:"description,omitempty"`
}

type descriptionRecord struct {
	Fields      []model.Traits `json:"fields"`
	Occupancy   packed         `json:"occupancy,omitempty"`
	LogitErrors packed         `json:"logitErrors,omitempty"`
}

// A sparseRecord holds the counts that are not negligible and, as varints, how many places precede each.
type sparseRecord struct {
	Counts packed `json:"counts"`
	Skips  []byte `json:"skips"`
}

type summaryRecord struct {
	Steps         int       `json:"steps"`
	LogLikelihood float64   `json:"logLikelihood"`
	Objective     []float64 `json:"curve"`
	Iterations    int       `json:"iterations"`
	Converged     bool      `json:"converged"`
}

type fieldRecord struct {
	dynamicsRecord
	// Emission and Flow hold u, v, uu, uv and vv for each node.
	Emission packed `json:"law"`
	Flow     packed `json:"flow,omitempty"`
	Support  packed `json:"support"`
}

// A dynamicsRecord follows the lists of features. An older file's arrays are shorter, and the rest is zero.
type dynamicsRecord struct {
	Autoregression      [feature.NumRegressors]plane.Vec      `json:"memory"`
	ScaleCoefficients   [feature.NumCovariates]float64        `json:"gain"`
	CovariateMeans      [feature.NumCovariates]float64        `json:"centre"`
	InverseFreedom      float64                               `json:"tail"`
	HeadingCoefficients [feature.NumHeadingRegressors]float64 `json:"heading,omitzero"`
	Elongation          [feature.NumElongation]float64        `json:"elongation,omitzero"`
	Switching           [feature.NumSwitching]float64         `json:"switching,omitzero"`
}

type binnedRecord struct {
	// Counts has the steps in each bin, and Moments u, v, uu, uv and vv for each bin that has any.
	Counts           packed `json:"counts"`
	Moments          packed `json:"moments"`
	MapEffect        packed `json:"mapRedundancy"`
	MeanEffect       packed `json:"meanRedundancy"`
	CovarianceEffect packed `json:"spreadRedundancy"`
}
