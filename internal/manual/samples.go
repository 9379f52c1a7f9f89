package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/covary-go/covary/internal/cli"
)

// samples are run in order, so that the reference shows the columns that commands really write.
// Those with -o make the inputs of later ones.
var samples = []string{
	"motion simulate --tracks 60 -o tracks.csv",
	"motion fit tracks.csv --fields 2 --grid 3 --members 1 --iterations 2 -o model.json",
	"motion fit kinds.csv --by kind --fields 1 --grid 2 --members 1 --iterations 2 -o kinds.json",
	"motion fit tracks.csv --states 2 -o states.json",
	"series simulate --rows 300 --names A,B --delta 0 -o series.csv",

	"motion arrival model.json tracks.csv",
	"motion classify kinds.json kinds.csv",
	"motion compare model.json model.json",
	"motion diffusivity model.json tracks.csv",
	"motion evaluate model.json tracks.csv",
	"motion export model.json",
	"motion fields model.json",
	"motion fields states.json --switching",
	"motion forecast model.json tracks.csv --steps 2",
	"motion forecast model.json tracks.csv --steps 2 --samples 2",
	"motion label model.json tracks.csv",
	"motion routes model.json",
	"motion routes model.json --places",
	"motion score model.json tracks.csv",
	"motion score model.json tracks.csv --steps",
	"motion simulate model.json",
	"motion stops model.json tracks.csv",
	"motion trips model.json tracks.csv",

	"series backtest series.csv",
	"series filter series.csv",
	"series filter series.csv --output corr",
	"series filter series.csv --output vol",
	"series filter series.csv --alarms 99",
	"series filter series.csv --output none --method walk --learn-graph --filtered corr",
	"series forecast series.csv",
	"series forecast series.csv --output none --weights equal --min-variance",
	"series graph series.csv",
	"series monitor series.csv --baseline 200",
	"series monitor series.csv --baseline 200 --events",
	"series simulate --rows 2 --names A,B",

	"spd distance matrix.csv matrix.csv",
}

// An output is the header that a command wrote.
type output struct {
	arguments string
	columns   []string
}

// runSamples gives the outputs of each command, by its full name.
func runSamples() (map[string][]output, error) {
	folder, err := os.MkdirTemp("", "covary-manual")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	for name, text := range map[string]string{"matrix.csv": "2,1\n1,2\n", "kinds.csv": tracksOfTwoKinds()} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	outputs := map[string][]output{}
	for _, sample := range samples {
		words := strings.Fields(sample)
		name, arguments := "covary "+words[0]+" "+words[1], strings.Join(words[2:], " ")
		for i, word := range words {
			if strings.Contains(word, ".") {
				words[i] = filepath.Join(folder, word)
			}
		}
		var out, notes bytes.Buffer
		if cli.Run(context.Background(), cli.NewRoot(), words, strings.NewReader(""), &out, &notes) != 0 {
			return nil, fmt.Errorf("%s: %s", sample, &notes)
		}
		if strings.Contains(sample, " -o ") {
			continue
		}
		columns, err := csv.NewReader(&out).Read()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", sample, err)
		}
		outputs[name] = append(outputs[name], output{arguments, columns})
	}
	return outputs, nil
}

func tracksOfTwoKinds() string {
	var text strings.Builder
	text.WriteString("id,t,x,y,kind\n")
	for id := range 40 {
		for t := range 20 {
			fmt.Fprintf(&text, "%d,%d,%d,%d,%s\n", id, t, 10*t*(1+id%2)+t*t*id%7, 10*id+t*t*t%5, [...]string{"boat", "ferry"}[id%2])
		}
	}
	return text.String()
}
