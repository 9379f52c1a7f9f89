package mixture

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/covary-go/covary/internal/testkit"
)

// blobs has point i in blob i % count.
func blobs(n, count int, deviation float64) []Point {
	rng := rand.New(rand.NewPCG(1, 2))
	points := make([]Point, n)
	for i := range points {
		points[i].Size = 1
		for j := range Dim {
			points[i].Vector[j] = deviation*rng.NormFloat64() + math.Sin(float64(i%count*(j+1)))/2
		}
	}
	return points
}

func TestWardJoinsAsTheGreedyRuleDoes(t *testing.T) {
	points := blobs(40, 1, 1)
	squares := func(members []int) (sum float64) {
		for _, i := range members {
			for _, j := range members {
				sum += math.Pow(floats.Distance(points[i].Vector[:], points[j].Vector[:], 2), 2) / float64(2*len(members))
			}
		}
		return sum
	}
	var nodes [][]int
	for i := range points {
		nodes = append(nodes, []int{i})
	}
	active := slices.Clone(nodes)
	for _, pair := range ward(points) {
		nodes = append(nodes, slices.Sorted(slices.Values(slices.Concat(nodes[pair[0]], nodes[pair[1]]))))
	}
	for len(active) > 1 {
		a, b, least := 0, 0, math.Inf(1)
		for i := range active {
			for j := range i {
				if rise := squares(slices.Concat(active[i], active[j])) - squares(active[i]) - squares(active[j]); rise < least {
					a, b, least = j, i, rise
				}
			}
		}
		active[a] = slices.Sorted(slices.Values(slices.Concat(active[a], active[b])))
		active = slices.Delete(active, b, b+1)
		if !slices.ContainsFunc(nodes, func(node []int) bool { return slices.Equal(node, active[a]) }) {
			t.Fatalf("the tree lacks %v", active[a])
		}
	}
}

func TestPosteriorIsBayesRule(t *testing.T) {
	points, probe := blobs(60, 1, 1), Vector{0.3, -0.2, 0.1, 0, 0.5, -0.4}
	var m Mixture
	var want []float64
	for _, part := range [][]Point{points[:20], points[20:]} {
		var sums moments
		rows := mat.NewDense(len(part), Dim, nil)
		for i := range part {
			sums.add(&part[i], 1)
			rows.SetRow(i, part[i].Vector[:])
		}
		factor, mean := sums.factor(1e-12, sums.weight-1), sums.mean()
		m = append(m, Component{mean, factor, math.Log(sums.weight) - factor.logRootDet()})
		var covariance mat.SymDense
		stat.CovarianceMatrix(&covariance, rows, nil)
		normal, _ := distmv.NewNormal(mean[:], &covariance, nil)
		want = append(want, sums.weight*normal.Prob(probe[:]))
	}
	got := make([]float64, 2)
	m.Posterior(got, &probe)
	testkit.Near(t, "the first's probability", got[0], want[0]/floats.Sum(want), 1e-9)
}

func TestFitFindsHowManyClustersThereAre(t *testing.T) {
	for _, count := range []int{1, 2, 7} {
		for _, deviation := range []float64{0, 0.01, 0.03} {
			m, labels := Fit(blobs(60*count, count, deviation))
			wrong := 0
			for i, label := range labels {
				if label < 0 || label != labels[i%count] {
					wrong++
				}
			}
			if len(m) != count || wrong > len(labels)/50 || !m.IsValid() {
				t.Errorf("%d blobs of deviation %v: %d components, and %d points astray", count, deviation, len(m), wrong)
			}
		}
	}
}
