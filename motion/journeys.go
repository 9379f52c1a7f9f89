package motion

import "errors"

// ErrNoJourneys occurs when a model knows nothing of stops, places and routes.
var ErrNoJourneys = errors.New("the model has no places or routes, since an earlier covary fitted it or it is made up: refit it")
