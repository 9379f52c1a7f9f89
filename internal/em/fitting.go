package em

import "github.com/covary-go/covary/internal/grid"

// A Fitting is a fit whose size has been chosen and whose members have warmed up. It is plain data.
type Fitting struct {
	Sample *Sample
	Scene  *Scene
	Trials []Trial
	Driver *Driver
}

// Grid is that of every run.
func (d *Driver) Grid() grid.Grid { return d.Runs[0].Member.Grid }

// Bytes estimates the memory that the passes need apart from the data: in all, and more for each thread.
func (d *Driver) Bytes() (shared, aThread int64) {
	// A run holds two members, their tables, the totals, and what maximising makes of them.
	const copiesARun, copiesAThread, pointBytes = 5, 1, 24
	form := &d.Runs[0].Member.Form
	totals := int64(8 * form.Grid.Nodes() * form.Fields * (form.Fields + 40))
	laying := int64(chunksAThread * chunkSteps(&form.Grid) * (stepBytes + pointBytes))
	return copiesARun * totals * int64(len(d.Runs)), copiesAThread*totals + laying
}

// Progress says how far a fit has come, as motion.Progress does.
type Progress struct {
	Choosing, Rehearsing  bool
	Iteration, Iterations int
}

// Progress is that of the run that has gone furthest.
func (d *Driver) Progress() Progress {
	p := Progress{Rehearsing: d.Stride > 0}
	for _, r := range d.Runs {
		p.Iteration, p.Iterations = max(p.Iteration, r.Passes), r.Iterations
	}
	return p
}
