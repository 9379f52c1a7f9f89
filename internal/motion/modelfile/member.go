package modelfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/covary-go/covary/internal/linalg/plane"
	"github.com/covary-go/covary/internal/motion/model"
)

// packed is numbers in single precision, little-endian. JSON has it in base64.
type packed []byte

// largestValue keeps products of a model's numbers finite.
const largestValue = 1e30

func (p packed) with(values ...float64) packed {
	for _, v := range values {
		p = binary.LittleEndian.AppendUint32(p, math.Float32bits(float32(v)))
	}
	return p
}

// values returns the n numbers that p must hold, which must be finite and at least least.
func (p packed) values(name string, n int, least float64) ([]float64, error) {
	if len(p) != 4*n {
		return nil, fmt.Errorf("%s has %d numbers, not %d", name, len(p)/4, n)
	}
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(p[4*i:])))
		if !(values[i] >= least && values[i] <= largestValue) {
			return nil, fmt.Errorf("%s holds %v", name, values[i])
		}
	}
	return values, nil
}

// momentValues counts the numbers in a mean and a symmetric matrix.
const momentValues = 5

func (p packed) withMoments(mean plane.Vec, s plane.Sym) packed {
	return p.with(mean.X, mean.Y, s.XX, s.XY, s.YY)
}

func momentsAt(v []float64) (plane.Vec, plane.Sym) {
	return plane.Vec{X: v[0], Y: v[1]}, plane.Sym{XX: v[2], XY: v[3], YY: v[4]}
}

func packMembers(estimates []*model.Estimate) (records []memberRecord) {
	for _, e := range estimates {
		r := memberRecord{summaryRecord: summaryRecord(e.Summary), PooledTransition: packed{}.with(e.PooledTransition...), Binned: packBinned(e)}
		for k, f := range e.Emission {
			field := fieldRecord{dynamicsRecord: dynamicsRecord(f.Dynamics), Emission: packField(&f), Support: packed{}.with(e.Support[k]...)}
			if e.Autoregressive {
				field.Flow = packField(&e.Flow[k])
			}
			r.Fields = append(r.Fields, field)
		}
		r.sparseRecord = packSparse(e.Counts)
		r.Effects, r.Description = packed{}.with(e.Effects...), packDescription(e.Description)
		if len(records) == 0 && e.Observed != nil {
			r.Observed = new(packSparse(e.Observed))
		}
		records = append(records, r)
	}
	return records
}

func packField(f *model.Field) (p packed) {
	for n, mean := range f.Mean {
		p = p.withMoments(mean, f.Noise[n])
	}
	return p
}

func unpackField(name string, p packed, nodes int) (model.Field, error) {
	values, err := p.values(name, nodes*momentValues, -largestValue)
	if err != nil {
		return model.Field{}, err
	}
	f := model.Field{Mean: make([]plane.Vec, nodes), Noise: make([]plane.Sym, nodes)}
	for n := range nodes {
		f.Mean[n], f.Noise[n] = momentsAt(values[n*momentValues:])
		if noise := f.Noise[n]; !noise.IsPositive() || noise.Det() < 1e-9*noise.XX*noise.YY {
			return f, fmt.Errorf("%s has a covariance that is not positive definite", name)
		}
	}
	return f, nil
}

func unpackMembers(records []memberRecord, spec model.Spec) (estimates []*model.Estimate, err error) {
	if err := spec.ValidateTerms(); err != nil {
		return nil, err
	}
	for i := range records {
		e := &model.Estimate{Member: model.Member{Spec: spec}, Summary: model.Summary(records[i].summaryRecord)}
		if err := records[i].unpack(e); err != nil {
			return nil, fmt.Errorf("member %d: %w", i, err)
		}
		estimates = append(estimates, e)
	}
	return estimates, nil
}

func (r *memberRecord) unpack(e *model.Estimate) error {
	if len(r.Fields) != e.Fields {
		return fmt.Errorf("it has %d fields, not %d", len(r.Fields), e.Fields)
	}
	for k := range r.Fields {
		if err := r.Fields[k].unpack(e); err != nil {
			return fmt.Errorf("field %d: %w", k, err)
		}
	}
	effects, err := r.Effects.values("effects", e.NumEffects(), -largestValue)
	e.Effects = effects
	return errors.Join(err, r.unpackTransitions(e), r.Binned.unpack(e), r.Description.unpack(e))
}

