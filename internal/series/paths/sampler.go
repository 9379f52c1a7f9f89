package paths

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg"
	"github.com/covary-go/covary/internal/stats"
)

// pilotPaths is the number of paths that measure the mean variances.
const pilotPaths = 4096

// A path is what some rows come to.
type path struct {
	// market is the market's sum, and mixing the variance of the Gaussian rest of the sum.
	market, mixing float64
	// The sums of the rows' variances as forecast one row ahead, whose means are those of mixing and of market².
	sharedVariance, marketVariance float64
}

// run draws a path, and tells visit the variance of each row's Gaussian part.
func (p *Process) run(random *stats.Stream, visit func(variance float64)) (sum path) {
	var s state
	shared, market := 1.0, 1.0
	for range p.rows {
		row := p.draw(random)
		visit(shared * row.mixing)
		sum.market += math.Sqrt(market) * row.value
		sum.mixing += shared * row.mixing
		sum.sharedVariance += shared
		sum.marketVariance += market
		logShared, logMarket := s.advance(&p.law, &row)
		shared, market = math.Exp(logShared), math.Exp(logMarket)
	}
	return sum
}

// pilot returns the means of the paths' two variances, and of the inverse of their mixing variance.
func (p *Process) pilot() (shared, market, precision float64) {
	random := stats.NewStream(p.seed, forPaths)
	for range pilotPaths {
		sum := p.run(random, func(float64) {})
		shared += sum.sharedVariance / pilotPaths
		market += sum.marketVariance / pilotPaths
		precision += 1 / sum.mixing / pilotPaths
	}
	return shared, market, precision
}

// Degrees returns those of the Student-t that is most like the sum without its jumps: for a mixing
// variance V, it has the same E[V] E[1/V], which is ν/(ν - 2).
func (p *Process) Degrees() float64 {
	if p.rows == 1 {
		return p.law.Degrees
	}
	shared, _, precision := p.pilot()
	if excess := shared*precision - 1; excess > 1e-9 {
		return 2 + 2/excess
	}
	return math.Inf(1)
}

// A Sampler draws sums that have a mean of zero and the process's covariance.
type Sampler struct {
	process *Process
	random  *stats.Stream
	// root is the Cholesky factor of the covariance less the jumps, and weights and betas are its market's.
	root           *linalg.Matrix
	weights, betas []float64
	// chances holds the cumulative chance of a jump in a row, and sizes each jump's standard deviation.
	chances, sizes                 []float64
	sharedVariance, marketVariance float64

	normals, gaussian []float64 // scratch
}

// NewSampler fails if the covariance is not positive definite.
func (p *Process) NewSampler() (*Sampler, error) {
	d, _ := p.covariance.Dims()
	s := &Sampler{
		process: p, random: stats.NewStream(), root: linalg.NewGeneral(d),
		chances: make([]float64, d), sizes: make([]float64, d), normals: make([]float64, d), gaussian: linalg.Vector(d),
	}
	s.sharedVariance, s.marketVariance, _ = p.pilot()
	smooth := linalg.NewGeneral(d)
	// Lags can tie the variables' sums so closely that they leave less room for independent jumps.
	for _, part := range []float64{1, 0.5, 0.25, 0.1, 0.01, 0} {
		for i := range d {
			copy(smooth.Row(i), p.covariance.RawRowView(i))
		}
		for i, jump := range p.law.Jumps {
			s.chances[i] = jump.Chance
			if jump.Chance > 0 {
				variance := part * jump.Share * smooth.At(i, i)
				s.sizes[i] = math.Sqrt(variance / jump.Chance)
				smooth.Row(i)[i] -= variance
			}
		}
		if s.root.SetCholesky(smooth) > 0 {
			floats.CumSum(s.chances, s.chances)
			s.weights, s.betas = market(smooth.View())
			return s, nil
		}
	}
	return nil, errors.New("the forecast is singular")
}

// Draw sets dst to sample number n, which does not depend on the others drawn.
func (s *Sampler) Draw(dst []float64, n int) {
	random, d := s.random, len(s.normals)
	random.Key(s.process.seed, forSamples, uint64(n))
	clear(dst)
	sum := s.process.run(random, func(variance float64) {
		if u := 1 - random.Float64(); u <= s.chances[d-1] {
			i, _ := slices.BinarySearch(s.chances, u)
			dst[i] += s.sizes[i] * math.Sqrt(variance/s.sharedVariance) * random.NormFloat64()
		}
	})
	for i := range s.normals {
		s.normals[i] = random.NormFloat64()
	}
	linalg.Combine(s.gaussian, s.normals, s.root.Data)
	// The path's market takes the place of the Gaussian draw's.
	gaussian, scale := s.gaussian[:d], math.Sqrt(sum.mixing/s.sharedVariance)
	floats.AddScaled(dst, scale, gaussian)
	floats.AddScaled(dst, sum.market/math.Sqrt(s.marketVariance)-scale*floats.Dot(s.weights, gaussian), s.betas)
}
