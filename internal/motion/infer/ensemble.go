// Package infer applies a fitted hidden Markov model to tracks: filtering, smoothing and Viterbi's path.
package infer

import (
	"sync"

	"github.com/covary-go/covary/internal/motion/kernel"
	"github.com/covary-go/covary/internal/motion/model"
	"github.com/covary-go/covary/track"
)

// An Ensemble is members of one spec, ready to score tracks in double precision. It is safe to share.
type Ensemble struct {
	Scales  *model.Scales
	Members []*kernel.Packed[float64]
	// PathTables lays the members out for sample paths.
	PathTables func() *kernel.PathTables
	logArea    float64
	// flow is the best member without its autoregression.
	flow func() *kernel.Packed[float64]
}

// NewEnsemble takes the best member first.
func NewEnsemble(scales *model.Scales, members ...*model.Member) *Ensemble {
	e := &Ensemble{Scales: scales, logArea: scales.LogArea()}
	for _, m := range members {
		e.Members = append(e.Members, kernel.Pack[float64](m))
	}
	e.PathTables = sync.OnceValue(func() *kernel.PathTables { return kernel.NewPathTables(scales, e.Members) })
	e.flow = sync.OnceValue(func() *kernel.Packed[float64] {
		best := e.Members[0]
		spec := model.Spec{Grid: best.Grid, Fields: best.Fields, Student: best.Student}
		flow := &model.Member{Spec: spec, Emission: best.Initial, Transition: best.MapTransition()}
		if best.Design != nil {
			flow.Design, flow.Effects = best.Design, make([]float64, 2*best.Fields*best.EffectTerms())
			// Only a first step has its effects, which the rest then follow.
			starts := best.Fields * best.EffectTerms()
			copy(flow.Effects[starts:], best.Effects[len(best.Effects)-starts:])
		}
		return kernel.Pack[float64](flow)
	})
	return e
}

// EnsembleOf is NewEnsemble for estimates.
func EnsembleOf(scales *model.Scales, estimates []*model.Estimate) *Ensemble {
	var members []*model.Member
	for _, e := range estimates {
		members = append(members, &e.Member)
	}
	return NewEnsemble(scales, members...)
}

// A State is all that a track's past says about its future. The zero value awaits its first point.
type State struct {
	model.Cursor
	// Filtered has each member's probability of each field, for the last step, and then the flow's.
	// They hold if Steps > 0.
	Filtered []float64
}

// NewState awaits the first point of a track with those covariates.
func NewState(covariates []track.Covariate) *State {
	return &State{Cursor: model.Cursor{Covariates: covariates}}
}

// NewPath continues a track under a member. The uniform u picks the field of its last step.
func (e *Ensemble) NewPath(from *State, member int, u float64) model.Path {
	m := e.Members[member]
	p := model.Path{History: from.History, Member: m.Member, Initial: m.Initial, State: m.Fields}
	if from.Steps > 0 {
		p.State = model.Categorical(e.filtered(from, member), u, 0)
	}
	return p
}

// filtered is a member's share of the state. The flow counts as the member after the last.
func (e *Ensemble) filtered(state *State, member int) []float64 {
	k := e.Members[0].Fields
	if state.Filtered == nil {
		state.Filtered = make([]float64, (len(e.Members)+1)*k)
	}
	return state.Filtered[member*k:][:k]
}

func (e *Ensemble) member(i int) *kernel.Packed[float64] {
	if i == len(e.Members) {
		return e.flow()
	}
	return e.Members[i]
}
