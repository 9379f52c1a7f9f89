package motion

import (
	"errors"
	"slices"

	"github.com/covary-go/covary/internal/em"
	"github.com/covary-go/covary/internal/plane"
)

// A censusFile is a member's record of its traffic. Only the best member of a fitted model has one.
type censusFile struct {
	// Counts has the steps in each cell of the lattice, and Moments u, v, uu, uv and vv for each cell
	// that has any.
	Counts  packed `json:"counts"`
	Moments packed `json:"moments"`
	// Redundancy holds the five numbers of an em.Redundancy for each node.
	Redundancy packed `json:"redundancy"`
}

// negligibleSteps is where a cell that updates keep fading is dropped.
const negligibleSteps = 1e-6

func packCensus(r *em.Result) *censusFile {
	if r.Redundancy == nil {
		return nil
	}
	file := new(censusFile)
	for _, m := range r.Census {
		if m.Count < negligibleSteps {
			file.Counts = file.Counts.with(0)
			continue
		}
		file.Counts, file.Moments = file.Counts.with(m.Count), file.Moments.with(m.Mean.X, m.Mean.Y, m.Spread.XX, m.Spread.XY, m.Spread.YY)
	}
	for _, d := range r.Redundancy {
		file.Redundancy = file.Redundancy.with(d.Map.XX, d.Map.XY, d.Map.YY, d.Mean, d.Spread)
	}
	return file
}

func (file *censusFile) unpack(r *em.Result) error {
	if file == nil {
		return nil
	}
	counts, countsErr := file.Counts.values("the census", em.LatticeOf(&r.Grid).Cells(), 0)
	visited := 0
	for _, count := range counts {
		if count > 0 {
			visited++
		}
	}
	moments, momentsErr := file.Moments.values("the census's moments", visited*nodeValues, -largestValue)
	redundancy, redundancyErr := file.Redundancy.values("redundancy", r.Grid.Nodes()*nodeValues, -largestValue)
	if err := errors.Join(countsErr, momentsErr, redundancyErr); err != nil {
		return err
	}
	r.Census = make(em.Census, len(counts))
	for cell, count := range counts {
		if count > 0 {
			spread := plane.Sym{XX: moments[2], XY: moments[3], YY: moments[4]}.Clip(0) // rounding can leave it indefinite
			r.Census[cell], moments = em.Moments{Count: count, Mean: plane.Vec{X: moments[0], Y: moments[1]}, Spread: spread}, moments[nodeValues:]
		}
	}
	for v := range slices.Chunk(redundancy, nodeValues) {
		if min(v[3], v[4]) < 1 {
			return errors.New("its redundancy is under one step")
		}
		r.Redundancy = append(r.Redundancy, em.Redundancy{Map: plane.Sym{XX: v[0], XY: v[1], YY: v[2]}.Clip(0), Mean: v[3], Spread: v[4]})
	}
	return nil
}
