package motion_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// The equations of docs/motion.md, given only Params and the map's nodes, must give the model's own scores.
func TestParamsRebuildTheDensity(t *testing.T) {
	f := fixture("testdata/e0f12fb/planar")
	m, tracks := f.load(t)
	checkParams(t, m, tracks)
	tracks, _ = vehicles(3, 2)
	checkParams(t, fittedVehicles(), tracks)
	fitted, _ := vehicles(100, 1)
	m = mustFit(t, fitted, motion.Options{Fields: 2, Grid: 3, Members: 1, Iterations: 2})
	if m.Params().SwitchingTerms == nil {
		t.Fatal("the vehicles' switching does not follow their past")
	}
	checkParams(t, m, tracks)
}

// A recentPast has the running summaries of docs/motion.md, at even times.
type recentPast struct {
	n       float64
	u, w, y plane.Vec
	changes [4]plane.Vec
	// sizes has the mean absolute accelerations, in the order of the covariates.
	sizes [5]float64
}

func (r *recentPast) add(v plane.Vec) {
	if change, heading := v.Sub(r.u), v.Scale(1/v.Norm()); r.n > 0 {
		r.changes = [4]plane.Vec{change, r.changes[0], r.changes[1], r.changes[2]}
		own, rates := change.Turn(heading.Mirror()), [...]float64{0.35, 1, 0.1, 0.35, 0.35}
		for i, size := range []float64{own.Norm(), own.Norm(), own.Norm(), math.Abs(own.X), math.Abs(own.Y)} {
			r.sizes[i] += max(rates[i], 1/r.n) * (size - r.sizes[i])
		}
	}
	r.n++
	r.u = v
	r.w, r.y = r.w.Toward(v, max(0.35, 1/r.n)), r.y.Toward(v, max(0.1, 1/r.n))
}

func (r *recentPast) covariates(least float64) []float64 {
	log := func(i int) float64 { return math.Log(r.sizes[i] + max(2-r.n, 0)*r.u.Norm()/4 + least) }
	return []float64{math.Log(r.u.Norm() + least), log(0), 1 / (r.n * r.n), 0, 0, log(1), log(2), log(3), log(4)}
}

// inHeading gives a field's shift of the mean, and its G.
func (r *recentPast) inHeading(field motion.FieldParams, least float64) (plane.Vec, plane.Sym) {
	heading, weight := r.u.Scale(1/r.u.Norm()), r.u.Dot(r.u)/(r.u.Dot(r.u)+least*least)
	along, across := []float64{1, r.u.Sub(r.w).Dot(heading)}, []float64(nil)
	for _, v := range append([]plane.Vec{r.u.Sub(r.y)}, r.changes[:]...) {
		own := v.Turn(heading.Mirror())
		along, across = append(along, own.X), append(across, own.Y)
	}
	alpha, c, b := field.HeadingCoefficients, r.covariates(least), field.Elongation[0]
	for i, index := range []int{0, 3, 4, 7, 8} {
		b += field.Elongation[1+i] * (c[index] - field.CovariateMeans[index])
	}
	shift := plane.Vec{X: floats.Dot(alpha[:len(along)], along), Y: floats.Dot(alpha[len(along):], across)}
	return shift.Scale(weight).Turn(heading), plane.Sym{XX: math.Exp(weight * b), YY: math.Exp(-weight * b)}.Turn(heading)
}

// tilt is exp(γ·φ).
func (r *recentPast) tilt(field motion.FieldParams, least float64) float64 {
	heading, weight := r.u.Scale(1/r.u.Norm()), r.u.Dot(r.u)/(r.u.Dot(r.u)+least*least)
	c, change := r.covariates(least), r.changes[0].Turn(heading.Mirror()).Scale(weight)
	return math.Exp(floats.Dot(field.Switching, []float64{1, c[0], c[3], c[4], c[5], c[7], c[8], heading.X, heading.Y, change.X, change.Y}))
}

