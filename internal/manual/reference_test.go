package main

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

func TestTheReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	want, err := currentReference(path)
	check(t, err)
	if changes := diff.Diff(path, read(t, path), "generated", []byte(want)); changes != nil {
		t.Errorf("run go generate ./internal/manual\n%s", changes)
	}
}

func TestManPagesNameEveryFlag(t *testing.T) {
	folder := t.TempDir()
	check(t, writeShare(folder, "1.2.3"))
	for _, root := range programs() {
		for _, cmd := range commands(root) {
			name := strings.ReplaceAll(cmd.CommandPath(), " ", "-")
			packed, err := gzip.NewReader(bytes.NewReader(read(t, filepath.Join(folder, "man", name+".1.gz"))))
			check(t, err)
			page, err := io.ReadAll(packed)
			check(t, err)
			for _, row := range flagRows(cmd) {
				if flag := strings.Trim(strings.Fields(row.syntax)[0], ","); !strings.Contains(string(page), `\fB`+flag+`\fP`) {
					t.Errorf("the page %s lacks %s", name, flag)
				}
			}
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}
