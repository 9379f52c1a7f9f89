package motion

import "context"

// finish builds the model from its saved form, so that saving it changes nothing.
func (f *fitting) finish(_ context.Context, o *Options) (*Model, error) {
	results := f.Driver.Results
	file := &modelFile{
		Scene: *f.Scene, Form: results[0].Form, Trials: f.Trials,
		Covariance: o.Covariance, PriorStrength: f.Driver.Runs[0].NoisePull,
	}
	for _, result := range results {
		file.Members = append(file.Members, packMember(result))
	}
	return file.model()
}