// unpack appends the field to e.
func (r *fieldRecord) unpack(e *model.Estimate) error {
	field, fieldErr := unpackField("law", r.Emission, e.Grid.Nodes())
	support, supportErr := r.Support.values("support", e.Grid.Nodes(), 0)
	field.Dynamics = model.Dynamics(r.dynamicsRecord)
	e.Emission, e.Support = append(e.Emission, field), append(e.Support, support)
	if e.Autoregressive {
		flow, err := unpackField("flow", r.Flow, e.Grid.Nodes())
		e.Flow = append(e.Flow, flow)
		fieldErr = errors.Join(fieldErr, err)
	}
	return errors.Join(fieldErr, supportErr, field.Validate(&e.Spec))
}

func (r *memberRecord) unpackTransitions(e *model.Estimate) error {
	const leastProbability = 1e-30
	pooled, err := r.PooledTransition.values("sceneSwitch", e.States()*e.Fields, leastProbability)
	if err != nil {
		return err
	}
	for row := range slices.Chunk(pooled, e.Fields) {
		floats.Scale(1/floats.Sum(row), row)
	}
	e.PooledTransition = pooled
	e.Counts, err = r.table(e.Grid.Nodes() * len(pooled))
	if err != nil {
		return err
	}
	e.Transition = e.TransitionMode(e.Counts, pooled)
	if r.Observed == nil {
		return nil
	}
	observed, err := r.Observed.table(len(e.Counts))
	if err == nil {
		e.SetObserved(observed)
	}
	return err
}

func packSparse(counts []float64) (r sparseRecord) {
	next := 0
	for i, count := range counts {
		if count != 0 {
			r.Counts = r.Counts.with(count)
			r.Skips = binary.AppendUvarint(r.Skips, uint64(i-next))
			next = i + 1
		}
	}
	return r
}

// table puts the counts among zeros, of which there are size in all.
func (r *sparseRecord) table(size int) ([]float64, error) {
	counts, err := r.Counts.values("counts", len(r.Counts)/4, 0)
	if err != nil {
		return nil, err
	}
	table := make([]float64, size)
	rest, skips := table, r.Skips
	for _, count := range counts {
		skip, size := binary.Uvarint(skips)
		if size <= 0 || skip >= uint64(len(rest)) {
			return nil, errors.New("its skips do not match its counts")
		}
		rest[skip] = count
		rest, skips = rest[skip+1:], skips[size:]
	}
	return table, nil
}

func packBinned(e *model.Estimate) *binnedRecord {
	const negligible = 1e-6 // steps, under which a bin that updates keep fading is dropped
	if e.DesignEffect == nil {
		return nil
	}
	r := &binnedRecord{MeanEffect: packed{}.with(e.DesignEffect.Mean...), CovarianceEffect: packed{}.with(e.DesignEffect.Covariance...)}
	for _, m := range e.Binned {
		if m.Count < negligible {
			r.Counts = r.Counts.with(0)
		} else {
			r.Counts, r.Moments = r.Counts.with(m.Count), r.Moments.withMoments(m.Mean, m.Covariance)
		}
	}
	for _, d := range e.DesignEffect.Map {
		r.MapEffect = r.MapEffect.with(d.XX, d.XY, d.YY)
	}
	return r
}

// unpack clips each matrix, which rounding can leave indefinite.
func (r *binnedRecord) unpack(e *model.Estimate) error {
	if r == nil {
		return nil
	}
	bins := model.BinsOf(&e.Grid)
	counts, countsErr := r.Counts.values("the binned counts (census)", bins.Len(), 0)
	visited := floats.Count(func(count float64) bool { return count > 0 }, counts)
	moments, momentsErr := r.Moments.values("the binned moments (census)", visited*momentValues, -largestValue)
	mapped, mappedErr := r.MapEffect.values("mapRedundancy", 3*e.Grid.Nodes(), -largestValue)
	ofMean, meanErr := r.MeanEffect.values("meanRedundancy", bins.Windows.Nodes(), 1)
	ofCovariance, covarianceErr := r.CovarianceEffect.values("spreadRedundancy", bins.Windows.Nodes(), 1)
	if err := errors.Join(countsErr, momentsErr, mappedErr, meanErr, covarianceErr); err != nil {
		return err
	}
	e.Binned = make(model.BinnedMoments, len(counts))
	for bin, count := range counts {
		if count > 0 {
			mean, covariance := momentsAt(moments)
			e.Binned[bin] = model.Moments{Count: count, Mean: mean, Covariance: covariance.Clip(0)}
			moments = moments[momentValues:]
		}
	}
	e.DesignEffect = &model.DesignEffect{Mean: ofMean, Covariance: ofCovariance}
	for v := range slices.Chunk(mapped, 3) {
		e.DesignEffect.Map = append(e.DesignEffect.Map, plane.Sym{XX: v[0], XY: v[1], YY: v[2]}.Clip(0))
	}
	return nil
}
