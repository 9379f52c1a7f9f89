package report

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"io"
	"math"
	"strconv"

	"github.com/covary-go/covary/internal/motion/traffic"
	"github.com/covary-go/covary/internal/sphere"
	"github.com/covary-go/covary/motion"
	"github.com/covary-go/covary/track"
)

// motionPage is the data of assets/motion.js.
type motionPage struct {
	Subtitle string `json:"subtitle"`
	// Size is the view's. The next three are its projection.
	Size   vec          `json:"size"`
	Origin vec          `json:"origin"`
	Scale  vec          `json:"scale"`
	Chart  sphere.Chart `json:"chart"`
	// LengthUnit is the unit of length, and Directions the names of the eight headings.
	LengthUnit string    `json:"lengthUnit"`
	SpeedUnit  string    `json:"speedUnit"`
	Directions [8]string `json:"directions"`

	Photo        []byte     `json:"photo"`
	Land         []line     `json:"land"`
	Graticule    []gridLine `json:"rules"`
	Tracks       []line     `json:"tracks"`
	TrackOpacity float64    `json:"trackOpacity"`

	Columns      int         `json:"columns"`
	Rows         int         `json:"rows"`
	Steps        numbers     `json:"steps"`
	MinSteps     float64     `json:"leastSteps"`
	Overview     marks       `json:"overview"`
	Fields       []pageField `json:"fields"`
	EllipseScale float64     `json:"ellipseScale"`
	ColourKey    []keyEntry  `json:"colourKey"`
	Heatmaps     []*heatmap  `json:"shades"`
	Layer        Layer       `json:"layer"`
	Ramp         ramp        `json:"ramp"`

	Oddest    listing    `json:"oddest"`
	OddTracks []oddMarks `json:"oddTracks"`

	Fit        string    `json:"fit"`
	Objective  []float64 `json:"objective"`
	Trials     listing   `json:"trials"`
	BestTrial  int       `json:"bestTrial"`
	HeldOut    string    `json:"heldOut"`
	Evaluation listing   `json:"evaluation"`
}

// A pageField has a field's marks, and its values in each cell that uses it.
type pageField struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Share       float64 `json:"share"`
	Colour      rgba    `json:"colour"`
	Marks       marks   `json:"marks"`
	Thumbnail   marks   `json:"thumbnail"`
	Cells       []int   `json:"cells"`
	Steps       numbers `json:"steps"`
	Tint        numbers `json:"tint"`
	Speed       numbers `json:"speed"`
	// Direction is an index of Directions, or -1 for none.
	Direction []int `json:"direction"`
	// Uncertainty and Switching are the values of the layers with those names.
	Uncertainty numbers `json:"uncertainty"`
	Switching   numbers `json:"switching"`
}

func (s *scene) writePage(w io.Writer) error {
	page := motionPage{
		Subtitle: s.subtitle(), Size: xy(s.W, s.H), Origin: s.Origin, Scale: s.Scale, Chart: s.Chart,
		LengthUnit: s.LengthUnit, SpeedUnit: s.speedUnit(), Directions: s.Directions(),
		Land: s.land(box{-s.W, -s.H, 3 * s.W, 3 * s.H}), Graticule: s.graticule(),
		Columns: s.Lattice.Columns, Rows: s.Lattice.Rows, Steps: s.Steps, MinSteps: minSteps,
		Overview: s.overview(), EllipseScale: s.ellipseScale, ColourKey: s.colourKey(), Layer: s.Layer, Ramp: amountRamp,
	}
	page.Tracks, page.TrackOpacity = s.faintTracks(60_000, 0.15)
	if s.Background != nil {
		var photo bytes.Buffer
		if err := jpeg.Encode(&photo, s.photo(), &jpeg.Options{Quality: 80}); err != nil {
			return err
		}
		page.Photo = photo.Bytes()
	}
	for _, f := range s.Fields {
		page.Fields = append(page.Fields, s.pageField(f))
	}
	for layer := range Layer(len(layerNames)) {
		if heatmap := s.heatmap(layer); heatmap != nil {
			page.Heatmaps = append(page.Heatmaps, heatmap)
		}
	}
	page.Oddest, page.OddTracks = s.oddest()
	s.describeFit(&page)
	return writePage(w, s.Title, "motion.html", []string{"map_marks.js", "map_camera.js", "motion.js"}, page)
}

func (s *scene) pageField(f *traffic.Field) pageField {
	field := pageField{
		Name: s.fieldName(f), Description: s.wayAndSpeed(f) + ", " + formatPercent(f.Share) + " of steps", Share: f.Share,
		Colour: s.fieldColour(f), Marks: s.fieldMarks(f, 1), Thumbnail: s.fieldMarks(f, 3.2), Cells: []int{},
	}
	coarse := func(x float64) float64 { return significant(x, 2) }
	for n, steps := range f.Steps {
		if f.Passes[n] < 0.3*f.Threshold && steps < max(0.05*s.Steps[n], minSteps/10) {
			continue
		}
		p := s.Lattice.Place(n)
		at := s.At(f, p)
		direction := -1
		if at.Directed() {
			direction = traffic.Sector(s.Bearing(p, at.Velocity), 8)
		}
		field.Cells = append(field.Cells, n)
		field.Direction = append(field.Direction, direction)
		field.Steps = append(field.Steps, coarse(steps))
		field.Tint = append(field.Tint, coarse(tint(f, f.Passes[n])))
		field.Speed = append(field.Speed, coarse(at.Velocity.Norm()))
		field.Uncertainty = append(field.Uncertainty, significant(at.Spread(), 3))
		field.Switching = append(field.Switching, coarse(switchingPercent(&at)))
	}
	return field
}

