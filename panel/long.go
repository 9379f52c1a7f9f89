package panel

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/covary-go/covary/table"
)

// readLong reads a table with a row for each time and name, and turns it into a wide one. Its
// variables are in the order of their names, so that the order of the rows does not matter.
func (s *source) readLong() error {
	var (
		rows   = block{names: s.names}
		whose  []int32
		places = map[string]int32{}
		labels []string
	)
	wanted := s.wantedLabels()
	for {
		batch, err := s.batch()
		if err != nil {
			return err
		}
		if batch == nil {
			break
		}
		if len(rows.values) > MaxHeldCells/3 {
			return errTooLarge
		}
		for n, label := range batch.Texts[len(s.fields)-1] {
			t, ok := s.timeAt(batch, n)
			if !ok {
				continue
			}
			if label == "" {
				return s.reader.ErrorAt(batch.Lines[n], s.nameColumn, errors.New("the row has no name"))
			}
			place, known := places[label]
			if !known {
				if place = -1; wanted(label) {
					place, labels = int32(len(labels)), append(labels, label)
				}
				places[label] = place
			}
			if place >= 0 {
				whose, rows.times = append(whose, place), append(rows.times, t)
				for _, column := range batch.Numbers[:len(s.names)] {
					rows.values = append(rows.values, column[n])
				}
			}
		}
	}
	if len(labels) == 0 && len(places) > 0 && s.options.Resume == nil {
		return fmt.Errorf("--select: %s has no row named %s", s.reader.Name(), s.options.Select[0])
	}
	s.dropAttributes(&rows, whose, len(labels))
	return s.pivot(&rows, whose, s.respell(labels, whose))
}

// dropAttributes leaves out the columns that never change for any name, such as a share's number or
// a series' decimals. One day's rows cannot show that, so a bookmark remembers them.
func (s *source) dropAttributes(rows *block, whose []int32, labels int) {
	width := len(s.names)
	varies, first := make([]bool, width), slices.Repeat([]float64{math.NaN()}, labels*width)
	for n, place := range whose {
		for k, x := range rows.row(n) {
			varies[k] = fill(&first[int(place)*width+k], x) || varies[k]
		}
	}
	if resume := s.options.Resume; resume != nil {
		for k, name := range s.names {
			varies[k] = !slices.Contains(resume.Attributes, name)
		}
	}
	if !slices.Contains(varies, true) || !slices.Contains(varies, false) {
		return
	}
	kept := rows.values[:0]
	for at, x := range rows.values {
		if varies[at%width] {
			kept = append(kept, x)
		}
	}
	for k, name := range s.names {
		if !varies[k] {
			s.attributes = append(s.attributes, name)
		}
	}
	s.keep(func(k int) bool { return varies[k] })
	s.ignored, rows.names, rows.values = append(s.ignored, s.attributes...), s.names, kept
}

// respell takes a label for a slip if another that differs only in case, punctuation or Unicode
// form has ten times its rows. It returns the labels with slips corrected.
func (s *source) respell(labels []string, whose []int32) []string {
	counts, keys, commonest := make([]int, len(labels)), make([]string, len(labels)), map[string]int{}
	for _, place := range whose {
		counts[place]++
	}
	for place, label := range labels {
		keys[place] = table.Key(norm.NFKC.String(label))
		if rival, ok := commonest[keys[place]]; !ok || counts[place] > counts[rival] {
			commonest[keys[place]] = place
		}
	}
	for place, key := range keys {
		if usual := commonest[key]; key != "" && counts[usual] >= 10*counts[place] {
			s.report.Respelled = append(s.report.Respelled, fmt.Sprintf("%q as %q", labels[place], labels[usual]))
			labels[place] = labels[usual]
		}
	}
	return labels
}

// wantedLabels tells the names that a selection may mean, so that the others cost no memory.
func (s *source) wantedLabels() func(label string) bool {
	return func(label string) bool {
		return s.options.Select == nil || len(s.names) > 1 ||
			slices.ContainsFunc(s.options.Select, func(name string) bool { return table.Key(name) == table.Key(label) })
	}
}

func (s *source) pivot(rows *block, whose []int32, labels []string) (err error) {
	width, first := len(s.names), make([]int, len(labels))
	ranks := placesOf(slices.Compact(slices.Sorted(slices.Values(labels))))
	names := make([]string, len(ranks)*width)
	for place, label := range labels {
		first[place] = ranks[label] * width
		for k, column := range s.names {
			if names[first[place]+k] = label; width > 1 {
				names[first[place]+k] = label + " " + column
			}
		}
	}
	if s.held, err = emptyBlock(names, slices.Clone(rows.times)); err != nil {
		return err
	}
	for n, t := range rows.times {
		cells := s.held.at(t)[first[whose[n]]:]
		for k, x := range rows.row(n) {
			if fill(&cells[k], x) {
				s.report.Replaced++
			}
		}
	}
	if s.report.Replaced > len(rows.values)/5 {
		return fmt.Errorf("%s: %d values share their time and %s with another: give the column that tells variables apart as --name",
			s.reader.Name(), s.report.Replaced, s.report.NameColumn)
	}
	return nil
}