func checkParams(t *testing.T, m *motion.Model, tracks *track.Set) {
	p, nodes := m.Params(), m.Map()
	first, last := nodes.All.Nodes[0], nodes.All.Nodes[len(nodes.All.Nodes)-1]
	// basis is the tent function of a node.
	basis := func(node int, at track.Point) float64 {
		column := min(max((at.X-first.X)/(last.X-first.X), 0), 1) * float64(nodes.Columns-1)
		row := min(max((at.Y-first.Y)/(last.Y-first.Y), 0), 1) * float64(nodes.Rows-1)
		return max(1-math.Abs(column-float64(node%nodes.Columns)), 0) * max(1-math.Abs(row-float64(node/nodes.Columns)), 0)
	}
	for _, score := range testkit.Must(seq.Collect(m.Score(t.Context(), &track.Set{Tracks: tracks.Tracks[:3]}, motion.ScoreOptions{}))) {
		points, densities := score.Track.Points, make([]float64, len(score.Steps))
		for _, member := range p.Members {
			var past recentPast
			least, filtered := 3*math.Sqrt(p.Floor), append(make([]float64, m.Fields()), 1)
			for n, from := range points[:len(points)-1] {
				v := plane.Vec{X: points[n+1].X - from.X, Y: points[n+1].Y - from.Y}.Scale(1 / p.Unit)
				h := mat.NewVecDense(4, []float64{past.u.X, past.u.Y, past.u.X - past.w.X, past.u.Y - past.w.Y})
				fields, c := member.Initial, []float64(nil)
				if n > 0 {
					fields, c = member.Fields, past.covariates(least)[:len(p.Covariates)]
				}
				next, transition := make([]float64, len(filtered)), mat.NewDense(len(filtered), len(fields), nil)
				for node, at := range member.Transition {
					transition.Apply(func(i, k int, sum float64) float64 { return sum + basis(node, from)*at.At(i, k) }, transition)
				}
				if n > 0 && p.SwitchingTerms != nil {
					transition.Apply(func(_, k int, b float64) float64 { return b * past.tilt(fields[k], least) }, transition)
				}
				for i := range filtered {
					row := transition.RawRowView(i)
					floats.AddScaled(next[:len(row)], filtered[i]/floats.Sum(row), row)
				}
				for k, field := range fields {
					shift, stretch := plane.Vec{}, plane.Diagonal(1)
					if n > 0 && p.HeadingRegressors != nil {
						shift, stretch = past.inHeading(field, least)
					}
					mean, logScale := mat.NewVecDense(2, nil), 0.0
					mean.MulVec(field.Autoregression, h)
					mean.AddVec(mean, mat.NewVecDense(2, []float64{shift.X, shift.Y}))
					for i, value := range c {
						logScale += field.ScaleCoefficients[i] * (value - field.CovariateMeans[i])
					}
					s := plane.Diagonal(p.Floor)
					for node := range member.Transition {
						mean.AddScaledVec(mean, basis(node, from), mat.NewVecDense(2, field.Intercept[node][:]))
						s = s.Add(stretch.Around(plane.Sym(field.Noise[node])).Scale(basis(node, from) * math.Exp(logScale)))
					}
					noise, _ := distmv.NewStudentsT(mean.RawVector().Data, mat.NewSymDense(2, []float64{s.XX, s.XY, s.XY, s.YY}), field.DegreesOfFreedom, nil)
					next[k] *= noise.Prob([]float64{v.X, v.Y})
				}
				densities[n] += floats.Sum(next) / (p.Unit * p.Unit) / float64(len(p.Members))
				floats.ScaleTo(filtered, 1/floats.Sum(next), next)
				past.add(v)
			}
		}
		for n, step := range score.Steps {
			testkit.Near(t, fmt.Sprint("track ", score.Track.ID, ", step ", n), step.LogDensity, math.Log(densities[n]), 1e-9)
		}
	}
}
