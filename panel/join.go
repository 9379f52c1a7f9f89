package panel

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/covary-go/covary/table"
)

const day = 86400.0

// join merges several inputs by time. A name that two files share is one variable, continued,
// unless they give it different values at the same times.
func (r *Reader) join() (err error) {
	first := r.sources[0]
	for _, s := range r.sources {
		if s.timeColumns == nil {
			return fmt.Errorf("%s has no column of times to join it by: give --time", s.report.Name)
		}
		if s.time.Dated() != first.time.Dated() {
			return fmt.Errorf("one of %s and %s has dates, and the other plain numbers: give --time-format", first.report.Name, s.report.Name)
		}
	}
	if resume := r.options.Resume; resume != nil {
		r.mark.ByDate = resume.ByDate
	} else {
		r.mark.ByDate = r.areDaily()
	}
	if r.mark.ByDate {
		r.report.Time = table.TimeFormat{Layout: "2006-01-02"}
		for _, s := range r.sources {
			s.dropTimeOfDay()
		}
	}
	if resume := r.options.Resume; resume != nil {
		r.mark.ByFile = resume.ByFile
	} else {
		r.mark.ByFile = r.namesClash()
	}
	if r.mark.ByFile {
		if err := r.nameByFile(); err != nil {
			return err
		}
	}

	var names []string
	var times []float64
	places := map[string]int{}
	for _, s := range r.sources {
		times = append(times, s.held.times...)
		for _, name := range s.held.names {
			if _, ok := places[name]; !ok {
				places[name], names = len(names), append(names, name)
			}
		}
	}
	if r.held, err = emptyBlock(names, times); err != nil {
		return err
	}
	inFiles := make([]int, r.held.len())
	for _, s := range r.sources {
		to := make([]int, len(s.held.names))
		for k, name := range s.held.names {
			to[k] = places[name]
		}
		for n, t := range s.held.times {
			at, _ := slices.BinarySearch(r.held.times, t)
			if n == 0 || t != s.held.times[n-1] {
				inFiles[at]++
			}
			for k, x := range s.held.row(n) {
				if fill(&r.held.row(at)[to[k]], x) {
					s.report.Replaced++
				}
			}
		}
	}
	if len(names) == len(first.held.names) {
		return nil // one table in parts
	}
	overlap := &Overlap{ByDate: r.mark.ByDate, Times: len(inFiles)}
	for _, count := range inFiles {
		if count == len(r.sources) {
			overlap.InAll++
		}
	}
	if r.report.Overlap = overlap; len(inFiles) > 0 && slices.Max(inFiles) == 1 && r.options.Resume == nil {
		return errors.New("the files have different variables and no time in common, so nothing is known of how they vary together")
	}
	return nil
}

// areDaily reports whether every input has at most a row a day, and some are not stamped at
// midnight in UTC. Those are joined by date.
func (r *Reader) areDaily() bool {
	stamped := false
	for _, s := range r.sources {
		times := slices.Compact(slices.Clone(s.held.times))
		for n, t := range times {
			// An early close shortens the gap between two stamps.
			if n > 0 && t-times[n-1] < 0.75*day {
				return false
			}
			stamped = stamped || math.Mod(t, day) != 0
		}
		if !s.time.Dated() || len(times) < 2 {
			return false
		}
	}
	return stamped
}

// dropTimeOfDay moves each row to the start of its date in the input's own zone. Where rows are
// stamped at midnight, summer time puts some an hour before it.
func (s *source) dropTimeOfDay() {
	clock := func(t float64) float64 {
		_, offset := s.time.Local(t).Zone()
		return t + float64(offset)
	}
	slack := 0.0
	if slices.ContainsFunc(s.held.times, func(t float64) bool { return math.Mod(clock(t), day) == 0 }) {
		slack = day / 12
	}
	for n, t := range s.held.times {
		s.held.times[n] = day * math.Floor((clock(t)+slack)/day)
	}
}

// namesClash reports whether files that share a name mostly disagree on its values, over a good
// part of their times.
func (r *Reader) namesClash() bool {
	type column struct {
		*block
		place int
	}
	latest := map[string]column{}
	for _, s := range r.sources {
		for k, name := range s.held.names {
			if other, ok := latest[name]; ok {
				shared, differ := 0, 0
				for n, t := range s.held.times {
					if row, x := other.at(t), s.held.row(n)[k]; row != nil && !math.IsNaN(x+row[other.place]) {
						if shared++; x != row[other.place] {
							differ++
						}
					}
				}
				if 2*differ > shared && (shared > 2 || shared == max(s.held.len(), other.len())) {
					return true
				}
			}
			latest[name] = column{s.held, k}
		}
	}
	return false
}

// nameByFile gives each name that several files have the name of its file, alone or as a prefix.
func (r *Reader) nameByFile() error {
	uses, stems := map[string]int{}, map[string]string{}
	for _, s := range r.sources {
		for _, name := range s.held.names {
			uses[name]++
		}
	}
	for _, s := range r.sources {
		stem := table.Stem(s.path)
		if other, ok := stems[stem]; ok {
			return fmt.Errorf("%s and %s have the same name and the same columns, with different values: rename one", other, s.path)
		}
		stems[stem] = s.path
		s.held.names = slices.Clone(s.held.names)
		for k, name := range s.held.names {
			if len(s.held.names) == 1 && (uses[name] > 1 || s.price != "" && !s.long) {
				s.held.names[k] = stem
			} else if uses[name] > 1 {
				s.held.names[k] = stem + " " + name
			}
		}
	}
	return nil
}
