package modelfile

import (
	"errors"
	"slices"

	"github.com/covary-go/covary/internal/motion/model"
)

func packDescription(d *model.Description) *descriptionRecord {
	if d == nil {
		return nil
	}
	return &descriptionRecord{d.Fields, packed{}.with(slices.Concat(d.Occupancy...)...), packed{}.with(d.LogitErrors...)}
}

func (r *descriptionRecord) unpack(e *model.Estimate) error {
	if r == nil {
		return nil
	}
	if len(r.Fields) != e.Fields {
		return errors.New("its description does not suit its fields")
	}
	d, terms := &model.Description{Fields: r.Fields}, e.EffectTerms()
	occupancy, err := r.Occupancy.values("occupancy", e.Fields*terms, -largestValue)
	if err == nil && terms > 0 {
		d.Occupancy = slices.Collect(slices.Chunk(occupancy, terms))
	}
	if err == nil && len(r.LogitErrors) > 0 {
		d.LogitErrors, err = r.LogitErrors.values("logitErrors", e.Fields*e.Fields*terms, 0)
	}
	e.Description = d
	return err
}
