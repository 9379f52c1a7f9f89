package series

import (
	"errors"
	"math"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/covary-go/covary/internal/series/network"
)

// A Network follows which variables depend on each other directly, that is, given all the others.
//
// With the Walk method and LearnGraph it reports the walk's own posterior, which serves a handful of
// variables. Otherwise the filter supplies each row's mean and scale, and every variable is regressed
// on a few neighbours over the span of rows that has lately predicted it best. That serves any
// number of variables, even more than there are rows.
type Network struct {
	filter  *Filter
	tracker *network.Tracker // nil for the walk

	standard                []float64
	probability, partial    []float64
	walkEdges, walkPartials mat.SymDense
}

// A Link is what is known of one pair of variables, A < B.
type Link struct {
	A, B int
	// Probability is that of an edge between them.
	Probability float64
	// PartialCorrelation is their correlation given the rest.
	PartialCorrelation float64
}

// EdgeThreshold is the probability from which a pair is called an edge.
const EdgeThreshold = 0.5

// stillRows is the run of rows without a move after which a value counts as missing. Two frozen
// sensors would otherwise look perfectly linked.
const stillRows = 3

// NewNetwork returns a network that learns from the rows given to its Update, which passes them on
// to the filter.
func NewNetwork(f *Filter) (*Network, error) {
	d, o := len(f.names), f.options
	switch {
	case d < 2:
		return nil, errors.New("a graph needs at least two variables")
	case o.Graph != nil:
		return nil, errors.New("the filter has been given its graph, so there is none to learn")
	case o.Method == Walk && o.Walk.LearnGraph:
		return &Network{filter: f}, nil
	}
	f.KeepForecasts()
	return &Network{
		filter: f, tracker: network.New(d, o.Seed, o.Threads), standard: make([]float64, d),
		probability: make([]float64, d*(d-1)/2), partial: make([]float64, d*(d-1)/2),
	}, nil
}

// Update is [Filter.Update], after which the network learns from the row too.
func (n *Network) Update(row []float64) (Result, error) { return n.UpdateAt(time.Time{}, row) }

// UpdateAt is the same for [Filter.UpdateAt].
func (n *Network) UpdateAt(at time.Time, row []float64) (Result, error) {
	f := n.filter
	result, err := f.UpdateAt(at, row)
	if err != nil || n.tracker == nil || !f.scored {
		return result, err
	}
	moved := false
	for i, x := range f.centred {
		n.standard[i] = x / math.Sqrt(f.prior[i*len(row)+i])
		if f.variables[i].still >= stillRows {
			n.standard[i] = math.NaN()
		}
		moved = moved || !math.IsNaN(n.standard[i]) && !f.still[i]
	}
	if moved {
		n.tracker.Update(n.standard, f.active)
	}
	return result, nil
}

// Break is [Filter.Break].
func (n *Network) Break() { n.filter.Break() }

// Links appends to dst every pair of Active variables as of the latest row, ordered by B and then A.
func (n *Network) Links(dst []Link) ([]Link, error) {
	if n.tracker != nil {
		n.tracker.Edges(n.probability, n.partial)
	} else if err := n.filter.EdgePosterior(&n.walkEdges, &n.walkPartials); err != nil {
		return dst, err
	}
	for b := range n.filter.names {
		for a := range b {
			link := Link{A: a, B: b}
			if pair := b*(b-1)/2 + a; n.tracker != nil {
				link.Probability, link.PartialCorrelation = n.probability[pair], n.partial[pair]
			} else {
				link.Probability, link.PartialCorrelation = n.walkEdges.At(a, b), n.walkPartials.At(a, b)
			}
			if !math.IsNaN(link.Probability) {
				dst = append(dst, link)
			}
		}
	}
	return dst, nil
}