// oddMarks show one odd track.
type oddMarks struct {
	Track []line `json:"track"`
	Worst []line `json:"worst"`
	// Frame has the places to bring into view.
	Frame line `json:"frame"`
	// Median and Ellipses are the forecast over the worst stretch, from its start.
	Median   []line    `json:"median"`
	Ellipses []ellipse `json:"cone"`
}

func (s *scene) oddest() (table listing, shown []oddMarks) {
	table.Columns = []string{"Track", "Percentile", "Reason", "Time of worst stretch"}
	for _, odd := range s.Oddest {
		points, worst := odd.Score.Track.Points, odd.Score.Worst
		const around = 1500 // points on each side of the worst stretch
		last := min(worst.Last, worst.First+around)
		m := oddMarks{Worst: s.trace(points[worst.First:last+1], math.Inf(1))}
		for _, l := range s.trace(points[max(0, worst.First-around):min(len(points), last+around)], s.summary.MaxGap) {
			m.Track = append(m.Track, l.simplified(0.02))
		}
		median := []track.Point{points[worst.First]}
		for _, p := range points[max(0, worst.First-15):min(len(points), last+15)] {
			m.Frame = append(m.Frame, s.Place(xy(p.X, p.Y)))
		}
		for i, p := range odd.Expected {
			if i >= 4 && p.T > points[last].T {
				break
			}
			median = append(median, p.Point)
			m.Ellipses = append(m.Ellipses, s.forecastEllipse(p))
		}
		m.Median = s.trace(median, math.Inf(1))
		shown = append(shown, m)
		table.add(odd.Score.Track.ID, formatPercentile(odd.Score.Percentile), odd.Score.Reason.String(), s.Time.Format(points[worst.First].T))
	}
	return table, shown
}

// forecastEllipse is the one that holds 90% of outcomes.
func (s *scene) forecastEllipse(p motion.Prediction) ellipse {
	centre := s.Place(xy(p.X, p.Y))
	major, minor, angle := p.Covariance.Ellipse()
	axis := s.Orient(xy(math.Cos(angle*radian), math.Sin(angle*radian)).Turn(s.Chart.Compass(s.ToChart(centre)).Mirror()))
	scale := p.R90 / s.Length(centre)
	return ellipse{blue, centre, scale * major, scale * minor, math.Atan2(axis.Y, axis.X)}
}

func (s *scene) describeFit(page *motionPage) {
	sum := s.summary
	stop := "at the limit on iterations"
	if sum.Converged {
		stop = "when it no longer gained"
	}
	page.Objective = append([]float64{}, sum.Objective...)
	page.Fit = fmt.Sprintf("The grid has %d by %d nodes. The fit stopped after %s, %s.", sum.Columns, sum.Rows, formatCount(sum.Iterations, "iteration"), stop)
	if finite(sum.HeldOut) {
		page.HeldOut = fmt.Sprintf("Tracks held out of the fit score %.3f nats a step. Higher is better.", sum.HeldOut)
	}
	page.Trials.Columns = []string{"Size tried", "Grid nodes along", "Held-out log density"}
	for i, trial := range sum.Trials {
		if trial.Fields == sum.Fields && (trial.Score > sum.Trials[page.BestTrial].Score || sum.Trials[page.BestTrial].Fields != sum.Fields) {
			page.BestTrial = i
		}
		page.Trials.add(formatCount(trial.Fields, "field"), strconv.Itoa(trial.Grid), formatFixed(trial.Score, 3))
	}
	e := s.Evaluation
	if e == nil {
		return
	}
	page.Evaluation.Columns = []string{"Measure", "This model", "Constant velocity"}
	row := func(name string, cell func(*motion.Skill) string) {
		page.Evaluation.add(name, cell(&e.Model), cell(&e.ConstantVelocity))
	}
	row("Log density a step (higher is better)", func(k *motion.Skill) string { return formatFixed(k.LogDensity, 3) })
	if steps := len(e.Model.Coverage); e.Windows > 0 {
		row(fmt.Sprintf("Mean error over %d steps", steps), func(k *motion.Skill) string { return s.formatLength(k.ADE) })
		row(fmt.Sprintf("Error at step %d", steps), func(k *motion.Skill) string { return s.formatLength(k.FDE) })
		row(fmt.Sprintf("Inside the 90%% ellipse at step %d", steps), func(k *motion.Skill) string { return formatPercent(k.Coverage[steps-1]) })
	}
}
