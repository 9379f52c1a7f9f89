package spill

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/covary-go/covary/internal/seq"
	"github.com/covary-go/covary/internal/testkit"
	"github.com/covary-go/covary/track"
)

func writeFile(t *testing.T, name string, rows []string) string {
	path := filepath.Join(t.TempDir(), name)
	testkit.Check(t, os.WriteFile(path, []byte(strings.Join(rows, "\n")+"\n"), 0o600))
	return path
}

// messyFiles hold tracks of many lengths, in no order, with copies, conflicts, and labels that change.
func messyFiles(t *testing.T, files, rows int) (paths []string) {
	rng := rand.New(rand.NewPCG(1, 2))
	for f := range files {
		lines := []string{"id,t,x,y,kind"}
		for range rows {
			id, time := rng.IntN(1+rng.IntN(400)*rng.IntN(2)), rng.IntN(files*rows*2)
			kind := []string{"", "7.0", "tug", "ferry"}[rng.IntN(4)]
			lines = append(lines, fmt.Sprintf("s%d,%d,%.2f,%d,%s", id, time, float64(time)/100+rng.Float64(), id, kind))
			if rng.IntN(50) == 0 {
				lines = append(lines, lines[len(lines)-1])
			}
		}
		paths = append(paths, writeFile(t, fmt.Sprint("day", f, ".csv"), lines))
	}
	return paths
}

// logs have no ids. Each starts that long after the one before, and lasts 3000.
func logs(t *testing.T, apart int) (paths []string) {
	for f := range 3 {
		lines := []string{"t,x,y"}
		for i := range 3000 {
			lines = append(lines, fmt.Sprintf("%d,%d,%d", (2-f)*apart+i, i, f))
		}
		paths = append(paths, writeFile(t, fmt.Sprint("log", f, ".csv"), lines))
	}
	return paths
}

func TestTracksFromDiskAreThoseInMemory(t *testing.T) {
	messy := messyFiles(t, 40, 1000)
	for name, c := range map[string]struct {
		paths   []string
		options track.ReadOptions
	}{
		"plain":            {messy, track.ReadOptions{}},
		"labels":           {messy, track.ReadOptions{Keep: []string{"kind", "y"}}},
		"thinned":          {messy, track.ReadOptions{Thin: track.Span{Value: 9}, MinSpeed: 0.01}},
		"thinned itself":   {messy, track.ReadOptions{AutoThin: true, Keep: []string{"kind"}}},
		"covariates":       {messy, track.ReadOptions{Covariates: []string{"kind", "x", "y"}, AutoThin: true}},
		"logs' covariates": {logs(t, 3000), track.ReadOptions{Covariates: []string{"y", "x"}}},
		"separate":         {messy[:3], track.ReadOptions{Separate: true}},
		"one thing's logs": {logs(t, 3000), track.ReadOptions{}},
		"three things'":    {logs(t, 10), track.ReadOptions{}},
	} {
		t.Run(name, func(t *testing.T) {
			want, wantReport, err := track.Read(t.Context(), c.paths, c.options)
			testkit.Check(t, err)
			dir := t.TempDir()
			source, report, err := Read(t.Context(), c.paths, c.options, Limits{Memory: 1e6, Dir: dir})
			testkit.Check(t, err)
			defer source.(*Tracks).File.Close()
			got := testkit.Must(seq.Collect(source.All(t.Context())))
			if !slices.EqualFunc(got, want.Tracks, sameTrack) {
				t.Errorf("%d tracks from disk differ from the %d in memory", len(got), len(want.Tracks))
			}
			if !reflect.DeepEqual(report, wantReport) {
				t.Errorf("the report is\n%+v, not\n%+v", report, wantReport)
			}
			if c.options.AutoThin && report.Dropped[track.Thinned] == 0 {
				t.Error("nothing was thinned")
			}
		})
	}
}

func sameTrack(a, b track.Track) bool {
	return a.ID == b.ID && slices.Equal(a.Points, b.Points) && slices.Equal(a.Kept, b.Kept) &&
		fmt.Sprint(a.Covariates) == fmt.Sprint(b.Covariates) // NaN is equal as text
}

func TestRangesShareOutEveryTrackOnce(t *testing.T) {
	paths := messyFiles(t, 4, 20000)
	want, _, _ := track.Read(t.Context(), paths, track.ReadOptions{})
	limits := Limits{Memory: 16e6, Dir: t.TempDir()}
	file, w, _ := limits.newScratch()
	defer file.Close()
	rows := testkit.Must(track.Open(t.Context(), paths, track.ReadOptions{}))
	runs := testkit.Must(Sort(rows, limits, w))
	for _, points := range []int{1, 20000, 1e9} {
		var got []track.Track
		ranges := Ranges(slices.Concat(runs...), points)
		for _, ids := range ranges {
			merge := Merge{Limits: limits, Range: ids}
			for _, pages := range runs {
				merge.Runs = append(merge.Runs, Run{file, ids.Pages(pages)})
			}
			for part, err := range merge.Parts(t.Context()) {
				part.Points = track.Tidier{}.Tidy(testkit.Must(part, err).Points, new(track.Dropped))
				got = append(got, part)
			}
		}
		if !slices.EqualFunc(got, want.Tracks, sameTrack) || (len(ranges) == 1) != (points == 1e9) {
			t.Errorf("%d ranges of %d points give %d tracks, unlike the %d in memory", len(ranges), points, len(got), len(want.Tracks))
		}
	}
}

func TestRefusals(t *testing.T) {
	lines := []string{"id,t,x,y"}
	for i := range 1<<18 + 1 {
		lines = append(lines, fmt.Sprintf("endless,%d,1,1", i))
	}
	paths, dir := []string{writeFile(t, "long.csv", lines)}, t.TempDir()
	for want, limits := range map[string]Limits{
		`track "endless" has over 262144 points`:        {Memory: 1e7, Dir: dir},
		"cannot spill to " + filepath.Join(dir, "none"): {Memory: 1e7, Dir: filepath.Join(dir, "none")},
	} {
		if _, _, err := Read(t.Context(), paths, track.ReadOptions{}, limits); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if left := testkit.Must(os.ReadDir(dir)); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestAnyDamageIsFoundAndNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shard")
	testkit.Check(t, Create(path, func(w *Writer) (Block, error) { return Put(w, "contents") }))
	read := func(data []byte) (text string, err error) {
		testkit.Check(t, os.WriteFile(path, data, 0o600))
		var block Block
		file, err := Open(path, &block)
		if err == nil {
			defer file.Close()
			err = Get(file, block, &text)
		}
		return text, err
	}
	whole := testkit.Must(os.ReadFile(path))
	if text := testkit.Must(read(whole)); text != "contents" {
		t.Fatalf("read %q", text)
	}
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 0x80
		for _, damaged := range [][]byte{flipped, whole[:i], whole[i+1:]} {
			if _, err := read(damaged); !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), path) {
				t.Fatalf("damage at byte %d gives %v", i, err)
			}
		}
	}
}
